package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.Stream;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Calls and values between Java and Heddle, in both directions. */
public class JavaCallsTest {
  private final Embedded heddle = Embedded.on("interp");

  public record Step(float dt, int n, String name, double[] weights) {}

  /** What a kernel can implement. */
  public interface Saxpy {
    void run(float a, float[] x, float[] y);
  }

  /** What a record of functions can implement. */
  public interface Geometry {
    double area(double w, double h);

    long twice(long n);
  }

  @AfterEach
  void close() {
    heddle.close();
  }

  @Test
  void functionsBuiltinsAndTypesAreExecutable() {
    assertEquals(7, heddle.call("fn f(a, b=3) { return a + b }", 4).asInt());
    assertEquals(3.0, heddle.call("sqrt", 9).asDouble());
    assertEquals(6, heddle.call("sum", new int[] {1, 2, 3}).asInt());
    assertEquals(44, heddle.call("u8", 300).asInt());
    assertEquals("[0.0, 0.0]", heddle.call("zeros", 2).toString());
    assertEquals(
        "[2, 4]", heddle.call("map", heddle.eval("x => 2 * x"), new int[] {1, 2}).toString());
    assertEquals(5, heddle.call("a => (b => a + b)", 2).execute(3).asInt());
  }

  @Test
  void valuesImplementInterfaces() {
    float[] y = {1, 1};
    heddle.eval(Embedded.SAXPY).as(Saxpy.class).run(2, new float[] {1, 2}, y);
    assertArrayEquals(new float[] {3, 5}, y);
    assertEquals(5.0, heddle.eval("hypot").as(DoubleBinaryOperator.class).applyAsDouble(3, 4));
    Geometry geometry =
        heddle.eval("{area: (w, h) => w * h, twice: n => 2 * n}").as(Geometry.class);
    assertEquals(6.0, geometry.area(2, 3));
    assertEquals(8, geometry.twice(4));
  }

  @Test
  void overGivesARange() {
    Value fill = heddle.eval("kernel fill[r, c](write a) { a[r, c] = 1 }");
    int[][] a = new int[2][3];
    fill.invokeMember("over", 1, 2).execute((Object) a);
    assertArrayEquals(new int[][] {{1, 1, 0}, {0, 0, 0}}, a);
    Embedded.fails("gives 1 extent", () -> fill.invokeMember("over", 1));
    Embedded.fails("is negative", () -> fill.invokeMember("over", 1, -1));
    Embedded.fails("must be an integer", () -> fill.invokeMember("over", 1, 1.5));
  }

  @Test
  void scalarsArriveInTheirTypes() {
    Value type = heddle.eval("x => str(type(x))");
    assertEquals(
        List.of("i64", "i64", "i64", "i64", "f32", "f64", "bool", "u64"),
        Stream.of((byte) 1, (short) 1, 1, 1L, 1f, 1.0, true, BigInteger.ONE.shiftLeft(63))
            .map(x -> type.execute(x).asString())
            .toList());
    assertEquals("none", type.execute((Object) null).asString());
    assertEquals("ab", heddle.call("(a, b) => a + b", "a", 'b').asString());
    heddle.refuses("fits none of Heddle's types", "x => x", BigInteger.ONE.shiftLeft(64));
  }

  @Test
  void recordsComeInAndGoOut() {
    record Local(int k, Step step) {}
    Step step = new Step(0.5f, 3, "euler", new double[] {1, 2});
    assertEquals(
        "{k: 1, step: {dt: 0.5, n: 3, name: \"euler\", weights: [1.0, 2.0]}}",
        heddle.call("str", new Local(1, step)).asString());
    heddle.call("kernel k[i](p, write a) { a[i] = p.dt * p.n }", step, step.weights());
    assertArrayEquals(new double[] {1.5, 1.5}, step.weights());
    Value out = heddle.eval("{n: 2, pair: (1.5, \"a\")}");
    assertEquals(Set.of("n", "pair"), out.getMemberKeys());
    assertEquals(List.of(1.5, "a"), List.of(out.getMember("pair").as(Object[].class)));
  }

  @Test
  void bindingsWorkInBothDirections() {
    Value bindings = heddle.context().getBindings("heddle");
    bindings.putMember("n", 20);
    heddle.eval("const K = 2; m = K * n");
    assertEquals(Set.of("n", "K", "m"), bindings.getMemberKeys());
    assertEquals(40, bindings.getMember("m").asInt());
    assertEquals(2, bindings.getMember("K").asInt());
    Embedded.fails("is a const", () -> bindings.putMember("K", 3));
  }

  @Test
  void foreignObjectsAreCalledIndexedAndRead() {
    List<Object> list = new ArrayList<>(List.of(1, 2));
    assertEquals(
        "(3, 7, 12)",
        heddle
            .call(
                "fn f(l) { l.add(7); l[0] += 2; s = 0; for v in l { s += v }; return len(l), l[-1], s }",
                list)
            .toString());
    assertEquals(List.of(3L, 2, 7L), list);
    assertEquals(
        3,
        heddle
            .call("(a, b) => a[\"k\"] + b[5]", Map.of("k", 1), new HashMap<>(Map.of(5, 2)))
            .asInt());
    assertEquals(
        5.0, heddle.call("f => f(2.0, 3.0)", (DoubleBinaryOperator) Double::sum).asDouble());
    assertEquals("b", heddle.call("a => a[1]", (Object) new String[] {"a", "b"}).asString());
    heddle.refuses("index 3 is out of bounds", "l => l[3]", list);
    heddle.refuses("has no member `sise`", "l => l.sise()", list);
    heddle.refuses("takes 0 arguments, but is given 1", "l => l.size(1)", list);
    heddle.refuses("does not take (a string)", "l => l.get(\"a\")", list);
    heddle.refuses("no named arguments", "l => l.get(i=0)", list);
    heddle.refuses("has no key \"z\"", "m => m[\"z\"]", Map.of("k", 1));
    heddle.refuses("cannot be called", "o => o()", new Object());
    heddle.refuses("cannot be indexed", "o => o[0]", new Object());
    heddle.refuses(
        "cannot use a foreign object",
        "kernel k[i](l, write a) { a[i] = len(l) }",
        list,
        new int[1]);
  }

  @Test
  void anExceptionOfJavaPassesThrough() {
    IllegalStateException thrown = new IllegalStateException();
    ProxyExecutable failing =
        _ -> {
          throw thrown;
        };
    assertSame(
        thrown,
        assertThrows(PolyglotException.class, () -> heddle.call("f => f()", failing))
            .asHostException());
  }

  @Test
  void errorsHaveAPositionAndAGuestStack() {
    PolyglotException error =
        heddle.refuses(
            "out of bounds",
            "fn inner(a) { return a[5] }\nfn outer(a) { return inner(a) }",
            new int[2]);
    assertEquals("a[5]", error.getSourceLocation().getCharacters().toString());
    List<String> frames = new ArrayList<>();
    for (PolyglotException.StackFrame frame : error.getPolyglotStackTrace()) {
      if (frame.isGuestFrame()) {
        frames.add(frame.getRootName() + ":" + frame.getSourceLocation().getStartLine());
      }
    }
    assertEquals(List.of("inner:1", "outer:2"), frames);
    assertEquals(
        2,
        heddle
            .refuses("needs an argument for `y`", "\n" + Embedded.SAXPY, 1, new float[1])
            .getSourceLocation()
            .getStartLine());
    assertNotNull(
        heddle
            .refuses("length", Embedded.SAXPY, 1, new float[1], new float[2])
            .getSourceLocation());
  }

  @Test
  void callsFromJavaAreUnderTheMemoryCap() {
    try (Embedded capped =
        new Embedded(Embedded.builder("interp").option("heddle.MaxMemory", "1M").build())) {
      capped.refuses("memory limit", "zeros", 1 << 20);
      assertEquals(8, capped.call("zeros", 8).getArraySize());
    }
  }

  @Test
  void eachHostPermissionDenies() {
    Object floats = FloatBuffer.allocate(1);
    Object segment = MemorySegment.ofArray(new float[1]);
    try (Embedded none = allowing(HostAccess.NONE)) {
      none.refuses("without host array access", "sum", new float[1]);
      none.refuses("without host array access", "a => a[0]", (Object) new float[1][1]);
      none.refuses("without host buffer access", "sum", floats);
      none.refuses("may not read", "r => r.dt", new Step(1, 1, "", new double[0]));
      record Local(int k) {}
      none.refuses("may not read", "r => r.k", new Local(1));
      none.refuses("has no member", "l => l.size()", new ArrayList<>());
    }
    try (Embedded arrays = allowing(HostAccess.newBuilder().allowArrayAccess(true).build())) {
      assertEquals(1, arrays.call("len", new float[1]).asInt());
      for (Object memory : List.of(floats, segment, ByteBuffer.allocate(1))) {
        arrays.refuses("without host buffer access", "asarray", memory);
      }
    }
    try (Embedded buffers = allowing(HostAccess.newBuilder().allowBufferAccess(true).build())) {
      assertEquals(4, buffers.call("asarray", segment).getArraySize());
      buffers.refuses("without host array access", "asarray", new float[1]);
    }
  }

  private static Embedded allowing(HostAccess access) {
    return new Embedded(Embedded.builder("interp").allowHostAccess(access).build());
  }
}
