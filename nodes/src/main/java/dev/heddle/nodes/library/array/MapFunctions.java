package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.nodes.library.fusion.Temporaries;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.TupleValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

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
    Object result = plan.unfilled(shape);
    long[] extents = {Shapes.size(outer), Shapes.size(inner)};
    plan.step("tabulate")
        .run(
            extents,
            reshaped(result, extents),
            f,
            TupleValue.ofLongs(outer),
            TupleValue.ofLongs(inner));
    return result;
  }

  public static Object map(Arguments<Object> arguments, HigherOrderCall caller) {
    List<Object> given = arguments.given();
    Object f = given.getFirst();
    List<Object> sources = given.subList(1, given.size());
    List<NdArray> arrays = new ArrayList<>(sources.stream().flatMap(MapFunctions::parts).toList());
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
              sources.stream()
                  .map(source ->
                      withParts(
                          source, part -> temporaries.reshaped(part.broadcastTo(shape), extents)))
                  .toArray());
      HigherOrderCall.Plan plan = caller.plan(size, arrays, "map", null, f, matrices);
      Object result = plan.unfilled(shape);
      plan.step("map").run(extents, reshaped(result, extents), f, matrices);
      return result;
    }
  }

  private static Stream<NdArray> parts(Object array) {
    return (array instanceof ComplexValue complex ? Stream.of(complex.parts()) : Stream.of(array))
        .map(part -> ((ArrayValue) part).data());
  }

  private static Object withParts(Object array, UnaryOperator<NdArray> change) {
    return array instanceof ComplexValue complex
        ? complex.map(part -> withParts(part, change))
        : new ArrayValue(change.apply(((ArrayValue) array).data()));
  }

  private static Object reshaped(Object fresh, long[] shape) {
    return withParts(fresh, part -> Objects.requireNonNull(part.reshaped(shape)));
  }
}
