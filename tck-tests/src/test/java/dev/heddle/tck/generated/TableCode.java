package dev.heddle.tck.generated;

import java.util.List;

/** Tables as kernel arguments. A work-item reads any row of an input, and writes its own row. */
final class TableCode {
  private final Generator generator;

  TableCode(Generator generator) {
    this.generator = generator;
  }

  Code statement(Scope scope) {
    Dice dice = generator.dice;
    Variable.Pair row =
        new Variable.Pair(generator.fresh("v"), generator.anyType(), generator.anyType(), true);
    if (dice.oneIn(2)) {
      Code index = generator.expressions.below(generator.range.size(), scope);
      scope.declare(row);
      return Code.of("$ = $[$]", row.name(), table(row, false), index);
    }
    Code first = generator.expressions.of(row.first(), scope, 1);
    Code second = generator.expressions.of(row.second(), scope, 1);
    String table = table(row, true);
    scope.declare(row);
    return Code.of(
        "$\n$ = $[id]",
        switch (dice.below(3)) {
          case 0 -> Code.of("$[id].first = $", table, first);
          case 1 -> Code.of("$.second[id] = $", table, second);
          default -> Code.of("$[id] = {second: $, first: $}", table, second, first);
        },
        row.name(),
        table);
  }

  private String table(Variable.Pair row, boolean isWritten) {
    String columns =
        "{first: %s, second: %s}"
            .formatted(column(row.first(), isWritten), column(row.second(), isWritten));
    return generator.parameter(
        generator.dice.pick(isWritten ? "rw" : "read", ""),
        generator.dice.pick("", "{first: " + row.first() + "[_]}"),
        "table(" + columns + ")" + generator.dice.pick("", "", "[::-1]"));
  }

  private String column(ScalarType type, boolean isWritten) {
    List<Integer> shape = List.of(generator.range.size());
    return isWritten ? generator.memory.result(type, shape) : generator.memory.input(type, shape);
  }
}
