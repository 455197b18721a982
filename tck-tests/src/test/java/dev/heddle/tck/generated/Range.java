package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The range of a launch. */
record Range(List<Axis> axes, boolean grouped) {
  record Axis(String index, int start, int length, int group) {
    int end() {
      return start + length;
    }
  }

  static Range random(Dice dice, boolean grouped) {
    int rank = dice.pick(List.of(1, 1, 1, 2, 2, 3));
    boolean whole = grouped && !dice.oneIn(3);
    // Enough rows and columns for the CPU to run them in blocks.
    boolean tall = rank == 2 && !grouped && dice.oneIn(4);
    List<Axis> axes = new ArrayList<>();
    for (int d = 0; d < rank; d++) {
      boolean last = d == rank - 1;
      int length =
          tall
              ? (last ? dice.between(64, 72) : dice.between(32, 35))
              : dice.between(1, last ? (rank == 1 ? 100 : 120 / (rank * rank - 2)) : 3);
      int group = last ? dice.pick(List.of(1, 3, 4, 7, 8, 16, 20, 32)) : dice.between(1, 2);
      int start = dice.oneIn(5) ? dice.between(1, 3) : 0;
      length = whole ? Math.ceilDiv(length, group) * group : length;
      axes.add(new Axis("ijk".substring(d, d + 1), start, length, group));
    }
    return new Range(axes, grouped);
  }

  /** A group or two, most of several subgroups, with rows that may cut across those. */
  static Range ofSubgroups(Dice dice) {
    List<Integer> group =
        dice.pick(
            List.of(
                List.of(8),
                List.of(32),
                List.of(33),
                List.of(48),
                List.of(64),
                List.of(70),
                List.of(2, 32),
                List.of(3, 16),
                List.of(5, 12),
                List.of(5, 7),
                List.of(2, 3, 8)));
    boolean whole = dice.oneIn(2);
    List<Axis> axes = new ArrayList<>();
    for (int d = 0; d < group.size(); d++) {
      int size = group.get(d);
      int length =
          size * (d == 0 ? dice.between(1, 2) : 1) - (whole ? 0 : dice.below(size / 2 + 1));
      axes.add(new Axis("ijk".substring(d, d + 1), dice.oneIn(5) ? 2 : 0, length, size));
    }
    return new Range(axes, true);
  }

  int size() {
    return axes.stream().mapToInt(Axis::length).reduce(1, Math::multiplyExact);
  }

  int groupSize() {
    return axes.stream().mapToInt(Axis::group).reduce(1, Math::multiplyExact);
  }

  boolean hasWholeGroups() {
    return axes.stream().allMatch(axis -> axis.length() % axis.group() == 0);
  }

  String indices() {
    return list(Axis::index);
  }

  String extents() {
    return list(axis -> (axis.start() == 0 ? "" : axis.start() + ":") + axis.end());
  }

  String groupShape() {
    return list(axis -> Integer.toString(axis.group()));
  }

  /** The shape of an array that the indices can address directly. */
  List<Integer> shape() {
    return axes.stream().map(Axis::end).toList();
  }

  /** Numbers the work-items from 0, in row-major order. */
  String position() {
    String position = "";
    for (Axis axis : axes) {
      String offset = axis.index() + (axis.start() == 0 ? "" : " - " + axis.start());
      position =
          position.isEmpty() ? offset : "(" + position + ") * " + axis.length() + " + " + offset;
    }
    return position;
  }

  /** Numbers the work-items of a group from 0. */
  String localPosition() {
    String position = "local_id()";
    for (int d = 1; d < axes.size(); d++) {
      position = "(%s) * group_size(%d) + local_id(%d)".formatted(position, d, d);
    }
    return position;
  }

  private String list(Function<Axis, String> part) {
    return String.join(", ", axes.stream().map(part).toList());
  }
}
