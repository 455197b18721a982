package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.CompiledReduction;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import java.util.Arrays;

/** {@code sum} and the like, whole or along an axis. The source is not computed on its own. */
public final class Reductions {
  private Reductions() {}

  public static Object reduce(Fusion fusion, Reduction reduction, Arguments<Object> arguments) {
    DeferredArray source = ArrayArguments.deferred(arguments, 0);
    if (!arguments.has(1)) {
      return whole(fusion, reduction, source);
    }
    int axis =
        Shapes.axis(Scalars.integer(fusion.force(arguments.get(1)), "an axis"), source.rank());
    return reduce(fusion, reduction, source, axis, axis + 1);
  }

  static Object whole(Fusion fusion, Reduction reduction, DeferredArray source) {
    return reduce(fusion, reduction, source, 0, source.rank());
  }

  private static Object reduce(
      Fusion fusion, Reduction reduction, DeferredArray source, int from, int to) {
    long count = Shapes.size(Arrays.copyOfRange(source.shape(), from, to));
    if (count == 0 && reduction.needsElements()) {
      throw reduction.emptyError();
    }
    NdArray result =
        CompiledReduction.reduce(
            fusion, reduction, source.as(reduction.working(source.type())), from, to);
    if (reduction == Reduction.MEAN) {
      Elementwise.update(
          fusion, new ArrayValue(result), Op.DIV, Operators.convert(count, result.type()));
    }
    ScalarType type = reduction.result(source.type());
    Object value = ArrayValue.orElement(result);
    return type == result.type() ? value : Operators.convert(value, type);
  }
}
