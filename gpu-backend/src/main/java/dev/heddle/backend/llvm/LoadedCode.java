package dev.heddle.backend.llvm;

import static org.bytedeco.llvm.global.LLVM.LLVMCreateMemoryBufferWithMemoryRangeCopy;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcCreateLLJIT;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcCreateLLJITBuilder;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcExecutionSessionGetSymbolStringPool;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcJITDylibCreateResourceTracker;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcLLJITAddObjectFileWithRT;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcLLJITGetExecutionSession;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcLLJITGetMainJITDylib;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcLLJITLookup;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcReleaseResourceTracker;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcResourceTrackerRemove;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcSymbolStringPoolClearDeadEntries;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.llvm.LLVM.LLVMOrcLLJITRef;
import org.bytedeco.llvm.LLVM.LLVMOrcResourceTrackerRef;
import org.jspecify.annotations.Nullable;

/**
 * A function that ORC has linked into this process. Those with one symbol share their code, which
 * is unloaded once all are unreachable.
 */
public final class LoadedCode {
  /**
   * The attribute by which a function gets its {@link #largeFrame} reported. The JVM leaves native
   * code 80 KiB of any thread's stack, which a signal's handler may have to share.
   */
  public static final String REPORTS_FRAME = "\"warn-stack-size\"=\"49152\"";

  private static final Cleaner CLEANER = Cleaner.create();
  private static final LLVMOrcLLJITRef JIT = new LLVMOrcLLJITRef();
  private static final Map<String, Shared> BY_SYMBOL = new HashMap<>();

  static {
    Compilation.registerTargets();
    Messages.check(LLVMOrcCreateLLJIT(JIT, LLVMOrcCreateLLJITBuilder()), "start its JIT");
  }

  private final MemorySegment entry;
  private final int largeFrame;

  private record Linked(
      LLVMOrcResourceTrackerRef tracker, long address, int largeFrame, Runnable unlist) {}

  /** One symbol's code. Its own lock makes other users wait for the first one's compilation. */
  private static final class Shared {
    private int users;
    private volatile @Nullable Linked linked;

    synchronized Linked get(String symbol, Supplier<byte[]> compiler) {
      Linked code = linked;
      if (code == null) {
        code = link(symbol, ObjectCode.of(compiler.get()));
        linked = code;
      }
      return code;
    }
  }

  /**
   * {@code compiler} gives a {@link Compilation#loadable} object. {@code symbol} must identify it,
   * and be its first function.
   */
  public LoadedCode(String symbol, Supplier<byte[]> compiler) {
    Shared shared = acquire(symbol);
    CLEANER.register(this, () -> release(symbol));
    try {
      Linked linked = shared.get(symbol, compiler);
      entry = MemorySegment.ofAddress(linked.address);
      largeFrame = linked.largeFrame;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private static synchronized Shared acquire(String symbol) {
    Shared shared = BY_SYMBOL.computeIfAbsent(symbol, _ -> new Shared());
    shared.users++;
    return shared;
  }

  private static synchronized Linked link(String symbol, ObjectCode code) {
    byte[] object = code.file();
    LLVMOrcResourceTrackerRef tracker =
        LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(JIT));
    try (BytePointer bytes = new BytePointer(object);
        BytePointer name = new BytePointer(symbol);
        LongPointer found = new LongPointer(1)) {
      Messages.check(
          LLVMOrcLLJITAddObjectFileWithRT(
              JIT, tracker, LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, object.length, name)),
          "load");
      Messages.check(LLVMOrcLLJITLookup(JIT, found, name), "link");
      return new Linked(
          tracker, found.get(), code.largeFrame(), DebuggerList.add(object, found.get()));
    }
  }

  private static synchronized void release(String symbol) {
    Shared shared = Objects.requireNonNull(BY_SYMBOL.get(symbol));
    if (--shared.users == 0) {
      BY_SYMBOL.remove(symbol);
      Linked linked = shared.linked;
      if (linked != null) {
        unload(linked);
      }
    }
  }

  private static void unload(Linked linked) {
    linked.unlist.run();
    Messages.check(LLVMOrcResourceTrackerRemove(linked.tracker), "unload");
    LLVMOrcReleaseResourceTracker(linked.tracker);
    // ORC would keep the name of every symbol that it has ever linked.
    LLVMOrcSymbolStringPoolClearDeadEntries(
        LLVMOrcExecutionSessionGetSymbolStringPool(LLVMOrcLLJITGetExecutionSession(JIT)));
  }

  /** Valid while this is reachable. */
  public MemorySegment entry() {
    return entry;
  }

  /** The bytes of stack that it needs; 0 if any thread has them. Too few would end the JVM. */
  public int largeFrame() {
    return largeFrame;
  }

  /** Calls the function. */
  public void call(long a, long b, long c, long d, long e) {
    try {
      Downcall.invoke(entry, a, b, c, d, e);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
