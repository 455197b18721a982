package dev.heddle.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Products of matrices are chains of {@code fma}, whatever the shapes and the strides. */
class MatrixProductTest {
  private static final long[][] SHAPES = {
    {0, 4, 3},
    {4, 0, 3},
    {5, 7, 0},
    {1, 1, 1},
    {6, 16, 2},
    {7, 17, 256},
    {13, 3, 257},
    {64, 10, 128},
    {11, 300, 40},
    {600, 33, 20},
    {2, 1, 600},
    {70, 141, 530}
  };

  @ParameterizedTest
  @EnumSource(names = {"F32", "F64"})
  void everyEdgeAndLayout(ScalarType type) {
    try (BuiltUnit u = new BuiltUnit()) {
      u.compile(() -> {
        u.ir.call(
            Callee.Primitive.MULTIPLY,
            Stream.concat(
                    Stream.of(new Constant(type, 0)), IntStream.range(0, 10).mapToObj(u::input))
                .toList(),
            List.of());
        return List.of();
      });
      u.words.put(RuntimeWords.POLL, 1);
      for (long[] shape : SHAPES) {
        long m = shape[0];
        long n = shape[1];
        long k = shape[2];
        check(u, type, shape, new long[] {k, 1, n, 1});
        check(u, type, shape, new long[] {1, m, 1, k});
        check(u, type, shape, new long[] {-k - 1, -1, 0, 2});
      }
    }
  }

  private static void check(BuiltUnit u, ScalarType type, long[] shape, long[] strides) {
    long middle = (shape[0] + 2 * shape[1] + 1) * (shape[2] + 2);
    BuiltUnit.Elements in = u.random(type, 2 * middle);
    BuiltUnit.Elements out = u.random(type, shape[0] * shape[1] + 40);
    long[] elements = in.all();
    long[] expected = out.all();
    Operation fma = Operation.of(Op.FMA, type);
    for (int at = 0; at < shape[0] * shape[1]; at++) {
      long row = middle + at / shape[1] * strides[0];
      long column = at % shape[1] * strides[3];
      expected[at] = 0;
      for (long first = 0; first < shape[2]; first += SumOrder.PRODUCT_DEPTH) {
        long run = 0;
        for (long k = first; k < Math.min(shape[2], first + SumOrder.PRODUCT_DEPTH); k++) {
          run =
              fma.apply(
                  elements[(int) (row + k * strides[1])],
                  elements[(int) (column + k * strides[2])],
                  run);
        }
        expected[at] = Operation.of(Op.ADD, type).apply(expected[at], run, 0);
      }
    }
    u.run(
        out.offset(),
        in.offset() + middle,
        strides[0],
        strides[1],
        in.offset(),
        strides[2],
        strides[3],
        shape[0],
        shape[1],
        shape[2]);
    assertArrayEquals(
        expected, out.all(), Arrays.toString(shape) + " with " + Arrays.toString(strides));
  }
}
