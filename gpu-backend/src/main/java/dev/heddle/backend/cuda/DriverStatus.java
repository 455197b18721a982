package dev.heddle.backend.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;

import dev.heddle.language.diagnostic.HeddleError;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/** The driver's {@code CUresult} codes, and what each means for the user. */
final class DriverStatus {
  static final int SUCCESS = 0;
  static final int OUT_OF_MEMORY = 2;
  static final int NO_DEVICE = 100;
  static final int NOT_READY = 600;

  private static final int STUB_LIBRARY = 34;
  private static final int DEVICE_UNAVAILABLE = 46;
  private static final int JIT_COMPILER_NOT_FOUND = 221;
  private static final int UNSUPPORTED_PTX_VERSION = 222;
  private static final int ILLEGAL_ADDRESS = 700;
  private static final int LAUNCH_TIMEOUT = 702;
  private static final int SYSTEM_DRIVER_MISMATCH = 803;

  /** After one of these, says {@code cuda.h}, all further work of the process gives it again. */
  private static final Set<Integer> STICKY =
      Set.of(
          226, ILLEGAL_ADDRESS, LAUNCH_TIMEOUT, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911);

  private DriverStatus() {}

  static void check(String action, int status) {
    if (status != SUCCESS) {
      throw failure(action, status);
    }
  }

  /** What {@code function} stores at the address that it is given: a pointer or a size. */
  static long longResult(String action, LongToIntFunction function) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(ValueLayout.JAVA_LONG);
      check(action, function.applyAsInt(result.address()));
      return result.get(ValueLayout.JAVA_LONG, 0);
    }
  }

  static int intResult(String action, LongToIntFunction function) {
    // The machines that CUDA runs on are little-endian.
    return (int) longResult(action, function);
  }

  static HeddleError failure(String action, int status) {
    return HeddleError.value("the CUDA driver could not " + action + ": " + name(status))
        .withHint(hint(status));
  }

  private static String name(int status) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocate(ADDRESS);
      return LibCuda.GET_ERROR_NAME.call(status, text.address()) == SUCCESS
          ? text.get(ADDRESS, 0).reinterpret(Integer.MAX_VALUE).getString(0)
          : "error " + status;
    }
  }

  private static @Nullable String hint(int status) {
    String cause =
        switch (status) {
          case STUB_LIBRARY -> "the library path leads to the toolkit's stub of " + LibCuda.FILE;
          case DEVICE_UNAVAILABLE -> "another process may hold the GPU in exclusive mode";
          case JIT_COMPILER_NOT_FOUND -> "the driver is installed without libnvidia-ptxjitcompiler";
          case UNSUPPORTED_PTX_VERSION -> "the driver is too old for this GPU's code; update it";
          case SYSTEM_DRIVER_MISMATCH ->
              "the driver's library and its kernel module differ; after an update, restart the machine";
          case ILLEGAL_ADDRESS ->
              "an `@unchecked` kernel, or other CUDA code in this process, has left its arrays";
          case LAUNCH_TIMEOUT ->
              "a launch ran for longer than the watchdog of a GPU with a display allows, so use"
                  + " shorter launches, another `--device` or the `cpu` backend";
          default -> null;
        };
    if (!STICKY.contains(status)) {
      return cause;
    }
    return (cause == null ? "" : cause + "; ")
        + "the data on the GPU is lost, and the driver refuses all work on it until this process"
        + " is restarted";
  }
}
