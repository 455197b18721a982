package dev.heddle.tck.generated;

import java.util.List;

/** Complex variables, and their loads and stores. */
final class ComplexCode {
  private final Generator generator;

  ComplexCode(Generator generator) {
    this.generator = generator;
  }

  Code statement(Scope scope) {
    Dice dice = generator.dice;
    List<Variable.Complex> known = scope.all(Variable.Complex.class);
    if (known.isEmpty() || dice.oneIn(4)) {
      ScalarType part = dice.pick(List.of(ScalarType.F32, ScalarType.F64));
      Variable.Complex variable = new Variable.Complex(generator.fresh("v"), part);
      Code value = value(part, scope, 2);
      scope.declare(variable);
      return Code.of("$ = $", variable.name(), value);
    }
    Variable.Complex variable = dice.pick(known);
    ScalarType part = variable.part();
    return switch (dice.below(scope.inKernel() ? 6 : 4)) {
      case 0 -> polymorphic(variable, scope);
      case 1, 2, 3 ->
          Code.of(
              "$ $= $", variable.name(), dice.pick("", "+", "-", "*", "/"), value(part, scope, 1));
      default -> Code.of("$[id] $= $", output(part), dice.pick("", "+", "*"), variable.name());
    };
  }

  /** A real number that depends on the variable. */
  Code read(Variable.Complex variable, ScalarType type) {
    return Code.of(
        "$($($))",
        type,
        generator.dice.pick("real", "imag", "real", "imag", "abs"),
        variable.name());
  }

  private Code polymorphic(Variable.Complex variable, Scope scope) {
    String mixed = generator.fresh("v");
    return Code.of(
        "$ = $\nif $ { $ = $ }\n$ = $($ * $)",
        mixed,
        generator.expressions.of(generator.numberType(), scope, 0),
        generator.expressions.condition(scope),
        mixed,
        value(variable.part(), scope, 0),
        variable.name(),
        typeOf(variable.part()),
        mixed,
        variable.name());
  }

  private Code value(ScalarType part, Scope scope, int depth) {
    Dice dice = generator.dice;
    if (depth == 0) {
      return leaf(part, scope);
    }
    Code a = value(part, scope, depth - 1);
    Code result =
        switch (dice.below(8)) {
          case 0 -> Code.of("$($)", dice.pick("-", "conj", "sqrt"), a);
          case 1 ->
              generator.transcendental()
                  ? Code.of("$($)", dice.pick("exp", "log", "sin", "cos"), a)
                  : Code.of("($ ** $)", a, dice.pick("2", "3", "0", "-1"));
          case 2 ->
              Code.of(
                  "($ $ $)", a, dice.pick("+", "*", "/"), generator.expressions.of(part, scope, 0));
          case 3 ->
              Code.of("($ $ $)", dice.pick("2j", "1.5", "(1 - 0.5j)"), dice.pick("-", "*"), a);
          case 4 ->
              Code.of(
                  dice.pick("($ ? $ : $)", "where($, $, $)"),
                  generator.expressions.condition(scope),
                  a,
                  leaf(part, scope));
          default ->
              Code.of("($ $ $)", a, dice.pick("+", "-", "*", "/"), value(part, scope, depth - 1));
        };
    return result.or(a);
  }

  private Code leaf(ScalarType part, Scope scope) {
    Dice dice = generator.dice;
    List<Variable.Complex> known = scope.all(Variable.Complex.class);
    if (!known.isEmpty() && dice.oneIn(2)) {
      return Code.of("$($)", typeOf(part), dice.pick(known).name());
    }
    if (scope.seesWorkItem() && dice.oneIn(2)) {
      String input = generator.parameter("read", "", array(part, false) + dice.pick("", "[::-1]"));
      return Code.of(
          "$[$]",
          input,
          dice.oneIn(2) ? "id" : generator.expressions.below(generator.range.size(), scope));
    }
    Expressions reals = generator.expressions;
    return Code.of("complex($, $)", reals.of(part, scope, 0), reals.of(part, scope, 0));
  }

  private String output(ScalarType part) {
    return generator.parameter("rw", "", array(part, true));
  }

  private String array(ScalarType part, boolean printed) {
    List<Integer> shape = List.of(generator.range.size());
    Memory memory = generator.memory;
    Code parts = Code.of("$, $", memory.input(part, shape), memory.input(part, shape));
    String name = generator.fresh("g");
    generator.define(
        name,
        Code.of("$ = complex($)", name, parts),
        printed ? Memory.printing(name, generator.range.size()) : "");
    return name;
  }

  private static String typeOf(ScalarType part) {
    return part == ScalarType.F32 ? "c64" : "c128";
  }
}
