package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;

/** Reads the arguments of a builtin as arrays, types and shapes. */
public final class ArrayArguments {
  private ArrayArguments() {}

  public static NdArray array(Arguments<Object> arguments, int index) {
    if (arguments.get(index) instanceof ArrayValue array) {
      return array.data();
    }
    throw arguments.misfit(index, "an array", ValueKinds.of(arguments.get(index)));
  }

  public static DeferredArray deferred(Arguments<Object> arguments, int index) {
    return arguments.get(index) instanceof DeferredArray array
        ? array
        : DeferredArray.of(array(arguments, index));
  }

  /** An optional type, {@code f64} by default. */
  public static ScalarType dtype(Arguments<Object> arguments, int index) {
    if (arguments.get(index, new TypeValue(ScalarType.F64)) instanceof TypeValue type) {
      return type.type();
    }
    throw notType(arguments, index, ValueKinds.of(arguments.get(index)));
  }

  public static long[] shape(Arguments<Object> arguments, int index) {
    Object[] lengths =
        arguments.get(index) instanceof TupleValue tuple
            ? tuple.elements()
            : new Object[] {arguments.get(index)};
    Shapes.checkRank(lengths.length);
    return Arrays.stream(lengths)
        .mapToLong(length -> Scalars.integer(length, "a length"))
        .toArray();
  }

  public static HeddleError notType(Arguments<?> arguments, int index, String found) {
    boolean afterShape = arguments.parameters().names().getFirst().equals("shape");
    return arguments
        .misfit(index, "a type", found)
        .withHint(afterShape ? "a shape of several lengths is a tuple, as in `(2, 3)`" : null);
  }

  /** Checks the type that a sum or a product is asked to have. */
  public static ScalarType accumulator(Arguments<?> arguments, int index, ScalarType type) {
    if (type == ScalarType.BOOL) {
      throw arguments.misfit(index, "a type of numbers", "bool");
    }
    return type;
  }
}
