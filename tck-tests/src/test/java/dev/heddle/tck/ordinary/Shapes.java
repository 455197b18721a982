package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The lengths of one program. They are few, so that its arrays often fit each other. */
final class Shapes {
  /** Larger operations are kernels of their own, which take time to compile. */
  private static final int USUAL_LIMIT = 4096;

  final int n;
  final int m;
  private final Dice dice;
  private final int limit;

  Shapes(Dice dice) {
    this.dice = dice;
    int choice = dice.below(200);
    if (choice == 0) {
      n = 300_000;
    } else if (choice < 7) {
      n = dice.between(2000, 9000);
    } else if (choice < 35) {
      n = dice.pick(List.of(255, 256, 257, 1023, 1024, 1025));
    } else if (choice < 80) {
      n = dice.pick(List.of(15, 16, 17, 31, 32, 33));
    } else {
      n = choice < 100 ? dice.below(2) : dice.between(2, 8);
    }
    m = dice.oneIn(6) ? dice.pick(List.of(1, 16, 17, 32, 33)) : dice.between(2, 8);
    limit = Math.max(USUAL_LIMIT, 3 * n);
  }

  /** How many runs of usual code one run of this program's code is worth. */
  int weight() {
    return n > 9000 ? 16 : n > 255 ? 3 : 1;
  }

  /** The length of an axis beside others that have this many elements together. */
  int length(int others) {
    int length = dice.pick(List.of(n, n, n, n, m, m, 3, 3, dice.between(1, 4)));
    return (long) length * Math.max(others, 1) <= limit ? length : others * 3 <= limit ? 3 : 1;
  }

  List<Integer> any() {
    List<Integer> shape = new ArrayList<>();
    for (int rank = dice.pick(List.of(1, 1, 1, 2, 2, 2, 3)); rank > 0; rank--) {
      shape.add(length(size(shape)));
    }
    return shape;
  }

  /** A length as a literal, or as a global that is known only at run time. */
  String text(int length) {
    return length == n && !dice.oneIn(4) ? "n" : length == m && !dice.oneIn(4) ? "m" : "" + length;
  }

  String text(List<Integer> shape) {
    String lengths = shape.stream().map(this::text).collect(Collectors.joining(", "));
    return shape.size() == 1 ? lengths : "(" + lengths + ")";
  }

  static int size(List<Integer> shape) {
    return shape.stream().reduce(1, (a, b) -> a * b);
  }

  static List<Integer> inserted(List<Integer> shape, int axis, int length) {
    List<Integer> longer = new ArrayList<>(shape);
    longer.add(axis, length);
    return longer;
  }

  static List<Integer> replaced(List<Integer> shape, int axis, int length) {
    List<Integer> changed = new ArrayList<>(shape);
    changed.set(axis, length);
    return changed;
  }
}
