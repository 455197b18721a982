package dev.heddle.tck.generated;

import java.util.List;

/** Branches, jumps, and loops of a few iterations. */
final class ControlFlow {
  private final Generator generator;

  ControlFlow(Generator generator) {
    this.generator = generator;
  }

  Code branch(Scope scope) {
    Dice dice = generator.dice;
    boolean uniform = chooseUniform(scope);
    Code condition = generator.expressions.condition(uniform ? scope.uniformPart() : scope);
    Code then = generator.statements.block(scope.branch(uniform));
    Code alone = Code.of("if $ {\n$\n}", condition, then);
    if (dice.oneIn(2)) {
      return alone.or(then);
    }
    if (dice.oneIn(4)) {
      Code second = generator.expressions.condition(scope);
      return Code.of(
              "$ else if $ {\n$\n}", alone, second, generator.statements.block(scope.branch(false)))
          .or(then, alone);
    }
    Code otherwise = generator.statements.block(scope.branch(uniform));
    return Code.of("$ else {\n$\n}", alone, otherwise).or(then, otherwise, alone);
  }

  Code loop(Scope scope) {
    Dice dice = generator.dice;
    Expressions expressions = generator.expressions;
    boolean uniform = chooseUniform(scope);
    Scope outer = uniform ? scope.uniformPart() : scope;
    // A uniform loop without barriers may still be left by some work-items only.
    Scope inner = scope.loop(uniform && generator.range.grouped());
    String name = generator.fresh("v");
    ScalarType type = ScalarType.I64;
    Code head;
    switch (dice.below(8)) {
      case 0, 1 -> {
        // The count comes first, so that `continue` cannot skip it.
        Code more = dice.oneIn(2) ? Code.of("") : Code.of(" and $", expressions.condition(outer));
        Code count = expressions.below(6, outer);
        head = Code.of("$ = $\nwhile $ > 0$ {\n$ -= 1", name, count, name, more, name);
      }
      case 2 ->
          head =
              Code.of(
                  "for $ in range($, $, $) {",
                  name,
                  expressions.below(3, outer),
                  expressions.below(9, outer),
                  dice.oneIn(2)
                      ? dice.between(1, 3)
                      : Code.of("$ + 1", expressions.below(3, outer)));
      case 3 ->
          head =
              Code.of(
                  "for $ in range($, -1, $) {",
                  name,
                  expressions.below(6, outer),
                  dice.between(-3, -1));
      case 4 -> {
        type = generator.anyType();
        head =
            Code.of(
                "for $ in ($, $) {",
                name,
                expressions.of(type, outer, 0),
                expressions.of(type, outer, 0));
      }
      case 5 -> {
        type = generator.anyType();
        head =
            Code.of(
                "for $ in $ {",
                name,
                dice.oneIn(3)
                    ? generator.memory.row(type, outer)
                    : generator.arrays.slice(type, outer));
      }
      default ->
          head =
              Code.of(
                  "for $ in range($) {",
                  name,
                  dice.oneIn(3) ? dice.below(5) : expressions.below(6, outer));
    }
    // The body gets a copy, as assigning to the counter itself could make the loop endless.
    Code copy = uniform ? Code.of("") : generator.statements.declare(type, Code.of(name), inner);
    if (uniform) {
      inner.declare(new Variable.Uniform(name, type));
    }
    Code body = generator.statements.block(inner);
    Code start = Code.of("$ = $(1)", name, type);
    Code loop = Code.of("$\n$\n$\n}", head, copy, body).or(Code.of("$\n$\n$", start, copy, body));
    if (dice.oneIn(2)) {
      return loop;
    }
    // A counter that is uniform inside a loop differs after it, if work-items leave at other
    // iterations.
    return new Code.Block(
        List.of(start, loop, generator.statements.declare(type, Code.of(name), scope)));
  }

  Code jump(Scope scope) {
    boolean uniform = !scope.branch(false).allowsJump() || generator.dice.oneIn(5);
    Code condition = generator.expressions.condition(uniform ? scope.uniformPart() : scope);
    Code before =
        generator.dice.oneIn(2)
            ? Code.of("")
            : generator.statements.assignment(scope.branch(uniform));
    return Code.of(
        "if $ {\n$\n$\n}",
        condition,
        new Code.Block(List.of(before)),
        generator.dice.pick("break", "continue"));
  }

  Code earlyReturn(Scope scope) {
    Code condition = generator.expressions.condition(scope);
    if (!scope.inKernel()) {
      return Code.of(
          "if $ { return $ }",
          condition,
          generator.expressions.of(scope.result().orElseThrow(), scope, 1));
    }
    // Some work-items must go on, or the rest of the kernel would often be untested.
    Code leaving =
        Code.of("$ and id % $ != 0", condition, generator.dice.between(2, 20)).or(condition);
    return Code.of(
        "if $ {\n$\nreturn\n}",
        leaving,
        new Code.Block(List.of(generator.statements.storeDigest())));
  }

  private boolean chooseUniform(Scope scope) {
    return scope.inKernel() && generator.dice.below(4) < (generator.range.grouped() ? 3 : 1);
  }
}
