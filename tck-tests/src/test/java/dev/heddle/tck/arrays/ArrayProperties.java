package dev.heddle.tck.arrays;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.junit.jupiter.api.DynamicTest;

/** Runs random cases of each kind of array operation on one backend. */
public final class ArrayProperties {
  private static final Map<String, Function<Cases, Model>> KINDS =
      new TreeMap<>(
          Map.of(
              "broadcasting",
              Cases::broadcasting,
              "overlap",
              Cases::overlap,
              "reduction",
              Cases::reduction,
              "along an axis",
              Cases::alongAnAxis,
              "selection",
              Cases::selection,
              "product",
              Cases::product));

  private ArrayProperties() {}

  /** A test for each kind, with so many cases of each size. */
  public static Stream<DynamicTest> tests(String backend, int small, int large) {
    return KINDS.keySet().stream()
        .map(kind ->
            DynamicTest.dynamicTest(
                kind,
                () -> {
                  try (Context context =
                      Context.newBuilder("heddle")
                          .allowNativeAccess(true)
                          .option("heddle.Backend", backend)
                          .option("heddle.Threads", "3")
                          .build()) {
                    for (int seed = 0; seed < small + large; seed++) {
                      Cases cases = new Cases(1000L * kind.hashCode() + seed, seed < large);
                      Model expected = KINDS.get(kind).apply(cases);
                      check(context, cases.setup() + "result = " + expected.text(), expected);
                    }
                  }
                }));
  }

  private static void check(Context context, String program, Model expected) {
    context.eval("heddle", program);
    assertArrayEquals(
        expected.shape(), context.eval("heddle", "result.shape").as(int[].class), program);
    assertArrayEquals(
        expected.values(),
        context.eval("heddle", "i64(reshape(result, result.size))").as(long[].class),
        program);
  }
}
