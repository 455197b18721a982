package dev.heddle.nodes.library;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.fusion.Deferred;
import dev.heddle.nodes.fusion.Folds;
import dev.heddle.nodes.operator.Operators;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import java.util.Arrays;

/** {@code sum} and the like, whole or along an axis. The source is not computed on its own. */
final class Reductions {
  private Reductions() {}

  static Object reduce(Reduction reduction, Arguments<Object> arguments) {
    Deferred source = Builtins.deferred(arguments, 0);
    if (!arguments.has(1)) {
      return whole(reduction, source);
    }
    int axis =
        Shapes.axis(Scalars.integer(Deferred.force(arguments.get(1)), "an axis"), source.rank());
    return reduce(reduction, source, axis, axis + 1);
  }

  static Object whole(Reduction reduction, Deferred source) {
    return reduce(reduction, source, 0, source.rank());
  }

  private static Object reduce(Reduction reduction, Deferred source, int from, int to) {
    long count = Shapes.size(Arrays.copyOfRange(source.shape(), from, to));
    if (count == 0 && reduction.needsElements()) {
      throw reduction.emptyError();
    }
    NdArray result = Folds.reduce(reduction, source.as(reduction.working(source.type())), from, to);
    if (reduction == Reduction.MEAN) {
      Elementwise.update(new ArrayValue(result), Op.DIV, Operators.convert(count, result.type()));
    }
    ScalarType type = reduction.result(source.type());
    Object value = ArrayValue.orElement(result);
    return type == result.type() ? value : Operators.convert(value, type);
  }
}
