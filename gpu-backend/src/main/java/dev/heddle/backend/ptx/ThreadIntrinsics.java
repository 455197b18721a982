package dev.heddle.backend.ptx;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.scalar.ScalarType;

/** Emits a thread's special registers, its barriers, and pointers into shared memory. */
record ThreadIntrinsics(LlvmBuilder code) {
  static final String SHARED = "ptr addrspace(3) @shared_memory";

  /** As an {@code i64}. */
  Value register(String name) {
    return code.cast(
        "zext", code.call(ScalarType.U32, 1, "llvm.nvvm.read.ptx.sreg." + name), ScalarType.I64);
  }

  /** The thread's number in the grid, along one axis. */
  Value inGrid(String axis) {
    return code.binary(
        "add nuw nsw",
        code.binary("mul nuw nsw", register("ctaid." + axis), register("ntid." + axis)),
        register("tid." + axis));
  }

  Value gridSize(String axis) {
    return code.binary("mul nuw nsw", register("nctaid." + axis), register("ntid." + axis));
  }

  /** The form that threads may reach apart, and that does not wait for those that have exited. */
  void barrier() {
    code.emit("call void @llvm.nvvm.barrier.sync(i32 0)");
  }

  /** Zeroes so many bytes, a multiple of 8. LLVM writes out a loop of a fixed length. */
  void clearShared(long bytes, int threads) {
    long words = bytes / Long.BYTES;
    Value me = register("tid.x");
    code.count(
        Value.i64(0),
        Value.i64(words),
        Value.i64(threads),
        first -> {
          Value word = code.binary("add", first, me);
          code.ifElse(
              code.compare("ult", word, Value.i64(words)),
              () -> code.store(Value.i64(0), code.element(SHARED, ScalarType.I64, word)),
              () -> {});
        });
    barrier();
  }

  String shared(Value offset) {
    return code.element(SHARED, ScalarType.U8, offset);
  }
}
