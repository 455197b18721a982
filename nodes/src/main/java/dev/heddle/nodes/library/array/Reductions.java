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
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import java.util.Objects;

/** {@code sum} and the like, whole or along an axis. The source is not computed on its own. */
public final class Reductions {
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

  private static void checkCount(Reduction reduction, long count) {
    if (count == 0 && reduction.needsElements()) {
      throw reduction.emptyError();
    }
  }
}
