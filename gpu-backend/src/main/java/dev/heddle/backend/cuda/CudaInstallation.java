package dev.heddle.backend.cuda;

import dev.heddle.language.backend.Obstacle;
import dev.heddle.language.diagnostic.HeddleError;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What this machine has of CUDA. It is looked for once, when a GPU is first wanted. */
record CudaInstallation(@Nullable Obstacle obstacle, List<Device> devices) {
  /**
   * CUDA 11.0, which reads PTX 7.0. Later GPUs get later PTX, but only what a driver needs anyway
   * to know them.
   */
  private static final int OLDEST_DRIVER = 11_000;

  private static final class Found {
    static final CudaInstallation HERE = find();
  }

  static CudaInstallation get() {
    return Found.HERE;
  }

  private static CudaInstallation find() {
    if (!LibCuda.isInstalled()) {
      return missing("NVIDIA's driver library, " + LibCuda.FILE + ", was not found", null);
    }
    try {
      if (!LibCuda.hasEveryFunction()
          || DriverStatus.intResult("tell its version", at -> LibCuda.DRIVER_GET_VERSION.call(at))
              < OLDEST_DRIVER) {
        return missing("NVIDIA's driver is too old", "install one for CUDA 11 or later");
      }
      List<Device> devices = allDevices();
      if (devices.isEmpty()) {
        return missing("the driver finds no device", null);
      }
      if (devices.stream().noneMatch(Device::isUsable)) {
        return missing(
            "the driver finds only "
                + devices.stream().map(Device::description).collect(Collectors.joining("; ")),
            null);
      }
      return new CudaInstallation(null, devices);
    } catch (HeddleError e) {
      return missing(e.sentence(), e.hint());
    }
  }

  private static List<Device> allDevices() {
    int started = LibCuda.INIT.call(0);
    if (started == DriverStatus.NO_DEVICE) {
      return List.of();
    }
    DriverStatus.check("start", started);
    int count =
        DriverStatus.intResult("count the devices", at -> LibCuda.DEVICE_GET_COUNT.call(at));
    return IntStream.range(0, count).mapToObj(Device::describe).toList();
  }

  private static CudaInstallation missing(String cause, @Nullable String cure) {
    return new CudaInstallation(new Obstacle(cause, cure), List.of());
  }

  /** The device with this number, or the largest if that is negative. */
  Device choose(int number) {
    if (number < 0) {
      return largest(Device::isUsable).orElseThrow();
    }
    if (number >= devices.size() || !devices.get(number).isUsable()) {
      throw HeddleError.rule("there is no usable GPU number " + number)
          .withHint("`heddle devices` lists them");
    }
    return devices.get(number);
  }

  /** Like {@link #choose}. Only a device that was asked for by number is refused with a word. */
  Optional<Device> chooseForAuto(int number) {
    if (number < 0) {
      return largest(Device::suitsAuto);
    }
    Device device = choose(number);
    if (!device.suitsAuto()) {
      throw HeddleError.rule(
              "`auto` does not use GPU number " + number + ": " + device.use().reason())
          .withHint("`--backend=cuda` does use it");
    }
    return Optional.of(device);
  }

  private Optional<Device> largest(Predicate<Device> wanted) {
    return devices.stream()
        .filter(wanted)
        .reduce((best, next) -> next.multiprocessors() > best.multiprocessors() ? next : best);
  }
}
