package dev.heddle.backend.cuda;

import dev.heddle.language.diagnostic.HeddleError;

/**
 * All that one Heddle context asks of a GPU. Its work runs in the order of the calls, and a failure
 * is a {@link HeddleError}. Any thread may call, and is left as it was found.
 */
interface Driver extends AutoCloseable {
  /** A loaded kernel. */
  record Module(long handle, long function) {}

  /** The driver lacks memory of its own, for code or for stacks. Nothing has run or been lost. */
  final class OutOfMemory extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final HeddleError error;

    OutOfMemory(HeddleError error) {
      super(error.sentence(), null, false, false);
      this.error = error;
    }

    /** For the user, if no room can be made. */
    HeddleError error() {
      return error;
    }
  }

  /** 0 if the device has no room. */
  long allocate(long bytes);

  void free(long address);

  /** Memory of the host that the device reads in place, with its address on each. */
  record Mapped(long host, long device) {}

  Mapped allocateMapped(long bytes);

  void freeMapped(Mapped memory);

  void zero(long address, long bytes);

  /** Waits, because the host may change or free its memory next. */
  void upload(long host, long address, long bytes);

  void download(long address, long host, long bytes);

  /** May throw {@link OutOfMemory}. */
  Module load(byte[] ptx, String symbol, boolean debug, int sharedBytes);

  void unload(Module module);

  /** Does not wait. May throw {@link OutOfMemory}. */
  void launch(Module kernel, int[] grid, int[] block, int sharedBytes, long[] parameters);

  void synchronize();

  /** Throws, without waiting, if anything in the process has broken the device for good. */
  void checkUsable();

  @Override
  void close();
}
