package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.nodes.library.fusion.Temporaries;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** {@code tabulate} and {@code map}. */
public final class MapFunctions {
  /**
   * A shorter last axis would leave most of a vector idle, which is worse than dividing to find the
   * indices.
   */
  private static final int SHORTEST_ROW = 8;

  private static final int MOST_ARRAYS = 8;

  private MapFunctions() {}

  static Object function(Arguments<Object> arguments, int index) {
    Object f = arguments.get(index);
    if (!isCallable(f)) {
      throw notFunction(arguments, ValueKinds.of(f));
    }
    return f;
  }

  public static boolean isCallable(Object f) {
    return ValueKinds.isFunction(f) || f instanceof TypeValue;
  }

  public static HeddleError notFunction(Arguments<?> arguments, String found) {
    return ValueKinds.expected(
        "`f` of `" + arguments.parameters().function() + "`", "a function", found);
  }

  public static HeddleError notMappable(String found) {
    return ValueKinds.expected("what `map` runs over", "an array", found);
  }

  public static void checkMapCount(int arguments) {
    if (arguments < 2 || arguments > MOST_ARRAYS + 1) {
      throw HeddleError.type(
          "`map` takes a function and 1 to "
              + MOST_ARRAYS
              + " arrays, but is given "
              + Wording.count(arguments, "argument"));
    }
  }

  public static Object tabulate(Arguments<Object> arguments, HigherOrderCall caller) {
    long[] shape = ArrayArguments.shape(arguments, 0);
    Object f = function(arguments, 1);
    if (caller.isInWorkItem()) {
      return caller.inWorkItem(arguments.get(0), f);
    }
    long size = Shapes.checkedSize(shape);
    int split = shape[shape.length - 1] < SHORTEST_ROW ? 0 : shape.length - 1;
    long[] outer = Arrays.copyOf(shape, split);
    long[] inner = Arrays.copyOfRange(shape, split, shape.length);
    HigherOrderCall.Plan plan =
        caller.plan(
            size,
            List.of(),
            "tabulate",
            null,
            f,
            TupleValue.ofLongs(outer),
            TupleValue.ofLongs(inner));
    NdArray result = NdArray.unfilled(plan.type(), shape);
    long[] extents = {Shapes.size(outer), Shapes.size(inner)};
    plan.step("tabulate")
        .run(
            extents,
            result.reshaped(extents),
            f,
            TupleValue.ofLongs(outer),
            TupleValue.ofLongs(inner));
    return new ArrayValue(result);
  }

  public static Object map(Arguments<Object> arguments, HigherOrderCall caller) {
    List<Object> given = arguments.given();
    checkMapCount(given.size());
    Object f = function(arguments, 0);
    List<NdArray> arrays = new ArrayList<>();
    for (Object argument : given.subList(1, given.size())) {
      if (!(argument instanceof ArrayValue array)) {
        throw notMappable(ValueKinds.of(argument));
      }
      arrays.add(array.data());
    }
    if (caller.isInWorkItem()) {
      return caller.inWorkItem(f, new TupleValue(given.subList(1, given.size()).toArray()));
    }
    long[] shape = arrays.stream().map(NdArray::shape).reduce(Shapes::broadcast).orElseThrow();
    long size = Shapes.checkedSize(shape);
    arrays.replaceAll(array -> array.broadcastTo(shape));
    boolean isFlat = arrays.stream().allMatch(array -> array.reshaped(size) != null);
    long[] extents =
        isFlat
            ? new long[] {1, size}
            : new long[] {size / shape[shape.length - 1], shape[shape.length - 1]};
    try (Temporaries temporaries = caller.fusion().temporaries()) {
      TupleValue matrices =
          new TupleValue(
              arrays.stream()
                  .map(array -> new ArrayValue(temporaries.reshaped(array, extents)))
                  .toArray());
      HigherOrderCall.Plan plan = caller.plan(size, arrays, "map", null, f, matrices);
      NdArray result = NdArray.unfilled(plan.type(), shape);
      plan.step("map").run(extents, result.reshaped(extents), f, matrices);
      return new ArrayValue(result);
    }
  }
}
