package dev.heddle.arrow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.Test;

/** Whose memory a column is, and how long it lasts. */
class LifetimesTest extends ArrowFixture {
  private static final String DOUBLE = "kernel twice[i](rw x: [n]) { x[i] *= 2 }; t => twice(t.x)";

  private static long address(VectorSchemaRoot root) {
    return root.getVector("x").getDataBuffer().memoryAddress();
  }

  @Test
  void onlyAWritableViewChangesArrowsMemory() {
    Float8Vector x = doubles("x", 100);
    try (VectorSchemaRoot root = VectorSchemaRoot.of(x);
        ArrowView readable = arrow.view(root);
        ArrowView writable = arrow.writableView(root)) {
      assertTrue(
          assertThrows(PolyglotException.class, () -> eval(DOUBLE).execute(readable.table()))
              .getMessage()
              .contains("read-only"));
      eval(DOUBLE).execute(writable.table());
      assertEquals(198, x.get(99));
      x.setNull(0);
      try (ArrowView copied = arrow.writableView(root)) {
        assertThrows(PolyglotException.class, () -> eval(DOUBLE).execute(copied.table()));
      }
    }
  }

  @Test
  void aColumnThatIsPassedOnSharesItsBufferAndOutlivesTheView() {
    VectorSchemaRoot result;
    try (VectorSchemaRoot root = VectorSchemaRoot.of(doubles("x", 100));
        ArrowView view = arrow.view(root)) {
      result = arrow.toRoot(eval("t => t[10:12]").execute(view.table()), allocator);
      assertEquals(address(root) + 10 * Double.BYTES, address(result));
      try (BufferAllocator full = allocator.newChildAllocator("full", 0, 8)) {
        assertThrows(OutOfMemoryException.class, () -> arrow.toRoot(view.table(), full));
      }
    }
    try (result) {
      assertEquals("x\n10.0\n11.0\n", result.contentToTSVString());
    }
  }

  @Test
  void heddlesArrayIsSharedAndOutlivesTheContext() {
    try (VectorSchemaRoot root = root("x = arange(5000); ({x: x})")) {
      assertEquals(eval("x").as(MemorySegment.class).address(), address(root));
      eval("free(x)");
      context.close();
      System.gc();
      assertEquals(4999L, root.getVector("x").getObject(4999));
    }
  }

  @Test
  void otherMemoryOfJavasIsCopied() {
    Value table = eval("(x, m, on) => ({x: asarray(x, i64), m: m, on: on})");
    VectorSchemaRoot root;
    try (Arena arena = Arena.ofShared()) {
      MemorySegment x = arena.allocateFrom(ValueLayout.JAVA_LONG, 7);
      root = arrow.toRoot(table.execute(x, new int[][] {{1, 2}}, new boolean[] {true}), allocator);
      x.fill((byte) 0);
    }
    try (root) {
      assertEquals("x\tm\ton\n7\t[1,2]\ttrue\n", root.contentToTSVString());
    }
  }

  @Test
  void aClosedViewIsAnError() {
    try (VectorSchemaRoot root = VectorSchemaRoot.of(doubles("x", 3))) {
      ArrowView view = arrow.view(root);
      context.getBindings("heddle").putMember("kept", view.table());
      view.close();
      view.close();
      assertTrue(
          assertThrows(PolyglotException.class, () -> eval("sum(kept.x)"))
              .getMessage()
              .contains("closed"));
    }
  }

  @Test
  void aBufferCannotBeFreedUnderARunningKernel() throws Exception {
    Value spin =
        eval(
            """
            kernel spin[i](read x, rw flags) {
                atomic_add(flags[0], 1)
                while atomic_add(flags[1], 0) == 0 { }
                flags[2] = i32(x[999])
            }
            (t, flags) => spin[1](t.x, asarray(flags, i32))
            """);
    MemorySegment flags = Arena.ofAuto().allocate(ValueLayout.JAVA_INT, 3);
    VectorSchemaRoot root = VectorSchemaRoot.of(doubles("x", 1000));
    ArrowView view = arrow.view(root);
    CompletableFuture<Value> call =
        CompletableFuture.supplyAsync(() -> spin.execute(view.table(), flags));
    while (!call.isDone() && flags.getAtIndex(ValueLayout.JAVA_INT, 0) == 0) {
      Thread.sleep(5);
    }
    assertFalse(call.isDone(), call::toString);
    root.close();
    assertThrows(IllegalStateException.class, view::close);
    assertTrue(allocator.getAllocatedMemory() >= 1000 * Double.BYTES);
    flags.setAtIndex(ValueLayout.JAVA_INT, 1, 1);
    call.get();
    assertEquals(999, flags.getAtIndex(ValueLayout.JAVA_INT, 2));
    view.close();
    assertEquals(0, allocator.getAllocatedMemory());
  }
}
