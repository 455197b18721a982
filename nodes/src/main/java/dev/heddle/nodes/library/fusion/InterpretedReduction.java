package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.function.LongSupplier;

/** Reduces an array expression in Java, one line after another, in the {@link SumOrder}. */
final class InterpretedReduction {
  private InterpretedReduction() {}

  /**
   * The arrays of {@code term} have the given shape; a line is the axes from {@code from} up to
   * {@code to}.
   */
  static void reduce(
      Fusion fusion,
      NdArray result,
      Reduction reduction,
      Term term,
      long[] shape,
      int from,
      int to) {
    long length = Shapes.size(Arrays.copyOfRange(shape, from, to));
    LongSupplier values =
        fusion.values(
            term.withViews(array -> to == shape.length ? array : array.withAxisLast(from)));
    ScalarType type = term.type();
    Fusion.fill(
        result,
        () ->
            reduction.givesPosition()
                ? position(reduction, type, length, values)
                : combine(reduction, type, length, values));
  }

  private static long combine(
      Reduction reduction, ScalarType type, long count, LongSupplier values) {
    if (count > SumOrder.LONGEST_RUN) {
      return combine(
          reduction,
          type,
          SumOrder.tiles(count) * SumOrder.LANES,
          new Tiles(reduction, type, count, values));
    }
    Operation combiner = Operation.of(reduction.combiner(), type);
    long identity = reduction.identity(type);
    long main = reduction.dependsOnOrder(type) ? SumOrder.mainLength(count) : 0;
    long total = identity;
    for (long first = 0; first < main; first += SumOrder.LINE_BLOCK) {
      long length = Math.min(SumOrder.LINE_BLOCK, main - first);
      total = combiner.apply(total, block(combiner, identity, length, values), 0);
    }
    long tail = identity;
    for (long k = main; k < count; k++) {
      tail = combiner.apply(tail, values.getAsLong(), 0);
    }
    return main == 0 ? tail : combiner.apply(total, tail, 0);
  }

  private static long block(Operation combiner, long identity, long length, LongSupplier values) {
    long[] lanes = new long[SumOrder.LINE_LANES];
    Arrays.fill(lanes, identity);
    for (int k = 0; k < length; k++) {
      int lane = k % SumOrder.LINE_LANES;
      lanes[lane] = combiner.apply(lanes[lane], values.getAsLong(), 0);
    }
    long block = identity;
    for (int first = 0; first < SumOrder.LINE_GROUPS; first++) {
      long group = identity;
      for (int lane = first; lane < lanes.length; lane += SumOrder.LINE_GROUPS) {
        group = combiner.apply(group, lanes[lane], 0);
      }
      block = combiner.apply(block, group, 0);
    }
    return block;
  }

  /** The partial results of a line, in order. */
  private static final class Tiles implements LongSupplier {
    private final Run[] lanes = new Run[SumOrder.LANES];
    private final Reduction reduction;
    private final ScalarType type;
    private final LongSupplier values;
    private final long tile;
    private long left;
    private int next;

    Tiles(Reduction reduction, ScalarType type, long count, LongSupplier values) {
      this.reduction = reduction;
      this.type = type;
      this.values = values;
      tile = SumOrder.tileRows(count) * lanes.length;
      left = count;
    }

    @Override
    public long getAsLong() {
      if (next == 0) {
        Arrays.setAll(lanes, _ -> new Run(reduction, type));
        for (long k = 0; k < tile && left > 0; k++, left--) {
          PreludeKernels.poll(k);
          lanes[(int) (k % lanes.length)].take(values.getAsLong());
        }
      }
      long partial = lanes[next].result();
      next = (next + 1) % lanes.length;
      return partial;
    }
  }

  /** A column of a tile. */
  private static final class Run {
    private final ScalarType type;
    private final Operation combiner;
    private final boolean carriesError;
    private long soFar;
    private double total;
    private long count;

    Run(Reduction reduction, ScalarType type) {
      this.type = type;
      combiner = Operation.of(reduction.combiner(), type);
      carriesError = combiner.op() == Op.ADD && type.isFloat();
      soFar = reduction.identity(type);
    }

    void take(long value) {
      soFar = combiner.apply(soFar, value, 0);
      if (carriesError && ++count % SumOrder.BLOCK == 0) {
        double block = type.decode(soFar);
        double next = add(total, block);
        double taken = add(next, -total);
        double lost = add(add(total, -add(next, -taken)), add(block, -taken));
        soFar = type.encode(Double.isFinite(lost) ? lost : 0);
        total = next;
      }
    }

    long result() {
      return carriesError ? type.encode(add(total, type.decode(soFar))) : soFar;
    }

    private double add(double a, double b) {
      return type.format().round(a + b);
    }
  }

  /** The first best element; the first NaN beats all. */
  private static long position(
      Reduction reduction, ScalarType type, long count, LongSupplier values) {
    Operation wins = Operation.of(reduction.combiner(), type);
    long best = reduction.identity(type);
    long position = 0;
    for (long k = 0; k < count; k++) {
      PreludeKernels.poll(k + 1);
      long value = values.getAsLong();
      if (wins.apply(value, best, 0) != 0 || (isNan(type, value) && !isNan(type, best))) {
        best = value;
        position = k;
      }
    }
    return position;
  }

  private static boolean isNan(ScalarType type, long bits) {
    return type.isFloat() && Double.isNaN(type.decode(bits));
  }
}
