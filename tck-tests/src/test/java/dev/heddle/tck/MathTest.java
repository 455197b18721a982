package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A quick check of the math functions. The math-accuracy script is the thorough one. */
class MathTest {
  private static final List<String> TYPES = List.of("f32", "f64");
  private static final int DRAWN = 400;

  /** The precise reference is slow, so it judges only the first inputs. */
  private static final int REFINED = 60;

  private static Context interp;
  private static Context cpu;

  @BeforeAll
  static void open() throws IOException {
    interp = withSamples("interp");
    cpu = withSamples("cpu");
  }

  @AfterAll
  static void close() {
    interp.close();
    cpu.close();
  }

  @ParameterizedTest
  @EnumSource
  void staysWithinTwoUlp(MathReference function) {
    for (String type : TYPES) {
      Results results = ordinary(function, type, "drawn");
      boolean slow = function == MathReference.ERF || function == MathReference.ERFC;
      for (int i = 0; i < (slow ? REFINED : DRAWN); i++) {
        results.assertClose(i, i < REFINED);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void hasTheSpecialCasesOfC99(MathReference function) {
    for (String type : TYPES) {
      Results results = ordinary(function, type, "special");
      for (int i = 0; i < results.x.length; i++) {
        double expected = function.rough(results.x[i], results.y[i]);
        expected = type.equals("f32") ? (float) expected : expected;
        if (MathReference.isSpecial(expected) || Math.abs(expected) == 1) {
          assertEquals(expected, results.values[i], results.describe(i));
        } else {
          results.assertClose(i, false);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void givesTheSameBitsEverywhere(MathReference function) {
    for (String type : TYPES) {
      for (String inputs : List.of("drawn", "special")) {
        double[] expected = ordinary(function, type, inputs).values;
        for (Context context : List.of(interp, cpu)) {
          assertArrayEquals(
              expected,
              run(context, "in_kernel", function, type, inputs).values,
              "%s %s inputs on %s".formatted(inputs, type, context == cpu ? "cpu" : "interp"));
        }
      }
    }
  }

  /** So many calls are far more than the interpreter makes before it turns to bytecode. */
  @ParameterizedTest
  @EnumSource
  void bytecodeGivesTheBitsOfMachineCode(MathReference function) {
    String name = function.spelling();
    for (String type : TYPES) {
      for (String inputs :
          List.of(
              "inputs(\"%s\", %s, 5000)".formatted(name, type),
              "special_inputs(%s, 2)".formatted(type))) {
        Value columns =
            cpu.eval(
                "heddle",
                "xs, ys = %s; (xs, ys, in_kernel(\"%s\", xs, ys))".formatted(inputs, name));
        interp
            .getBindings("heddle")
            .putMember("given", new double[][] {column(columns, 0), column(columns, 1)});
        String program =
            "xs, ys = %s(given[0]), %1$s(given[1]); (in_ordinary_code(\"%s\", xs, ys), subject(\"%2$s\", %1$s)[0](xs, ys))";
        Value results = interp.eval("heddle", program.formatted(type, name));
        assertArrayEquals(column(columns, 2), column(results, 0), "scalars of " + inputs);
        assertArrayEquals(column(columns, 2), column(results, 1), "an array of " + inputs);
      }
    }
  }

  /** The prelude's nodes would box every operand and make a frame for every call. */
  @ParameterizedTest
  @EnumSource
  void aFunctionThatOneContextMadeHotAllocatesNothingInAnother(MathReference function) {
    String call = function.spelling() + (function.takesTwo() ? "(x, x)" : "(x)");
    String program = "x = linspace(0, 1, 2000); " + call;
    interp.eval("heddle", program);
    try (Context other = Context.newBuilder("heddle").option("heddle.Backend", "interp").build()) {
      Source source = Source.create("heddle", call);
      other.eval("heddle", "x = linspace(0, 1, 900)");
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      long before = threads.getCurrentThreadAllocatedBytes();
      other.eval(source);
      long bytes = threads.getCurrentThreadAllocatedBytes() - before;
      assertTrue(bytes < 900 * 100, bytes + " bytes");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"f32", "f64"})
  void isExactWhereUsersExpectIt(String type) {
    String program =
        """
        fn same(name, got, wanted) { assert(got == wanted, f"{name} gave {got}, not {wanted}") }
        fn check(T) {
            least, most, tens = T == f32 ? (-149, 127, 10) : (-1074, 1023, 22)
            power = T == f32 ? T(1e-45) : 5e-324
            for k in range(least, most + 1) {
                same("exp2", exp2(T(k)), power)
                same("log2", log2(power), k)
                same("pow", pow(T(2), T(k)), power)
                power *= 2
            }
            for k in range(tens + 1) {
                same("log10", log10(T(10) ** k), k)
                same("log10", log10(1 / T(10) ** k), -k)
                same("pow", pow(T(10), T(k)), T(10) ** k)
            }
            for k in range(1, 200) {
                n, x = T(k), T(100 * random(7, k))
                same("cbrt", cbrt(-n * n * n), -n)
                same("hypot", hypot(3 * n, 4 * n), 5 * n)
                same("pow", pow(-n, T(3)), -n * n * n)
                same("pow", pow(n * n, T(0.5)), n)
                same("pow", pow(x, T(1)), x)
                same("pow", pow(x, T(2)), x * x)
            }
            same("acos", acos(T(-1)), T(pi))
            same("asin", asin(T(1)), T(pi / 2))
            same("atan", atan(T(1)), T(pi / 4))
            same("atan2", atan2(T(1), T(1)), T(pi / 4))
            same("atan2", atan2(T(inf), T(-inf)), T(3 * pi / 4))
            same("atan2", atan2(T(0), T(-1)), T(pi))
            same("exp", exp(T(1)), T(2.718281828459045))
        }
        check(%s)
        """;
    interp.eval("heddle", program.formatted(type));
  }

  @Test
  void reducesHugeAngles() {
    assertEquals(-0.8522008497671888, interp.eval("heddle", "sin(1e22)").asDouble());
    // No f64 is nearer to a multiple of pi/2.
    double nearest = Math.scalb(6381956970095103.0, 797);
    assertEquals(
        StrictMath.cos(nearest), interp.eval("heddle", "cos(" + nearest + ")").asDouble(), 1e-34);
  }

  private static Context withSamples(String backend) throws IOException {
    Context context =
        Context.newBuilder("heddle")
            .allowNativeAccess(true)
            .allowHostAccess(HostAccess.ALL)
            // On so few inputs, the JIT would take more time than the test.
            .allowExperimentalOptions(true)
            .option("engine.Compilation", "false")
            .option("heddle.Backend", backend)
            .build();
    context.eval("heddle", Files.readString(Path.of("src/test/scripts/math_samples.hed")));
    return context;
  }

  private static Results ordinary(MathReference function, String type, String inputs) {
    return run(interp, "in_ordinary_code", function, type, inputs);
  }

  private static Results run(
      Context context, String where, MathReference function, String type, String inputs) {
    String name = function.spelling();
    String program =
        """
        xs, ys = %s
        (xs, ys, %s("%s", xs, ys))
        """;
    String source =
        inputs.equals("drawn")
            ? "inputs(\"%s\", %s, %d)".formatted(name, type, DRAWN)
            : "special_inputs(%s, %d)".formatted(type, function.takesTwo() ? 2 : 1);
    Value columns = context.eval("heddle", program.formatted(source, where, name));
    return new Results(function, type, column(columns, 0), column(columns, 1), column(columns, 2));
  }

  private static double[] column(Value columns, int index) {
    Value array = columns.getArrayElement(index);
    return LongStream.range(0, array.getArraySize())
        .mapToDouble(i -> array.getArrayElement(i).asDouble())
        .toArray();
  }

  private record Results(
      MathReference function, String type, double[] x, double[] y, double[] values) {
    /** Unrefined, an f64 is judged by a double that may itself be off by 1 ULP or so. */
    void assertClose(int i, boolean refine) {
      boolean narrow = type.equals("f32");
      double rough = function.rough(x[i], y[i]);
      double nearest = narrow ? (float) rough : rough;
      if (!Double.isFinite(nearest)) {
        assertEquals(nearest, values[i], describe(i));
        return;
      }
      assertEquals(Math.copySign(1, rough), Math.copySign(1, values[i]), describe(i));
      double ulp = narrow ? Math.ulp((float) rough) : Math.ulp(rough);
      double error = (Math.abs(values[i]) - Math.abs(rough)) / ulp;
      if (refine && !narrow) {
        error -= function.correction(x[i], y[i]);
      }
      assertTrue(Math.abs(error) <= 2, describe(i) + " is off by " + error + " ULP");
    }

    String describe(int i) {
      String operands = function.takesTwo() ? x[i] + ", " + y[i] : String.valueOf(x[i]);
      return "%s(%s) = %s in %s".formatted(function.spelling(), operands, values[i], type);
    }
  }
}
