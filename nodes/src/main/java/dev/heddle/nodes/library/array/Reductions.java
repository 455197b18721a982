package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import java.util.Objects;

/** {@code sum} and the like, whole or along an axis. The source is not computed on its own. */
public final class Reductions {
  /**
   * A reduction along an axis of at most this length is written out, if that takes no more terms
   * than this.
   */
  public static final int LONGEST_WRITTEN_OUT = 8;

  private static final int MOST_TERMS = 64;

  private Reductions() {}

  public static Object reduce(Fusion fusion, Reduction reduction, Arguments<Object> arguments) {
    DeferredArray source = ArrayArguments.deferred(arguments, 0);
    if (reduction == Reduction.SUM && arguments.has(2)) {
      ScalarType type =
          ArrayArguments.accumulator(arguments, 2, ArrayArguments.dtype(arguments, 2));
      return ActiveScalars.convert(
          fusion, reduce(fusion, reduction, source.as(type), arguments), type);
    }
    return reduce(fusion, reduction, source, arguments);
  }

  private static Object reduce(
      Fusion fusion, Reduction reduction, DeferredArray source, Arguments<Object> arguments) {
    if (!arguments.has(1)) {
      return whole(fusion, reduction, source);
    }
    int axis =
        Shapes.axis(Scalars.integer(fusion.force(arguments.get(1)), "an axis"), source.rank());
    return source.rank() == 1
        ? whole(fusion, reduction, source)
        : along(fusion, reduction, source, axis);
  }

  /** Takes an array, computed or not. */
  @TruffleBoundary
  public static Object whole(Fusion fusion, Reduction reduction, Object array) {
    DeferredArray source = Objects.requireNonNull(DeferredArray.from(array));
    long count = source.size();
    checkCount(reduction, count);
    ScalarType working = reduction.working(source.type());
    if (ActiveReductions.concern(fusion, reduction, source)) {
      NdArray total = ActiveReductions.reduce(fusion, reduction, source.as(working), -1);
      Object value =
          reduction == Reduction.MEAN
              ? Operators.apply(
                  fusion, Op.DIV, new ActiveScalar(total), Operators.convert(count, working), null)
              : new ActiveScalar(total);
      return ActiveScalars.convert(fusion, value, source.type());
    }
    long bits = fusion.reduce(reduction, source.as(working));
    if (reduction == Reduction.MEAN) {
      bits =
          Operation.of(Op.DIV, working)
              .apply(bits, Conversions.convert(ScalarType.I64, working, count), 0);
    }
    ScalarType type = reduction.result(source.type());
    return Scalars.box(
        type,
        reduction.givesPosition() || type == working
            ? bits
            : Conversions.convert(working, type, bits));
  }

  private static Object along(Fusion fusion, Reduction reduction, DeferredArray source, int axis) {
    long count = source.shape()[axis];
    checkCount(reduction, count);
    DeferredArray working = source.as(reduction.working(source.type()));
    if (count >= 1
        && count <= LONGEST_WRITTEN_OUT
        && count * working.term().size() <= MOST_TERMS
        && !reduction.givesPosition()
        && !PreludeKernels.isSmall(source.size())
        && !fusion.traced().isOn()) {
      return writtenOut(reduction, working, axis).as(reduction.result(source.type()));
    }
    ArrayValue result =
        new ArrayValue(
            ActiveReductions.concern(fusion, reduction, source)
                ? ActiveReductions.reduce(fusion, reduction, working, axis)
                : fusion.reduce(reduction, working, axis));
    if (reduction == Reduction.MEAN) {
      Elementwise.update(fusion, result, Op.DIV, Operators.convert(count, result.data().type()));
    }
    ScalarType type = reduction.result(source.type());
    return type == result.data().type() ? result : Operators.convert(result, type);
  }

  /**
   * So few elements are combined in order, so the result is an expression that can fuse with
   * others.
   */
  private static DeferredArray writtenOut(Reduction reduction, DeferredArray source, int axis) {
    ScalarType type = source.type();
    long count = source.shape()[axis];
    Term spread = source.over(source.shape());
    Term total = new Term.Scalar(type, reduction.identity(type), true);
    for (long k = 0; k < count; k++) {
      long position = k;
      total =
          Term.apply(
              reduction.combiner(), total, spread.withViews(array -> array.select(axis, position)));
    }
    if (reduction == Reduction.MEAN) {
      total = Term.apply(Op.DIV, total, new Term.Scalar(type, type.encode((double) count), true));
    }
    return new DeferredArray(total, NdArray.without(source.shape(), axis));
  }

  private static void checkCount(Reduction reduction, long count) {
    if (count == 0 && reduction.needsElements()) {
      throw reduction.emptyError();
    }
  }
}
