package dev.heddle.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The functions of NVIDIA's driver library that Heddle calls. Each gives a {@link DriverStatus}.
 * The symbols are those that {@code cuda.h} maps the names to: without its {@code _v2}, one is an
 * older function, which may take 32-bit addresses.
 */
enum LibCuda {
  INIT("cuInit"),
  DRIVER_GET_VERSION("cuDriverGetVersion"),
  GET_ERROR_NAME("cuGetErrorName"),
  DEVICE_GET_COUNT("cuDeviceGetCount"),
  DEVICE_GET("cuDeviceGet"),
  DEVICE_GET_NAME("cuDeviceGetName"),
  DEVICE_GET_ATTRIBUTE("cuDeviceGetAttribute"),
  DEVICE_TOTAL_MEM("cuDeviceTotalMem_v2"),
  PRIMARY_CTX_RETAIN("cuDevicePrimaryCtxRetain"),
  PRIMARY_CTX_RELEASE("cuDevicePrimaryCtxRelease_v2"),
  CTX_PUSH_CURRENT("cuCtxPushCurrent_v2"),
  CTX_POP_CURRENT("cuCtxPopCurrent_v2"),
  STREAM_CREATE("cuStreamCreate"),
  STREAM_QUERY("cuStreamQuery"),
  STREAM_SYNCHRONIZE("cuStreamSynchronize"),
  STREAM_DESTROY("cuStreamDestroy_v2"),
  MEM_ALLOC("cuMemAlloc_v2"),
  MEM_FREE("cuMemFree_v2"),
  MEM_HOST_ALLOC("cuMemHostAlloc"),
  MEM_HOST_GET_DEVICE_POINTER("cuMemHostGetDevicePointer_v2"),
  MEM_FREE_HOST("cuMemFreeHost"),
  MEMSET_D8_ASYNC("cuMemsetD8Async"),
  MEMCPY_HTOD_ASYNC("cuMemcpyHtoDAsync_v2"),
  MEMCPY_DTOH_ASYNC("cuMemcpyDtoHAsync_v2"),
  MODULE_LOAD_DATA_EX("cuModuleLoadDataEx"),
  MODULE_GET_FUNCTION("cuModuleGetFunction"),
  MODULE_UNLOAD("cuModuleUnload"),
  FUNC_SET_ATTRIBUTE("cuFuncSetAttribute"),
  LAUNCH_KERNEL("cuLaunchKernel");

  static final String FILE = "libcuda.so.1";

  private static final int MOST_ARGUMENTS = 11;

  /**
   * One handle serves all, because a new one is slow to make. On Linux, each integer or pointer
   * takes a 64-bit register or stack slot, and a function ignores those after its own.
   */
  private static final class Call {
    static final MethodHandle HANDLE =
        Linker.nativeLinker()
            .downcallHandle(
                FunctionDescriptor.of(
                    JAVA_INT,
                    Collections.nCopies(MOST_ARGUMENTS, JAVA_LONG).toArray(MemoryLayout[]::new)));
  }

  private static final class Library {
    static final Optional<SymbolLookup> SYMBOLS = open();

    private static Optional<SymbolLookup> open() {
      try {
        return Optional.of(SymbolLookup.libraryLookup(FILE, Arena.global()));
      } catch (IllegalArgumentException e) {
        return Optional.empty();
      }
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // An address, through which nothing is written.
  private final @Nullable MemorySegment function;

  LibCuda(String symbol) {
    function = Library.SYMBOLS.flatMap(symbols -> symbols.find(symbol)).orElse(null);
  }

  static boolean isInstalled() {
    return Library.SYMBOLS.isPresent();
  }

  /** Nothing may be called unless this holds. */
  static boolean hasEveryFunction() {
    return Arrays.stream(values()).allMatch(each -> each.function != null);
  }

  /** Pointers are passed as their addresses. */
  int call(long... arguments) {
    MemorySegment target = Objects.requireNonNull(function);
    long[] a = Arrays.copyOf(arguments, MOST_ARGUMENTS);
    try {
      return (int)
          Call.HANDLE.invokeExact(
              target, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException("a downcall throws nothing checked", e);
    }
  }
}
