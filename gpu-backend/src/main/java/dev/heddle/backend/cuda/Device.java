package dev.heddle.backend.cuda;

import dev.heddle.backend.jars.Natives;
import dev.heddle.backend.llvm.Machine;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.SizeTPointer;

/** One GPU. Its {@code capability} is 90 for sm_90. */
record Device(
    int number, int handle, String name, int capability, int multiprocessors, long bytes) {
  static void loadBinding() {
    Natives.reveal(cudart.class, "jnicudart");
    Loader.load(cudart.class);
  }

  static List<Device> all() {
    int started = cudart.cuInit(0);
    if (started == cudart.CUDA_ERROR_NO_DEVICE) {
      return List.of();
    }
    Driver.check("start", started);
    int[] count = new int[1];
    Driver.check("count the devices", cudart.cuDeviceGetCount(count));
    return IntStream.range(0, count[0]).mapToObj(Device::describe).toList();
  }

  private static Device describe(int number) {
    int[] handle = new int[1];
    byte[] name = new byte[256];
    Driver.check("find a device", cudart.cuDeviceGet(handle, number));
    Driver.check("name a device", cudart.cuDeviceGetName(name, name.length - 1, handle[0]));
    try (SizeTPointer bytes = new SizeTPointer(1)) {
      Driver.check("measure a device", cudart.cuDeviceTotalMem(bytes, handle[0]));
      return new Device(
          number,
          handle[0],
          MemorySegment.ofArray(name).getString(0),
          10 * attribute(handle[0], cudart.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
              + attribute(handle[0], cudart.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          attribute(handle[0], cudart.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          bytes.get());
    }
  }

  private static int attribute(int handle, int attribute) {
    int[] value = new int[1];
    Driver.check("describe a device", cudart.cuDeviceGetAttribute(value, attribute, handle));
    return value[0];
  }

  boolean isSupported() {
    return capability >= Machine.OLDEST_GPU;
  }

  String description() {
    return "device "
        + number
        + ": "
        + name
        + ", sm_"
        + capability
        + ", "
        + multiprocessors
        + " multiprocessors, "
        + (bytes >> 20)
        + " MiB"
        + (isSupported() ? "" : " (too old)");
  }
}
