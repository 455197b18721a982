package dev.heddle.backend.llvm;

import static org.bytedeco.llvm.global.LLVM.LLVMCreateMemoryBufferWithMemoryRangeCopy;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcCreateLLJIT;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcCreateLLJITBuilder;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcJITDylibCreateResourceTracker;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcLLJITAddObjectFileWithRT;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcLLJITGetMainJITDylib;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcLLJITLookup;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcReleaseResourceTracker;
import static org.bytedeco.llvm.global.LLVM.LLVMOrcResourceTrackerRemove;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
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
  private static final Cleaner CLEANER = Cleaner.create();
  private static final LLVMOrcLLJITRef JIT = new LLVMOrcLLJITRef();
  private static final Map<String, Linked> LINKED = new HashMap<>();

  static {
    Compilation.registerTargets();
    Messages.check(LLVMOrcCreateLLJIT(JIT, LLVMOrcCreateLLJITBuilder()), "start its JIT");
  }

  private final MemorySegment entry;

  private record Linked(
      LLVMOrcResourceTrackerRef tracker, long address, Runnable unlist, AtomicInteger users) {}

  /** {@code symbol} must identify the code, and be the object's first function. */
  public LoadedCode(String symbol, Supplier<byte[]> compiler) {
    Linked linked = acquire(symbol, null);
    if (linked == null) {
      // Outside the lock, so that contexts compile in parallel.
      linked = Objects.requireNonNull(acquire(symbol, compiler.get()));
    }
    entry = MemorySegment.ofAddress(linked.address);
    CLEANER.register(this, () -> release(symbol));
  }

  private static synchronized @Nullable Linked acquire(String symbol, byte @Nullable [] object) {
    Linked linked =
        object == null
            ? LINKED.get(symbol)
            : LINKED.computeIfAbsent(symbol, _ -> link(symbol, object));
    if (linked != null) {
      linked.users.incrementAndGet();
    }
    return linked;
  }

  private static Linked link(String symbol, byte[] object) {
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
          tracker, found.get(), DebuggerList.add(object, found.get()), new AtomicInteger());
    }
  }

  private static synchronized void release(String symbol) {
    Linked linked = Objects.requireNonNull(LINKED.get(symbol));
    if (linked.users.decrementAndGet() == 0) {
      LINKED.remove(symbol);
      linked.unlist.run();
      Messages.check(LLVMOrcResourceTrackerRemove(linked.tracker), "unload");
      LLVMOrcReleaseResourceTracker(linked.tracker);
    }
  }

  /** Valid while this is reachable. */
  public MemorySegment entry() {
    return entry;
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
