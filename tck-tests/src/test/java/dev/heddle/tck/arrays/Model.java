package dev.heddle.tck.arrays;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** An array of integers as plain Java has it, with the Heddle text that gives the same. */
record Model(String text, int[] shape, long[] values) {
  static Model tabulate(String text, int[] shape, ToLongFunction<int[]> element) {
    return new Model(
        text,
        shape,
        IntStream.range(0, size(shape))
            .mapToLong(k -> element.applyAsLong(position(shape, k)))
            .toArray());
  }

  static int size(int[] shape) {
    return Arrays.stream(shape).reduce(1, (a, b) -> a * b);
  }

  static int[] position(int[] shape, int flat) {
    int[] position = new int[shape.length];
    for (int axis = shape.length - 1, rest = flat; axis >= 0; rest /= shape[axis--]) {
      position[axis] = rest % shape[axis];
    }
    return position;
  }

  static String tuple(int[] shape) {
    return Arrays.stream(shape).mapToObj(n -> n + ",").collect(Collectors.joining(" ", "(", ")"));
  }

  /** The position may be that of a larger shape, to which this one broadcasts. */
  long at(int... position) {
    int flat = 0;
    for (int axis = 0; axis < shape.length; axis++) {
      flat =
          flat * shape[axis]
              + (shape[axis] == 1 ? 0 : position[position.length - shape.length + axis]);
    }
    return values[flat];
  }

  /** The elements along an axis, through a position on the others. */
  long[] line(int axis, int[] position) {
    int[] moving = position.clone();
    return IntStream.range(0, shape[axis])
        .mapToLong(k -> {
          moving[axis] = k;
          return at(moving);
        })
        .toArray();
  }

  Model transposed() {
    return tabulate(text + ".T", reversed(shape), position -> at(reversed(position)));
  }

  static int[] reversed(int[] numbers) {
    return IntStream.range(0, numbers.length).map(k -> numbers[numbers.length - 1 - k]).toArray();
  }

  /** A random slice of this shape, with steps in either direction. */
  Model slice(int[] lengths, Random random) {
    int[] starts = new int[shape.length];
    int[] steps = new int[shape.length];
    List<String> slices = new ArrayList<>();
    for (int axis = 0; axis < shape.length; axis++) {
      int step = 2 * lengths[axis] <= shape[axis] && random.nextInt(3) == 0 ? 2 : 1;
      int reach = Math.max(0, lengths[axis] - 1) * step;
      int low = random.nextInt(Math.max(1, shape[axis] - reach));
      boolean backwards = lengths[axis] > 0 && random.nextInt(4) == 0;
      starts[axis] = backwards ? low + reach : low;
      steps[axis] = backwards ? -step : step;
      int stop = starts[axis] + lengths[axis] * steps[axis];
      slices.add(starts[axis] + ":" + (stop < 0 ? "" : stop) + ":" + steps[axis]);
    }
    return tabulate(
        text + slices,
        lengths,
        position ->
            at(
                IntStream.range(0, shape.length)
                    .map(axis -> starts[axis] + position[axis] * steps[axis])
                    .toArray()));
  }
}
