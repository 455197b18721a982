package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.FloatFormat;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.NumberText;
import dev.heddle.language.scalar.ScalarType;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What must hold of each float type in the table, and that Java's compiler cannot check. */
class FloatTypesTest {
  static Stream<ScalarType> floats() {
    return Stream.of(ScalarType.values()).filter(ScalarType::isFloat);
  }

  @ParameterizedTest
  @MethodSource("floats")
  void theTableDescribesTheEncoding(ScalarType type) {
    FloatFormat format = type.format();
    assertEquals(type.decode(type.encode(Double.POSITIVE_INFINITY) - 1), format.max());
    assertEquals(1 + Math.scalb(1.0, 1 - format.precision()), type.decode(type.encode(1) + 1));
  }

  /** Each integer is 1 past the middle between two floats, which rounding twice would lose. */
  @ParameterizedTest
  @MethodSource("floats")
  void integersRoundOnce(ScalarType type) {
    int precision = type.format().precision();
    for (int exponent = precision + 1; exponent < 100; exponent++) {
      BigInteger number = BigInteger.ONE.setBit(exponent).setBit(exponent - precision);
      long above = type.encode(Math.scalb(1 + Math.scalb(1.0, 1 - precision), exponent));
      assertEquals(above, new Literal.Whole(number).bitsAs(type));
      assertEquals(above, NumberText.parse(type, number.toString()));
      if (exponent < Long.SIZE) {
        assertEquals(above, Conversions.convert(ScalarType.U64, type, number.longValue()));
      }
    }
  }

  /** The prelude computes these in compiled code, and Java does in the interpreter. */
  @ParameterizedTest
  @EnumSource(names = {"F32", "F64"})
  void thePreludeTreatsItAsAFloat(ScalarType type) {
    String program =
        """
        a = linspace(-2.5, 2.5, 5001, dtype=%s)
        print(a[0], a[2500], a[-1])
        a[:4] = [nan, inf, -inf, -0.0]
        print(sort(a)[0], sort(a)[-2:], argsort(a)[-2:])
        kernel k[i](read a, write whole, write rest) {
            whole[i] = i32(a[i])
            rest[i] = (a[i] * 1000) %% 7 + a[i] ** (i - i - 1)
        }
        whole, rest = zeros(len(a), i32), zeros_like(a)
        k(a, whole, rest)
        print(whole[:5], rest[4500])
        """
            .formatted(type);
    for (String backend : Run.BACKENDS) {
      assertEquals(
          new Run(
              0,
              """
              -2.5 0.0 2.5
              -inf [inf, nan] [1, 0]
              [0, 2147483647, -2147483648, 0, -2] 5.5
              """,
              ""),
          Run.heddle("--backend=" + backend, "-e", program));
    }
  }

  @Test
  void halvesPrintAndTravelAsInNumpy(@TempDir Path folder)
      throws IOException, InterruptedException {
    String program =
        """
        a = bitcast(arange(0x7c00, dtype=u16), f16)
        save(args[0] + "/f16.npy", a)
        save(args[0] + "/bf16.npy", bf16([1.5, -3]))
        assert(all(load(args[0] + "/f16.npy") == a) and load(args[0] + "/bf16.npy").dtype == bf16)
        for x in a { print(x) }
        """;
    Run run = Run.heddle("-e", program, folder.toString());
    assertEquals("", run.err());
    String script =
        """
        import sys, numpy as np
        assert list(np.load(sys.argv[1] + "/bf16.npy").view(np.uint16)) == [0x3fc0, 0xc040]
        for x in np.load(sys.argv[1] + "/f16.npy"): print(float(np.format_float_scientific(x)))
        """;
    assertEquals(Tools.run("python3", "-c", script, folder.toString()), run.out());
  }
}
