package dev.heddle.tck.server;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.Heddle;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Engine;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@link Heddle} converts and binds. */
class ResultsTest {
  record Hits(long[] rows, float[] scores) {}

  record Point(double x, int y, String label) {}

  record Path(List<Point> points, Point[] again, List<float[]> rows) {}

  interface Ranker {
    Hits top(float[] query, int k);

    default long best(float[] query) {
      return top(query, 1).rows()[0];
    }

    @Override
    String toString();
  }

  interface Geometry {
    Path path(Point start);

    float third();

    void scale(float factor, float[] x);

    List<Long> numbers();

    Value anything();
  }

  interface Scaler {
    void scale(float factor, float[] x);
  }

  interface Mover {
    List<Point> moved(List<Point> points);
  }

  interface Twice {
    float[] twice(float[] x);
  }

  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final Context context = Heddle.contextBuilder().err(err).build();

  @AfterEach
  void close() {
    context.close();
  }

  private Value eval(String code) {
    return context.eval("heddle", code);
  }

  @Test
  void tablesComeFromRecordsAndGoBackAsThem() {
    List<Point> points = List.of(new Point(0.5, 2, "a"), new Point(-1, 3, "b"));
    eval("fn moved(points) { t = table(points); t.x += t.y; return t[::-1] }");
    List<Point> expected = List.of(new Point(2, 3, "b"), new Point(2.5, 2, "a"));
    assertEquals(expected, Heddle.bind(Mover.class, context).moved(points));
    assertArrayEquals(
        expected.toArray(),
        eval("moved").execute((Object) points.toArray(Point[]::new)).as(Point[].class));
    assertArrayEquals(new double[] {1, 2.5}, eval("list(1, 2.5)").as(double[].class));
  }

  @Test
  void shortsAreViewedAsHalves() {
    short[] halves = {Float.floatToFloat16(1.5f), Float.floatToFloat16(-2)};
    Value doubled = eval("fn twice(s) { h = asarray(s, f16); h *= 2; return h }").execute(halves);
    assertEquals(3, Float.float16ToFloat(halves[0]));
    assertArrayEquals(new float[] {3, -4}, doubled.as(float[].class));
    assertEquals(-4, doubled.getArrayElement(1).asFloat());
    assertEquals(halves[1], eval("f16([-4])").as(ShortBuffer.class).get(0));
    assertEquals("", err.toString(StandardCharsets.UTF_8));
  }

  record Phasor(double re, double im) {}

  @Test
  void complexNumbersAreTwoFloatsInTurn() {
    float[] pairs = {1, 2, 3, 4};
    Value turned = eval("fn turn(s) { z = asarray(s, c64); z *= 1j; return z }").execute(pairs);
    assertArrayEquals(new float[] {-2, 1, -4, 3}, pairs);
    assertArrayEquals(new double[] {-2, 1, -4, 3}, turned.as(double[].class));
    assertArrayEquals(new float[][] {{-2, 1}, {-4, 3}}, turned.as(float[][].class));
    assertEquals(3, eval("[1 + 2j, 3j]").as(DoubleBuffer.class).get(3));
    assertEquals(new Phasor(1, -2), eval("1 - 2j").as(Phasor.class));
    assertEquals(-2, eval("1 - 2j").getMember("imag").asDouble());
  }

  @Test
  void arraysOfAnyRankAreConvertedAsAStoreWould() {
    assertArrayEquals(new float[] {0.1f, 2}, eval("[0.1, 2]").as(float[].class));
    assertArrayEquals(new byte[] {44, -1}, eval("[300, 255]").as(byte[].class));
    assertArrayEquals(new boolean[] {false, true}, eval("arange(2) > 0").as(boolean[].class));
    assertArrayEquals(
        new int[][] {{0, 3}, {1, 4}, {2, 5}},
        eval("reshape(arange(6), (2, 3)).T").as(int[][].class));
    assertArrayEquals(new double[2][0], eval("zeros((2, 0))").as(double[][].class));
    assertArrayEquals(new long[] {1, 2}, eval("(1, 2)").as(long[].class));
    assertArrayEquals(new int[] {0, 1}, eval("range(2)").as(int[].class));
    assertEquals(199_998f, eval("arange(200000)[::2]").as(float[].class)[99_999]);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[1.5] | [I | as in `i32(...)`",
        "{a: 1} | [F | not an array",
        "(1, 2) | java.nio.LongBuffer | not an array",
        "[[1.5]] | [F | ranks differ",
        "arange(4)[::2] | java.nio.LongBuffer | return a `copy`",
        "arange(4) | java.nio.FloatBuffer | as in `f32(...)`",
        "{rows: [1]} | dev.heddle.tck.server.ResultsTest$Hits | no field `scores`"
      })
  void aValueThatDoesNotFitSaysWhy(String code, Class<?> type, String reason) {
    String message =
        assertThrows(ClassCastException.class, () -> eval("(" + code + ")").as(type)).getMessage();
    assertTrue(message.contains(reason), message);
  }

  @Test
  void segmentsAndBuffersAreTheArraysOwnMemory() {
    Value array = eval("a = zeros(5000, f32); a[1:]");
    array.as(FloatBuffer.class).put(0, 3);
    MemorySegment segment = array.as(MemorySegment.class);
    assertEquals(3, eval("a[2] = 4; a[1]").asFloat());
    assertEquals(4, segment.getAtIndex(ValueLayout.JAVA_FLOAT, 1));
    assertTrue(eval("ones(3, bool)").as(ByteBuffer.class).isReadOnly());

    eval("free(a); for _ in range(9) { b = ones(5000, f32) }");
    context.close();
    System.gc();
    assertEquals(4, segment.getAtIndex(ValueLayout.JAVA_FLOAT, 1));
  }

  @Test
  void aViewOfAJavaArrayIsThatArray() {
    float[] values = {1, 2, 3};
    eval("x => x[1:]").execute(values).as(FloatBuffer.class).put(1, 9);
    assertEquals(9, values[2]);
  }

  @Test
  void anElementKernelSeesWhatJavaWritesToAMap() {
    IntBuffer map = eval("m = zeros(2000, i32); m").as(IntBuffer.class);
    Value count = eval("kernel add(inc a) { a[0] += 1 }; () => add(via(zeros((4, 1)), m))");
    count.execute();
    map.put(7, 1_000_000);
    assertTrue(
        assertThrows(PolyglotException.class, count::execute).getMessage().contains("1000000"));
  }

  @Test
  void aBoundMethodGivesRecords() {
    eval(
        """
        rows = f32([[1, 0], [0, 1], [1, 1]])
        fn top(query: f32[_], k) {
            scores = rows @ query
            best = argsort(-scores)[:k]
            return {scores: scores[best], rows: best}
        }
        """);
    Ranker ranker = Heddle.bind(Ranker.class, context);
    Hits hits = ranker.top(new float[] {1, 2}, 2);
    assertArrayEquals(new long[] {2, 1}, hits.rows());
    assertArrayEquals(new float[] {3, 2}, hits.scores());
    assertEquals(0, ranker.best(new float[] {1, -2}));
    assertTrue(ranker.toString().contains("Ranker"));
    assertArrayEquals(new long[] {2}, eval("top(f32([1, 1]), 1)").as(Hits.class).rows());
    assertEquals(
        3,
        assertThrows(PolyglotException.class, () -> ranker.top(new float[3], 1))
            .getSourceLocation()
            .getStartLine());
  }

  @Test
  void recordsNestAndArriveAsArguments() {
    eval(
        """
        fn path(start) {
            points = (start, (start.x + 1, 2, "next"))
            return {points: points, again: points, rows: [[1, 2], [3, 4]]}
        }
        fn third() { return 1 / 3 }
        kernel scale[i](factor: f32, rw x: [n]) { x[i] *= factor }
        fn numbers() { return arange(3) }
        fn anything() { return arange(3000) }
        """);
    Geometry geometry = Heddle.bind(Geometry.class, context);
    Point start = new Point(0.5, 1, "start");
    Path path = geometry.path(start);
    assertEquals(List.of(start, new Point(1.5, 2, "next")), path.points());
    assertEquals(path.points(), List.of(path.again()));
    assertArrayEquals(new float[] {3, 4}, path.rows().get(1));
    assertEquals(1f / 3, geometry.third());
    float[] x = {1, 2};
    geometry.scale(3, x);
    assertArrayEquals(new float[] {3, 6}, x);
    assertEquals(List.of(0L, 1L, 2L), geometry.numbers());
    assertEquals(2999, geometry.anything().getArrayElement(2999).asInt());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "fn scales(a, x) { } | no function `scale`; did you mean `scales`",
        "scale = 3 | cannot be called",
        "fn scale(x) { } | takes 1 argument",
        "fn scale(a, x, y) { } | needs an argument for `y`",
        "fn scale(a: i64, x) { } | `a` of `scale`",
        "kernel scale[i](a, rw x: f64[n]) { } | `x` of `scale`",
        "fn scale(a, x: [n, m]) { } | rank 2"
      })
  void bindingFailsAtOnce(String code, String reason) {
    eval(code);
    String message =
        assertThrows(IllegalArgumentException.class, () -> Heddle.bind(Scaler.class, context))
            .getMessage();
    assertTrue(
        message.contains("Scaler.scale(float, float[])") && message.contains(reason), message);
  }

  @Test
  void aBoundMethodLeavesNoArrayToTheCollector() {
    try (Context capped = Heddle.contextBuilder().option("heddle.MaxMemory", "3M").build()) {
      capped.eval("heddle", "fn twice(x) { return 2 * x }");
      Twice twice = Heddle.bind(Twice.class, capped);
      float[] x = new float[250_000];
      x[7] = 4;
      List<float[]> results = Stream.generate(() -> twice.twice(x)).limit(20).toList();
      assertEquals(8, results.getLast()[7]);
    }
  }

  @Test
  void theProgramCannotReachJavasClasses() {
    Value reach = eval("x => x.getClass()");
    assertThrows(PolyglotException.class, () -> reach.execute(new StringBuilder()));
    assertThrows(PolyglotException.class, () -> reach.execute(new ArrayList<>()));
  }

  @Test
  void contextsOfTheBuilderCanShareAnEngine() {
    try (Engine engine = Engine.create("heddle");
        Context first = Heddle.contextBuilder().engine(engine).build();
        Context second = Heddle.contextBuilder().engine(engine).build()) {
      assertArrayEquals(
          first.eval("heddle", "[0.1]").as(float[].class),
          second.eval("heddle", "[0.1]").as(float[].class));
    }
  }

  @Test
  void reinterpretingAnArrayWarnsOnce() {
    eval("x => asarray(x, f32)").execute(new byte[8]);
    eval("x => asarray(x, u8)").execute(new float[2]);
    assertEquals("", err.toString());
    for (int i = 0; i < 2; i++) {
      assertEquals(4, eval("x => len(asarray(x, f32))").execute(new double[2]).asInt());
    }
    assertEquals(
        1,
        err.toString().lines().filter(line -> line.contains("`f32(x)` converts")).count(),
        err::toString);
  }

  /** No copy of the array would fit the limit. */
  @Test
  void aKernelWithCountedLoopsUsesAJavaArrayInPlace() {
    try (Context capped =
        Heddle.contextBuilder()
            .option("heddle.MaxMemory", "1M")
            .option("heddle.Backend", "cpu")
            .build()) {
      Value attend =
          capped.eval(
              "heddle",
              """
              kernel attend[j](read cache: [t, d], used, write out: [d]) {
                  s = f32(0)
                  for p in range(used) { s += cache[p, j] }
                  out[j] = s
              }
              (cache, used, out) => attend(reshape(cache, (-1, 512)), used, out)
              """);
      float[] cache = new float[512 * 4096];
      Arrays.fill(cache, 1);
      float[] out = new float[512];
      attend.execute(cache, 8, out);
      assertEquals(8, out[511]);
      attend.execute(cache, 4096, out);
      assertEquals(4096, out[0]);
    }
  }

  @Test
  void aCopyFollowsTheSpansThatAreUsed() {
    Value fill =
        eval(
            """
            kernel halve[i](rw x) { while x[i] > 1 { x[i] /= 2 } }
            fn fill(x) {
                halve(x[50000:50002])
                before = x[0] + x[-1]
                halve(x[10:12])
                return before + x[20000]
            }
            """);
    double[] x = new double[100_000];
    Arrays.fill(x, 8);
    assertEquals(24, fill.execute(x).asDouble());
    assertEquals(8 * 100_000 - 4 * 7, Arrays.stream(x).sum());
  }

  @Test
  void aModuleHasGlobalsOfItsOwn() {
    try (Context context = Heddle.contextBuilder().build()) {
      context.eval("heddle", "len = 7; unit = 1");
      Value count =
          context.eval(
              Source.newBuilder("heddle", "unit = 10; x => unit * len(x)", "count.hed")
                  .mimeType("application/x-heddle+module")
                  .buildLiteral());
      assertEquals(30, count.execute((Object) new int[3]).asInt());
      assertEquals(8, context.eval("heddle", "len + unit").asInt());
    }
  }
}
