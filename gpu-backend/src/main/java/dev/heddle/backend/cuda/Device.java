package dev.heddle.backend.cuda;

import static dev.heddle.backend.cuda.DriverStatus.intResult;
import static dev.heddle.backend.cuda.DriverStatus.longResult;

import dev.heddle.backend.llvm.Machine;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** One GPU. Its {@code capability} is 90 for sm_90. */
record Device(
    int number, int handle, String name, int capability, int multiprocessors, long bytes, Use use) {
  private static final int NAME_BYTES = 256;

  private static final int MULTIPROCESSOR_COUNT = 16;
  private static final int KERNEL_EXEC_TIMEOUT = 17;
  private static final int COMPUTE_MODE = 20;
  private static final int COMPUTE_CAPABILITY_MAJOR = 75;
  private static final int COMPUTE_CAPABILITY_MINOR = 76;

  private static final int COMPUTEMODE_DEFAULT = 0;
  private static final int COMPUTEMODE_PROHIBITED = 2;

  /** What limits the use of a device. */
  enum Use {
    FREE(""),
    /** A launch that it ends takes the device's data with it, and no launch's time can be known. */
    WATCHDOG("a watchdog ends long launches"),
    /** Opening it would shut other processes out, or fail because one of them came first. */
    EXCLUSIVE("its compute mode admits only one process"),
    PROHIBITED("its compute mode prohibits all use"),
    TOO_OLD("it is too old, with a compute capability below 7.5");

    private final String reason;

    Use(String reason) {
      this.reason = reason;
    }

    String reason() {
      return reason;
    }
  }

  static Device describe(int number) {
    int handle = intResult("find a device", at -> LibCuda.DEVICE_GET.call(at, number));
    int capability =
        10 * attribute(handle, COMPUTE_CAPABILITY_MAJOR)
            + attribute(handle, COMPUTE_CAPABILITY_MINOR);
    return new Device(
        number,
        handle,
        nameOf(handle),
        capability,
        attribute(handle, MULTIPROCESSOR_COUNT),
        longResult("measure a device", at -> LibCuda.DEVICE_TOTAL_MEM.call(at, handle)),
        capability < Machine.OLDEST_GPU ? Use.TOO_OLD : useOf(handle));
  }

  private static String nameOf(int handle) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(NAME_BYTES + 1L);
      DriverStatus.check(
          "name a device", LibCuda.DEVICE_GET_NAME.call(name.address(), NAME_BYTES, handle));
      return name.getString(0);
    }
  }

  private static Use useOf(int handle) {
    int mode = attribute(handle, COMPUTE_MODE);
    if (mode == COMPUTEMODE_PROHIBITED) {
      return Use.PROHIBITED;
    }
    if (attribute(handle, KERNEL_EXEC_TIMEOUT) != 0) {
      return Use.WATCHDOG;
    }
    return mode == COMPUTEMODE_DEFAULT ? Use.FREE : Use.EXCLUSIVE;
  }

  private static int attribute(int handle, int attribute) {
    return intResult(
        "describe a device", at -> LibCuda.DEVICE_GET_ATTRIBUTE.call(at, attribute, handle));
  }

  boolean isUsable() {
    return use != Use.PROHIBITED && use != Use.TOO_OLD;
  }

  boolean suitsAuto() {
    return use == Use.FREE;
  }

  String description() {
    String limit =
        suitsAuto()
            ? ""
            : " (" + (isUsable() ? "`auto` does not use it: " : "unusable: ") + use.reason + ")";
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
        + limit;
  }
}
