package dev.heddle.backend.llvm;

import java.lang.ref.Cleaner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One user's handle on a compiled function. All handles with one symbol share its code, in any
 * context. The code is unloaded once each has been closed or has become unreachable.
 */
public final class LoadedCode implements AutoCloseable {
  /**
   * The attribute by which a function gets its {@link #largeFrame} reported. The JVM leaves native
   * code 80 KiB of any thread's stack, which a signal's handler may have to share.
   */
  public static final String REPORTS_FRAME = "\"warn-stack-size\"=\"49152\"";

  private static final Cleaner CLEANER = Cleaner.create();

  private final CodeTable.Entry entry;
  private final Cleaner.Cleanable release;
  private final ObjectCode code;
  private final @Nullable PerfFiles perfFiles;
  private CodeTable.@Nullable Mapping mapping;

  /**
   * {@code compiler} gives a {@link Compilation#loadable} object. {@code symbol} must identify it,
   * and be its first function.
   */
  public LoadedCode(String symbol, Supplier<byte[]> compiler) {
    this(symbol, null, compiler);
  }

  /** The same, for code that is shown to {@code perf} wherever it is loaded. */
  public LoadedCode(String symbol, @Nullable PerfFiles perfFiles, Supplier<byte[]> compiler) {
    this.perfFiles = perfFiles;
    CodeTable.Entry shared = CodeTable.acquire(symbol);
    entry = shared;
    release = CLEANER.register(this, () -> CodeTable.release(shared));
    code = shared.compiled(compiler);
    pin().unpin();
  }

  /** The code stays at its address until the result is unpinned. */
  public CodeTable.Mapping pin() {
    CodeTable.Mapping known = mapping;
    if (known != null && known.pin()) {
      return known;
    }
    do {
      known = Job.withLlvm(() -> CodeTable.map(entry.symbol(), code));
    } while (!known.pin());
    mapping = known;
    if (perfFiles != null) {
      perfFiles.add(entry.symbol(), code.file(), known.function().address());
    }
    return known;
  }

  /** The bytes of stack that it needs; 0 if any thread has them. Too few would end the JVM. */
  public int largeFrame() {
    return code.largeFrame();
  }

  @Override
  public void close() {
    release.clean();
  }
}
