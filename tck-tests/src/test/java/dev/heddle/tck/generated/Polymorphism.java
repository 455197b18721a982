package dev.heddle.tck.generated;

import java.util.List;
import java.util.stream.Stream;

/** Variables whose type, or whether they have a value at all, is decided at run time. */
final class Polymorphism {
  private final Generator generator;

  Polymorphism(Generator generator) {
    this.generator = generator;
  }

  Code statement(Scope scope) {
    Dice dice = generator.dice;
    List<Variable.Mixed> known = scope.all(Variable.Mixed.class);
    if (dice.oneIn(7)) {
      return maybeUnassigned(scope);
    }
    if (known.isEmpty() || dice.oneIn(4)) {
      return dice.oneIn(3) ? growingSum(scope) : declaration(scope);
    }
    Variable.Mixed variable = dice.pick(known);
    return variable.numeric() && dice.oneIn(2)
        ? Code.of(
            "$ $= $",
            variable.name(),
            dice.pick("+", "-", "*"),
            generator.expressions.of(arithmeticType(), scope, 1))
        : Code.of("$ = $", variable.name(), value(variable, scope));
  }

  Code read(Variable.Mixed variable, ScalarType type, Scope scope) {
    Dice dice = generator.dice;
    String name = variable.name();
    ScalarType tested = dice.pick(variable.types());
    if (dice.oneIn(4)) {
      return Code.of("$(type($) $ $)", type, name, dice.pick("==", "!="), tested);
    }
    if (!variable.numeric()) {
      return dice.oneIn(2)
          ? Code.of("($ == none ? $(3) : $($))", name, type, type, name)
          : Code.of(
              "$(type($) == $ ? $ $ : 5)",
              type,
              name,
              tested,
              name,
              tested == ScalarType.BOOL ? "^ true" : "* 3");
    }
    Variable.Mixed other =
        dice.pick(
            scope.all(Variable.Mixed.class).stream().filter(Variable.Mixed::numeric).toList());
    return switch (dice.below(4)) {
      case 0 -> Code.of("$($ $ $)", type, name, dice.pick("+", "*", "<", "==", "/"), other.name());
      case 1 ->
          Code.of(
              "$($ $ $)", type, name, dice.pick("+", "*", "/", ">"), dice.pick("3", "100", "0.5"));
      case 2 -> Code.of("$($($))", type, dice.pick("-", "abs"), name);
      default -> Code.of("$($)", type, name);
    };
  }

  private Code declaration(Scope scope) {
    boolean numeric = generator.dice.oneIn(2);
    List<ScalarType> types =
        Stream.generate(() -> numeric ? arithmeticType() : generator.dice.pick(ScalarType.ALL))
            .limit(generator.dice.between(2, 3))
            .toList();
    Variable.Mixed variable = new Variable.Mixed(generator.fresh("v"), types, numeric);
    Code code =
        Code.of(
            generator.dice.pick("$ = $\nif $ { $ = $ }", "$ = $\nif not $ { $ = $ }"),
            variable.name(),
            value(variable, scope),
            generator.expressions.condition(scope),
            variable.name(),
            value(variable, scope));
    scope.declare(variable);
    return code;
  }

  private Code value(Variable.Mixed variable, Scope scope) {
    Dice dice = generator.dice;
    return switch (dice.below(6)) {
      case 0 -> Code.of(variable.numeric() ? dice.pick("0", "1.5") : "none");
      case 1 ->
          Code.of(
              "($ ? $ : $)",
              generator.expressions.condition(scope),
              value(variable, scope),
              value(variable, scope));
      default -> generator.expressions.of(dice.pick(variable.types()), scope, dice.below(2));
    };
  }

  /** The sum stays an {@code i64} in work-items whose loop has no iteration. */
  private Code growingSum(Scope scope) {
    String sum = generator.fresh("v");
    String iteration = generator.fresh("v");
    ScalarType type = arithmeticType();
    Code code =
        Code.of(
            "$ = 0\nfor $ in range($) { $ += $[$] }",
            sum,
            iteration,
            generator.expressions.below(5, scope),
            sum,
            generator.memory.line(type, scope),
            iteration);
    scope.declare(new Variable.Mixed(sum, List.of(ScalarType.I64, type), true));
    return code;
  }

  private Code maybeUnassigned(Scope scope) {
    String flag = generator.fresh("v");
    String maybe = generator.fresh("v");
    ScalarType type = generator.anyType();
    Code code =
        Code.of(
            "$ = $\nif $ { $ = $ }",
            flag,
            generator.expressions.condition(scope),
            flag,
            maybe,
            generator.expressions.of(type, scope, 1));
    Code between = generator.statements.assignment(scope);
    return Code.of(
        "$\n$\n$",
        code,
        between.or(Code.of("")),
        generator.statements.declare(type, Code.of("$ ? $ : $(2)", flag, maybe, type), scope));
  }

  /** Any number type but {@code u64}, which fails beside a signed one. */
  private ScalarType arithmeticType() {
    ScalarType type = generator.numberType();
    return type == ScalarType.U64 ? ScalarType.U32 : type;
  }
}
