package dev.heddle.tck.generated;

import java.util.List;

/**
 * Reads for which the CPU fills its vectors in a way of their own: along rows, at edges, and
 * across.
 */
final class RowCode {
  private static final int ROWS = 3;

  private final Generator generator;
  private final Dice dice;

  RowCode(Generator generator) {
    this.generator = generator;
    dice = generator.dice;
  }

  Code load(ScalarType type, Scope scope) {
    Memory memory = generator.memory;
    return switch (dice.below(6)) {
      case 0, 1 -> Code.of("$[$]", memory.line(type, scope), atEdge());
      case 2 ->
          Code.of(
              "$[$]",
              memory.array(type, generator.range.shape().reversed()),
              String.join(
                  ", ",
                  generator.range.axes().reversed().stream().map(Range.Axis::index).toList()));
      case 3 ->
          Code.of(
              "$[id, $]",
              memory.array(type, List.of(generator.range.size(), dice.between(2, 4))),
              dice.below(2));
      default -> Code.of("$($)", type, alongRow(type));
    };
  }

  /** A statement that writes the work-item's own long row, from a row that may be the same one. */
  Code rowStatement() {
    ScalarType type = generator.numberType();
    int length = dice.pick(List.of(16, 21, 40));
    String own = generator.memory.own(type, List.of(length));
    String other = generator.memory.array(type, List.of(ROWS, length)) + "[id % " + ROWS + "]";
    String k = generator.fresh("v");
    return switch (dice.below(3)) {
      case 0 ->
          Code.of(
              "$ = $ * $ - $",
              own,
              other,
              dice.pick(own, other),
              dice.pick("1", "max(" + other + ")"));
      case 1 -> Code.of("$ += $[:$]", own, other, dice.pick("1", "len(" + other + ")"));
      default ->
          Code.of(
              "for $ in range(id % 2, $) { $[$ + $] = $[$] + $[$] }",
              k,
              length - 1,
              own,
              k,
              dice.below(2),
              dice.pick(own, other),
              k,
              dice.pick(own, other),
              dice.pick(k, "3"));
    };
  }

  private Code atEdge() {
    Code moved =
        Code.of(
            "($ + $)",
            dice.pick("id", "-id", "2 * id", generator.range.axes().getLast().index()),
            dice.between(-3, 40));
    int length = dice.between(1, generator.memory.lineLength());
    return switch (dice.below(5)) {
      case 0 -> Code.of("clamp($, 0, $)", moved, length - 1);
      case 1 -> Code.of("min(abs($), $)", moved, length - 1);
      case 2 -> Code.of("abs($ // $) % $", moved, dice.between(1, 70), length);
      case 3 -> Code.of("where($ < 0, 0, $ % $)", moved, moved, length);
      default -> Code.of("$ % $", moved, length);
    };
  }

  private Code alongRow(ScalarType type) {
    // The interpreter would take long over many work-items with long rows.
    int length =
        generator.range.size() > 200
            ? dice.pick(List.of(16, 34))
            : dice.pick(List.of(16, 32, 33, 64, 70, 290, 1030));
    String rows =
        generator.memory.array(
            type == ScalarType.BOOL ? ScalarType.U8 : type, List.of(ROWS, length));
    String cut = dice.pick("", "", ", :" + length, ", id % 5:");
    Code own = Code.of("$[id % $$]", rows, ROWS, cut);
    return dice.oneIn(3)
        ? Code.of("dot($, $[0$])", own, rows, cut)
        : Code.of("$($)", dice.pick("sum", "prod", "mean", "min", "max", "argmax"), own);
  }
}
