package dev.heddle.tck;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Java's memory in Heddle, and Heddle's in Java. */
class JavaMemoryTest {
  private static final String TWICE = "kernel twice[i](rw a) { a[i] *= 2 }";
  private static final String SHIFT = "fn shift(a, b) { a[:] = b; return sum(a) }";

  private static ByteBuffer direct(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void eachSideSeesTheOthersWrites(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      Value saxpy = heddle.eval(Embedded.SAXPY);
      float[] x = {1, 2, 3};
      float[] y = new float[3];
      saxpy.execute(2, x, y);
      x[0] = 10;
      saxpy.invokeMember("over", 2).execute(1, x, y);
      assertArrayEquals(new float[] {12, 6, 6}, y);

      FloatBuffer buffer = direct(12).asFloatBuffer();
      heddle.context().getBindings("heddle").putMember("x", x);
      heddle.context().getBindings("heddle").putMember("y", buffer);
      heddle.eval("saxpy(1, x, y)");
      x[1] = 20;
      buffer.put(2, 100);
      heddle.eval("saxpy(1, x[::-1], y)");
      assertEquals(FloatBuffer.wrap(new float[] {13, 22, 110}), buffer);

      // A loop makes the CPU work on a copy, which a call to Java must write back and drop.
      long[] a = {1, 2};
      ProxyExecutable negate = _ -> a[0] = -a[0];
      heddle.call(
          "kernel up[i](rw a, n) { for k in range(n) { a[i] += 1 } }\nfn f(a, g) { up(a, 3); g(); up(a, 1) }",
          a,
          negate);
      assertArrayEquals(new long[] {-3, 6}, a);

      Value failing = heddle.eval("fn g(a) { up(a, 1); a[9] = 0 }");
      Embedded.fails("out of bounds", () -> failing.execute(a));
      assertArrayEquals(new long[] {-2, 7}, a);
      heddle.refuses("out of bounds", "kernel bad[i](write a) { a[i + 1] = 0 }", a);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void nestedArraysAndBooleans(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      double[][] m = {{1, 2, 3}, {4, 5, 6}};
      boolean[] big = new boolean[3];
      heddle.call(
          "kernel k[i](rw m, write big) { m[1, i] += m[0, i]; big[i] = m[1, i] > 6 }", m, big);
      assertArrayEquals(new double[][] {{1, 2, 3}, {5, 7, 9}}, m);
      assertArrayEquals(new boolean[] {false, true, true}, big);
      Value kept = heddle.call("m => m", (Object) m);
      m[0] = new double[] {0, 0, 8};
      assertArrayEquals(m, kept.as(double[][].class));
      assertEquals(
          29, heddle.call("(m, row) => m[0, 2] + row[0] + row[1] + row[2]", m, m[1]).asInt());
      heddle.refuses(
          "also in use as a row", "kernel k[i](read m, write row) { row[i] = m[0, i] }", m, m[1]);
      m[1] = new double[1];
      heddle.refuses("no longer has the shape (2, 3)", "sum", kept);
      heddle.refuses("not rectangular", "sum", (Object) m);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void theSameMemoryAliases(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      int[] a = {1, 2, 3, 4};
      heddle.call(SHIFT, IntBuffer.wrap(a, 1, 3), IntBuffer.wrap(a, 0, 3));
      assertArrayEquals(new int[] {1, 1, 2, 3}, a);
      IntBuffer buffer = direct(16).asIntBuffer().put(0, new int[] {1, 2, 3, 4});
      heddle.call(SHIFT, buffer.slice(1, 3), buffer.slice(0, 3));
      assertEquals(IntBuffer.wrap(a), buffer);

      String inOrder = "kernel k[i](write p, rw q) { p[i] = 5; q[i] += 1 }";
      heddle.call(inOrder, a, a);
      heddle.call(inOrder, buffer, buffer);
      assertArrayEquals(new int[] {6, 6, 6, 6}, a);
      assertEquals(IntBuffer.wrap(a), buffer);

      String count = "kernel count[i](read p, inc q) { q[0] += p[i] }; count[2]";
      heddle.refuses("overlap", count, heddle.call("a => a", a), a);
      heddle.refuses("overlap", count, buffer.slice(0, 2), buffer.slice(1, 2));
      heddle.refuses(
          "overlap", count, heddle.call("a => asarray(a, u8)[12:]", a), IntBuffer.wrap(a, 3, 1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void readOnlyMemoryAndClosedArenasAreErrors(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      for (FloatBuffer buffer : List.of(direct(8).asFloatBuffer(), FloatBuffer.allocate(2))) {
        FloatBuffer readOnly = buffer.put(0, 3).asReadOnlyBuffer();
        float[] y = new float[2];
        heddle.call(Embedded.SAXPY, 2, readOnly, y);
        assertArrayEquals(new float[] {6, 0}, y);
        heddle.refuses("read-only", TWICE, readOnly);
        heddle.refuses("read-only", "fn f(a) { a[0] = 1 }", readOnly);
        assertEquals(3, buffer.get(0));
      }
      for (Supplier<Arena> opener : List.<Supplier<Arena>>of(Arena::ofConfined, Arena::ofShared)) {
        MemorySegment segment;
        Value kept;
        try (Arena arena = opener.get()) {
          segment = arena.allocateFrom(JAVA_INT, 1, 2, 3, 4);
          kept = heddle.call("s => asarray(s, i32)", segment);
          heddle.call("@group(4) kernel scan[i](rw a) { a[i] = group_scan(a[i]) }", kept);
          assertArrayEquals(new int[] {1, 3, 6, 10}, segment.toArray(JAVA_INT));
        }
        heddle.refuses("has been closed", TWICE, kept);
        heddle.refuses("has been closed", "a => a[0]", kept);
        heddle.refuses("has been closed", "asarray", segment);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void aMapThatJavaChangesIsCheckedAgain(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      int[] map = {0, 1, 1};
      double[] sums = new double[2];
      Value run =
          heddle.call(
              "kernel add(inc s) { s[0] += 1 }\n(s, m) => (() => add(via(s, m)))", sums, map);
      run.execute();
      map[1] = 0;
      run.execute();
      assertArrayEquals(new double[] {3, 3}, sums);
      map[2] = 1 << 30;
      Embedded.fails("names row 1073741824", run::execute);
      map[2] = 0;
      heddle.refuses("overlaps the map", "m => add(via(m, m))", map);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void aFreedArrayCannotBeUsed(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      Value view =
          heddle.eval(TWICE + "; a = zeros(300000); view = a[:4]; twice(view); free(a); view");
      for (String use :
          List.of(
              "twice",
              "sum",
              "print",
              "free",
              "a => a[0]",
              "a => a + 1",
              "fn f(a) { for v in a { } }")) {
        assertTrue(
            assertThrows(PolyglotException.class, () -> heddle.call(use, view))
                .getMessage()
                .contains("has been freed"),
            use);
      }
      Embedded.fails("has been freed", () -> view.readBufferByte(0));
      heddle.refuses("belongs to Java", "free", new int[1]);
    }
  }

  /** More of them than the context keeps blocks for, and then others in the same blocks. */
  @Test
  void manySmallArraysEachGetACopyOfTheirOwn() {
    try (Embedded heddle = Embedded.on("cpu")) {
      Value halve =
          heddle.eval(
              "kernel k[i](rw a) { while a[i] > 100 { a[i] //= 2 } }\nfn all_of(arrays) { for a in arrays { k(a) } }");
      for (int round = 1; round < 4; round++) {
        List<int[]> arrays = new ArrayList<>();
        for (int k = 0; k < 12; k++) {
          arrays.add(new int[] {round, 128 * (60 + k)});
        }
        halve.execute(arrays);
        for (int k = 0; k < 12; k++) {
          assertArrayEquals(new int[] {round, 60 + k}, arrays.get(k));
        }
      }
    }
  }

  @Test
  void largeHeapArraysAreRightWithAndWithoutACopy() {
    try (Embedded heddle =
        new Embedded(Embedded.builder("cpu").option("heddle.MaxMemory", "1M").build())) {
      int[] a = IntStream.range(0, 1_000_003).toArray();
      // The cap leaves no room for a copy.
      heddle.call(TWICE, a);
      assertArrayEquals(IntStream.range(0, a.length).map(i -> 2 * i).toArray(), a);
      heddle.refuses("memory limit", "kernel k[i](rw a) { while a[i] > 0 { a[i] //= 2 } }", a);
    }
    try (Embedded heddle = Embedded.on("cpu")) {
      long[] bins = new long[2];
      heddle.call(
          "kernel k[i](read a, inc bins) { bins[a[i] % 2] += 1 }; k[200001]",
          IntStream.range(0, 200_001).toArray(), bins);
      assertArrayEquals(new long[] {100_001, 100_000}, bins);
      // More arrays than one call can keep on the heap.
      int[][] rows = new int[10][];
      Arrays.setAll(rows, i -> new int[] {i});
      heddle.call(
          "kernel k[i](write a, b, c, d, e, f, g, h, j, l) { a[i] = b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i] + j[i] + l[i] }",
          (Object[]) rows);
      assertEquals(45, rows[0][0]);
    }
  }

  /** The kernel spins until this thread, which collects garbage meanwhile, lets it end. */
  @Test
  void aRunningKernelAllowsCollectionAndKeepsItsArenaOpen() throws Exception {
    try (Embedded heddle = Embedded.on("cpu");
        Arena arena = Arena.ofShared()) {
      MemorySegment flags = arena.allocate(JAVA_INT, 2);
      float[] result = new float[1];
      Value spin =
          heddle.eval(
              "kernel spin[i](rw flags, write a) { atomic_add(flags[0], 1); while atomic_load(flags[1]) == 0 { }; a[i] = 1 }\n(s, a) => spin[1](asarray(s, i32), a)");
      CompletableFuture<Value> running =
          CompletableFuture.supplyAsync(() -> spin.execute(flags, result));
      try {
        while ((int) JAVA_INT.varHandle().getVolatile(flags, 0L) == 0 && !running.isDone()) {
          Thread.sleep(1);
        }
        System.gc();
        assertThrows(IllegalStateException.class, arena::close);
      } finally {
        JAVA_INT.varHandle().setVolatile(flags, 4L, 1);
      }
      running.get();
      assertEquals(1, result[0]);
    }
  }

  @Test
  void asarrayViewsAndCopies() {
    try (Embedded heddle = Embedded.on("interp");
        Arena arena = Arena.ofConfined()) {
      assertEquals(
          "(i8, i16, u16, i32, i64, f32, f64, bool)",
          heddle
              .call(
                  "(a, b, c, d, e, f, g, h) => (a.dtype, b.dtype, c.dtype, d.dtype, e.dtype, f.dtype, g.dtype, h.dtype)",
                  new byte[0],
                  new short[0],
                  new char[0],
                  new int[0],
                  new long[0],
                  new float[0],
                  new double[0],
                  new boolean[0])
              .toString());
      ByteBuffer bytes = ByteBuffer.allocate(20).order(ByteOrder.nativeOrder()).position(4);
      heddle.call("fn f(b) { asarray(b, f32, (2, 2))[1, 0] = 1.5 }", bytes);
      assertEquals(1.5f, bytes.getFloat(12));
      assertEquals(
          "[[1.0, 2.0], [3.0, 4.5]]",
          heddle.call("asarray", List.of(List.of(1, 2), List.of(3, 4.5))).toString());
      assertEquals(
          "[[1.0], [2.0]]", heddle.call("l => asarray(l, f32, (2, 1))", List.of(1, 2)).toString());
      assertEquals("[1065353216]", heddle.call("a => asarray(a, i32)", new float[] {1}).toString());
      assertEquals("[0, 0]", heddle.call("asarray", ByteBuffer.allocate(2)).toString());
      MemorySegment segment = arena.allocate(JAVA_FLOAT, 4);
      heddle.refuses("byte order is BIG_ENDIAN", "b => asarray(b, f32)", ByteBuffer.allocate(8));
      heddle.refuses("byte order is BIG_ENDIAN", "sum", ByteBuffer.allocate(8).asFloatBuffer());
      heddle.refuses("cannot be divided", "s => asarray(s, f32)", segment.asSlice(0, 6));
      heddle.refuses("not aligned", "s => asarray(s, f32)", segment.asSlice(1, 8));
      heddle.refuses("shape", "s => asarray(s, f32, 5)", segment);
      heddle.refuses("as bool", "s => asarray(s, bool)", segment);
      heddle.refuses("needs `asarray`", "sum", segment);
      heddle.refuses("must have one shape", "asarray", List.of(List.of(1), List.of(1, 2)));
      List<Object> endless = new ArrayList<>();
      endless.add(endless);
      heddle.refuses("dimensions", "asarray", endless);
      Value sum = heddle.eval("s => sum(asarray(s))");
      CompletableFuture.runAsync(
              () -> Embedded.fails("confined to another thread", () -> sum.execute(segment)))
          .join();
    }
  }

  @Test
  void aJavaArrayGoesBackToJavaAsItself() {
    try (Embedded heddle = Embedded.on("interp")) {
      int[] a = {1};
      List<Object> list = new ArrayList<>();
      heddle.call("(l, a) => l.add(a)", list, a);
      assertSame(a, list.getFirst());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cuda"})
  void heddleArraysAreInteropArraysAndBuffers(String backend) {
    Value a;
    try (Embedded heddle = Embedded.on(backend)) {
      a = heddle.eval(TWICE + "; a = f32([1, 2, 3, 4]); twice(a); a");
      a.setArrayElement(0, 5);
      a.writeBufferFloat(ByteOrder.nativeOrder(), 4, 0.5f);
      heddle.eval("twice(a)");
      assertArrayEquals(new float[] {10, 1, 12, 16}, a.as(float[].class));
      byte[] bytes = new byte[8];
      heddle.eval("a[1:]").readBuffer(4, bytes, 0, 8);
      assertEquals(
          FloatBuffer.wrap(new float[] {12, 16}),
          ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asFloatBuffer());
      assertEquals(0x0201, heddle.eval("i16([0x0102])").readBufferShort(ByteOrder.BIG_ENDIAN, 0));
      assertThrows(
          IndexOutOfBoundsException.class, () -> a.readBufferInt(ByteOrder.nativeOrder(), 13));
      assertFalse(heddle.eval("a[::2]").hasBufferElements());
      assertFalse(heddle.eval("a > 1").isBufferWritable());
      Embedded.fails("cannot store", () -> a.setArrayElement(0, "text"));
    }
    assertThrows(IllegalStateException.class, () -> a.getArrayElement(0));
  }
}
