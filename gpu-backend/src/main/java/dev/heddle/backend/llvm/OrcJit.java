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
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.llvm.LLVM.LLVMOrcLLJITRef;
import org.bytedeco.llvm.LLVM.LLVMOrcResourceTrackerRef;

/** Links object files into this process with LLVM's ORC, and tells debuggers of them. */
final class OrcJit {
  private static final LLVMOrcLLJITRef JIT = new LLVMOrcLLJITRef();

  static {
    Compilation.registerTargets();
    LlvmMessages.check(LLVMOrcCreateLLJIT(JIT, LLVMOrcCreateLLJITBuilder()), "start its JIT");
  }

  private OrcJit() {}

  /** {@code unlist} takes it off the debuggers' list. */
  record Linked(MemorySegment function, LLVMOrcResourceTrackerRef tracker, Runnable unlist) {
    void unload() {
      unlist.run();
      LlvmMessages.check(LLVMOrcResourceTrackerRemove(tracker), "unload");
      LLVMOrcReleaseResourceTracker(tracker);
      // ORC would keep the name of every symbol that it has ever linked.
      LLVMOrcSymbolStringPoolClearDeadEntries(
          LLVMOrcExecutionSessionGetSymbolStringPool(LLVMOrcLLJITGetExecutionSession(JIT)));
    }
  }

  static Linked link(String symbol, byte[] object) {
    LLVMOrcResourceTrackerRef tracker =
        LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(JIT));
    try (BytePointer bytes = new BytePointer(object);
        BytePointer name = new BytePointer(symbol);
        LongPointer found = new LongPointer(1)) {
      LlvmMessages.check(
          LLVMOrcLLJITAddObjectFileWithRT(
              JIT, tracker, LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, object.length, name)),
          "load");
      LlvmMessages.check(LLVMOrcLLJITLookup(JIT, found, name), "link");
      return new Linked(
          MemorySegment.ofAddress(found.get()), tracker, DebuggerList.add(object, found.get()));
    }
  }
}
