package dev.heddle.tck.generated;

import java.util.List;

/** Private arrays, slices and reductions. All static shapes are the program's row length. */
final class ArrayCode {
  private final Generator generator;

  ArrayCode(Generator generator) {
    this.generator = generator;
  }

  Code statement(Scope scope) {
    Dice dice = generator.dice;
    List<Variable.Array> known = scope.all(Variable.Array.class);
    if (scope.seesWorkItem()
        && scope.inKernel()
        && generator.range.size() <= 200
        && dice.oneIn(6)) {
      return new RowCode(generator).rowStatement();
    }
    if (dice.oneIn(4)) {
      return dice.oneIn(2) ? viewAssignment(scope) : carriedArrays(scope);
    }
    if (dice.oneIn(5)) {
      ScalarType type = generator.numberType();
      return generator.statements.declare(type, reduction(type, scope), scope);
    }
    if (known.isEmpty() || dice.oneIn(5)) {
      return declaration(known.isEmpty() ? generator.numberType() : known.getFirst().type(), scope);
    }
    Variable.Array array = dice.pick(known);
    String name = array.name();
    ScalarType type = array.type();
    return switch (dice.below(8)) {
      case 0 -> Code.of("$ = $ $ $", name, name, operator(type), operand(type, scope));
      case 1 -> Code.of("$ $= $", name, operator(type), operand(type, scope));
      case 2 ->
          Code.of(dice.pick("$[1:] = $[:-1]", "$[:-1] += $[1:]", "$[:] = $[::-1]"), name, name);
      case 3, 4 -> {
        String other =
            dice.pick(known.stream().filter(each -> each.type() == type).toList()).name();
        yield other.equals(name)
            ? declaration(type, scope)
            : Code.of("$, $ = $, $", name, other, other, name);
      }
      default ->
          Code.of(
              "$[$] $ $",
              name,
              index(scope),
              dice.pick("=", "+="),
              generator.expressions.of(type, scope, 1));
    };
  }

  Code index(Scope scope) {
    return generator.dice.oneIn(2)
        ? Code.of("$", generator.dice.between(-1, generator.rowLength - 1))
        : generator.expressions.below(generator.rowLength, scope);
  }

  Code reduction(ScalarType result, Scope scope) {
    Dice dice = generator.dice;
    ScalarType type = generator.numberType();
    Code reduced =
        switch (dice.below(9)) {
          case 6 ->
              Code.of(
                  "$((ones((2, $), $) * $)$)",
                  reducer(),
                  generator.rowLength,
                  type,
                  operand(type, scope),
                  dice.pick("", ".T", "[1]", "[:, 0]"));
          case 0 -> Code.of("dot($, $)", operand(type, scope), operand(type, scope));
          case 1 ->
              Code.of(
                  "$($ < $)",
                  dice.pick("any", "all", "sum"),
                  operand(type, scope),
                  operand(type, scope));
          case 2 -> Code.of("$($)", reducer(), elementwise(type, scope));
          case 3 -> Code.of("$($)", dice.pick("sum", "prod", "len"), slice(type, scope));
          case 4 ->
              Code.of(
                  "$($[:$ + 1])",
                  reducer(),
                  generator.memory.line(type, scope),
                  generator.expressions.below(Math.min(40, generator.memory.lineLength()), scope));
          case 5 -> {
            String line = generator.memory.line(type, scope);
            int count = dice.between(1, 6);
            yield Code.of(
                dice.pick("dot($[id:id + $], $[:$])", "sum(($[id:id + $] - $[:$]) ** 2)"),
                line,
                count,
                line,
                count);
          }
          default -> Code.of("$($)", reducer(), operand(type, scope));
        };
    return Code.of("$($)", result, reduced);
  }

  /** A view of up to 7 elements, maybe none, whose length is not static. */
  Code slice(ScalarType type, Scope scope) {
    Expressions expressions = generator.expressions;
    String line = generator.memory.line(type, scope);
    return generator.dice.oneIn(3)
        ? Code.of(
            "$[$:$:$]",
            line,
            expressions.below(8, scope),
            expressions.below(3, scope),
            generator.dice.pick("-1", "-2"))
        : Code.of(
            "$[$:$$]",
            line,
            expressions.below(3, scope),
            expressions.below(8, scope),
            generator.dice.pick("", "", ":2"));
  }

  /** Two arrays that a loop swaps, or replaces with fresh ones, a varying number of times. */
  private Code carriedArrays(Scope scope) {
    ScalarType type = generator.numberType();
    Code first = declaration(type, scope);
    String old = scope.all(Variable.Array.class).getLast().name();
    Code second = declaration(type, scope);
    String next = scope.all(Variable.Array.class).getLast().name();
    Code step =
        generator.dice.oneIn(3)
            ? Code.of("$ = $ $ $[::-1]", old, old, operator(type), next)
            : Code.of(
                "$[$] += $[$]\n$, $ = $, $",
                next,
                index(scope),
                old,
                index(scope),
                old,
                next,
                next,
                old);
    if (generator.dice.oneIn(3)) {
      step = Code.of("if $ {\n$\n}", generator.expressions.condition(scope), step).or(step);
    }
    Code loop =
        Code.of(
            "for $ in range($) {\n$\n}",
            generator.fresh("v"),
            generator.expressions.below(6, scope),
            step);
    return new Code.Block(List.of(first, second, loop.or(step)));
  }

  private Code viewAssignment(Scope scope) {
    Dice dice = generator.dice;
    List<Variable.View> known = scope.all(Variable.View.class);
    if (known.isEmpty()) {
      Variable.View view = new Variable.View(generator.fresh("v"), generator.anyType());
      Code value =
          Code.of(
              "$ ? $ : $",
              generator.expressions.condition(scope),
              view(view.type(), scope),
              view(view.type(), scope));
      scope.declare(view);
      return Code.of("$ = $", view.name(), value);
    }
    Variable.View view = dice.pick(known);
    String name = view.name();
    return switch (dice.below(3)) {
      case 0 -> Code.of("$ = $[::$]", name, name, dice.pick("-1", "2", "-3"));
      case 1 -> Code.of("$ = $[len($) // 2:]", name, name, name);
      default -> Code.of("$ = $", name, view(view.type(), scope));
    };
  }

  private Code view(ScalarType type, Scope scope) {
    return generator.dice.oneIn(3)
        ? generator.memory.row(type, scope)
        : Code.of(
            generator.dice.pick("$[$:]", "$[$::2]", "$[$::-1]"),
            generator.memory.line(type, scope),
            generator.expressions.below(8, scope));
  }

  private Code declaration(ScalarType type, Scope scope) {
    Dice dice = generator.dice;
    int length = generator.rowLength;
    Code value =
        switch (dice.below(6)) {
          case 0 -> Code.of("$($, $)", dice.pick("zeros", "ones"), length, type);
          case 1 ->
              Code.of(
                  "[$]",
                  Code.commaSeparated(length, () -> generator.expressions.of(type, scope, 0)));
          case 2 -> Code.of("copy($)", operand(type, scope));
          case 3 -> Code.of("full($, $)", length, generator.expressions.of(type, scope, 0));
          default -> elementwise(type, scope);
        };
    String name = generator.fresh("v");
    scope.declare(new Variable.Array(name, type));
    return Code.of("$ = $", name, value.or(Code.of("ones($, $)", length, type)));
  }

  private Code elementwise(ScalarType type, Scope scope) {
    Dice dice = generator.dice;
    Code left = operand(type, scope);
    return switch (dice.below(6)) {
      case 0 -> Code.of("($ $ $)", left, operator(type), generator.expressions.of(type, scope, 0));
      case 1 -> Code.of("$($, $)", dice.pick("min", "max"), left, operand(type, scope));
      case 2 -> Code.of("where($ > 2, $, 1)", left, operand(type, scope));
      case 3 -> Code.of("$($ * 3)", type, operand(generator.numberType(), scope));
      default -> Code.of("($ $ $)", left, operator(type), operand(type, scope));
    };
  }

  private Code operand(ScalarType type, Scope scope) {
    Dice dice = generator.dice;
    List<Variable.Array> known =
        scope.all(Variable.Array.class).stream().filter(array -> array.type() == type).toList();
    Code array =
        known.isEmpty() || dice.oneIn(3)
            ? generator.memory.row(type, scope)
            : Code.of(dice.pick(known).name());
    return dice.oneIn(6) ? Code.of("$[::-1]", array).or(array) : array;
  }

  private String operator(ScalarType type) {
    return generator.dice.pick("+", "-", "*", type.isFloat() ? "/" : "^");
  }

  private String reducer() {
    return generator.dice.pick("sum", "sum", "prod", "mean", "min", "max", "argmin", "argmax");
  }
}
