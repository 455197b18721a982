package dev.heddle.backend.cuda;

import static dev.heddle.backend.cuda.DriverStatus.check;
import static dev.heddle.backend.cuda.DriverStatus.longResult;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.language.diagnostic.HeddleError;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * NVIDIA's driver, through a stream of one Heddle context's own. The device's primary context is
 * shared with Heddle's other contexts, and with any other CUDA code in the process.
 */
final class CudaStream implements Driver {
  private static final int LOG_BYTES = 8192;

  private static final int STREAM_NON_BLOCKING = 1;
  private static final int MEMHOSTALLOC_DEVICEMAP = 2;
  private static final int JIT_ERROR_LOG_BUFFER = 5;
  private static final int JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;
  private static final int JIT_OPTIMIZATION_LEVEL = 7;
  private static final int JIT_GENERATE_DEBUG_INFO = 11;
  private static final int JIT_GENERATE_LINE_INFO = 13;
  private static final int MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;

  private final Device device;
  private final long context;
  private final long stream;

  CudaStream(Device device) {
    this.device = device;
    context =
        longResult(
            "open " + device.name(), at -> LibCuda.PRIMARY_CTX_RETAIN.call(at, device.handle()));
    try {
      stream =
          longResult(
              "make a stream", at -> inContext(LibCuda.STREAM_CREATE, at, STREAM_NON_BLOCKING));
    } catch (HeddleError e) {
      LibCuda.PRIMARY_CTX_RELEASE.call(device.handle());
      throw e;
    }
  }

  /** The thread may be the application's, with a CUDA context of its own, which it keeps. */
  private int inContext(LibCuda function, long... arguments) {
    check("select the device", LibCuda.CTX_PUSH_CURRENT.call(context));
    try {
      return function.call(arguments);
    } finally {
      LibCuda.CTX_POP_CURRENT.call(0);
    }
  }

  private void call(String action, LibCuda function, long... arguments) {
    check(action, inContext(function, arguments));
  }

  /** For a call in which the driver takes memory for itself. */
  private static int unlessFull(String action, int status) {
    if (status == DriverStatus.OUT_OF_MEMORY) {
      throw new OutOfMemory(DriverStatus.failure(action, status));
    }
    return status;
  }

  @Override
  public long allocate(long bytes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment address = arena.allocate(JAVA_LONG);
      int status = inContext(LibCuda.MEM_ALLOC, address.address(), bytes);
      if (status == DriverStatus.OUT_OF_MEMORY) {
        return 0;
      }
      check("allocate memory", status);
      return address.get(JAVA_LONG, 0);
    }
  }

  @Override
  public void free(long address) {
    call("free memory", LibCuda.MEM_FREE, address);
  }

  @Override
  public Mapped allocateMapped(long bytes) {
    String action = "map the host's memory";
    long host =
        longResult(
            action, at -> inContext(LibCuda.MEM_HOST_ALLOC, at, bytes, MEMHOSTALLOC_DEVICEMAP));
    return new Mapped(
        host,
        longResult(action, at -> inContext(LibCuda.MEM_HOST_GET_DEVICE_POINTER, at, host, 0)));
  }

  @Override
  public void freeMapped(Mapped memory) {
    call("free memory", LibCuda.MEM_FREE_HOST, memory.host());
  }

  @Override
  public void zero(long address, long bytes) {
    call("clear memory", LibCuda.MEMSET_D8_ASYNC, address, 0, bytes, stream);
  }

  @Override
  public void upload(long host, long address, long bytes) {
    call("copy to the GPU", LibCuda.MEMCPY_HTOD_ASYNC, address, host, bytes, stream);
    synchronize();
  }

  @Override
  public void download(long address, long host, long bytes) {
    call("copy from the GPU", LibCuda.MEMCPY_DTOH_ASYNC, host, address, bytes, stream);
    synchronize();
  }

  @Override
  public void synchronize() {
    call("finish its work", LibCuda.STREAM_SYNCHRONIZE, stream);
  }

  @Override
  public void checkUsable() {
    int status = inContext(LibCuda.STREAM_QUERY, stream);
    if (status != DriverStatus.NOT_READY) {
      check("use " + device.name(), status);
    }
  }

  @Override
  public Module load(byte[] ptx, String symbol, boolean debug, int sharedBytes) {
    long module = compile(ptx, debug);
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocateFrom(symbol).address();
      // The driver may put off loading the code until now.
      String action = "find a kernel";
      long function =
          longResult(
              action,
              at -> unlessFull(action, inContext(LibCuda.MODULE_GET_FUNCTION, at, module, name)));
      call(
          "give a kernel its shared memory",
          LibCuda.FUNC_SET_ATTRIBUTE,
          function,
          MAX_DYNAMIC_SHARED_SIZE_BYTES,
          sharedBytes);
      return new Module(module, function);
    } catch (HeddleError | OutOfMemory e) {
      inContext(LibCuda.MODULE_UNLOAD, module);
      throw e;
    }
  }

  private long compile(byte[] ptx, boolean debug) {
    int[] options = {
      JIT_ERROR_LOG_BUFFER,
      JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
      debug ? JIT_GENERATE_DEBUG_INFO : JIT_GENERATE_LINE_INFO,
      JIT_OPTIMIZATION_LEVEL
    };
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment module = arena.allocate(JAVA_LONG);
      MemorySegment log = arena.allocate(LOG_BYTES + 1L);
      int status =
          inContext(
              LibCuda.MODULE_LOAD_DATA_EX,
              module.address(),
              arena.allocateFrom(JAVA_BYTE, Arrays.copyOf(ptx, ptx.length + 1)).address(),
              options.length,
              arena.allocateFrom(JAVA_INT, options).address(),
              arena.allocateFrom(JAVA_LONG, log.address(), LOG_BYTES, 1, debug ? 0 : 4).address());
      String action = "load a kernel";
      if (unlessFull(action, status) != DriverStatus.SUCCESS) {
        HeddleError error = DriverStatus.failure(action, status);
        String said = log.getString(0).strip();
        throw error.hint() != null || said.isEmpty() ? error : error.withHint(said);
      }
      return module.get(JAVA_LONG, 0);
    }
  }

  @Override
  public void unload(Module module) {
    call("unload a kernel", LibCuda.MODULE_UNLOAD, module.handle());
  }

  @Override
  public void launch(Module kernel, int[] grid, int[] block, int sharedBytes, long[] parameters) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment values = arena.allocateFrom(JAVA_LONG, parameters);
      MemorySegment pointers = arena.allocate(JAVA_LONG, parameters.length);
      for (int i = 0; i < parameters.length; i++) {
        pointers.setAtIndex(JAVA_LONG, i, values.address() + (long) Long.BYTES * i);
      }
      int status =
          inContext(
              LibCuda.LAUNCH_KERNEL,
              kernel.function(),
              grid[0],
              grid[1],
              grid[2],
              block[0],
              block[1],
              block[2],
              sharedBytes,
              stream,
              pointers.address(),
              0);
      String action = "launch a kernel";
      check(action, unlessFull(action, status));
    }
  }

  @Override
  public void close() {
    try {
      call("close a stream", LibCuda.STREAM_DESTROY, stream);
    } finally {
      check("close the device", LibCuda.PRIMARY_CTX_RELEASE.call(device.handle()));
    }
  }
}
