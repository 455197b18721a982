package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.nodes.library.fusion.Temporaries;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.TupleValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** {@code tabulate} and {@code map} in ordinary code. The arguments have been checked. */
public final class MapFunctions {
  /**
   * A shorter last axis would leave most of a vector idle, which is worse than dividing to find the
   * indices.
   */
  private static final int SHORTEST_ROW = 8;

  private MapFunctions() {}

  public static Object tabulate(Arguments<Object> arguments, HigherOrderCall caller) {
    long[] shape = ArrayArguments.shape(arguments, 0);
    Object f = arguments.get(1);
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
    Object f = given.getFirst();
    List<NdArray> arrays = new ArrayList<>();
    given.subList(1, given.size()).forEach(array -> arrays.add(((ArrayValue) array).data()));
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
