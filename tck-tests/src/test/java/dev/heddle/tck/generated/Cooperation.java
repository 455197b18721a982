package dev.heddle.tck.generated;

import java.util.List;

/** What work-items do together, in ways whose result does not depend on their order. */
final class Cooperation {
  private static final List<ScalarType> ATOMIC_TYPES =
      List.of(ScalarType.I32, ScalarType.I64, ScalarType.U32, ScalarType.U64);

  private final Generator generator;

  Cooperation(Generator generator) {
    this.generator = generator;
  }

  /** Each has an array of its own, since different operations on one element do not commute. */
  Code accumulation(Scope scope) {
    Dice dice = generator.dice;
    String access = dice.pick("inc", "inc", "min", "max", "rw", "rw");
    ScalarType type = access.equals("rw") ? dice.pick(ATOMIC_TYPES) : generator.numberType();
    int length = dice.pick(List.of(1, 3, 11));
    String array = generator.memory.result(type, List.of(length));
    boolean rounds = access.equals("inc") && type.isFloat();
    if (rounds) {
      // Small whole numbers add exactly in any order.
      String zeros = generator.fresh("g");
      generator.define(
          zeros, Code.of("$ = zeros($, $)", zeros, length, type), "print(" + zeros + ")");
      array = zeros;
    }
    String name = generator.parameter(access, "", array);
    Code index = generator.expressions.below(length, dice.oneIn(3) ? scope.uniformPart() : scope);
    Code value =
        rounds ? generator.expressions.below(9, scope) : generator.expressions.of(type, scope, 1);
    if (rounds && (type == ScalarType.F16 || type == ScalarType.BF16)) {
      // Their whole numbers end at 2048 and 256.
      value = Code.of("min($, i64(0 <= id < 16))", value);
    }
    return switch (access) {
      case "inc" -> Code.of("$[$] $ $", name, index, dice.pick("+=", "-="), value);
      case "rw" -> Code.of("$($[$], $)", atomic(), name, index, value);
      default -> {
        String at = generator.fresh("v");
        yield Code.of("$ = $\n$[$] = $($[$], $)", at, index, name, at, access, name, at, value);
      }
    };
  }

  Code groupOperation(Scope scope) {
    Dice dice = generator.dice;
    if (generator.range.hasWholeGroups() && dice.oneIn(2)) {
      return exchange(scope);
    }
    if (dice.oneIn(6)) {
      return Code.of("barrier()");
    }
    ScalarType type = generator.numberType();
    String function = dice.pick("group_sum", "group_min", "group_max", "group_scan");
    Code call = Code.of("$($)", function, generator.expressions.of(type, scope, 1));
    if (function.equals("group_scan") || dice.oneIn(2)) {
      return generator.statements.declare(type, call, scope);
    }
    String name = generator.fresh("v");
    scope.declare(new Variable.Uniform(name, type));
    return Code.of("$ = $", name, call);
  }

  /** The second barrier keeps a later iteration of a loop from writing while others still read. */
  private Code exchange(Scope scope) {
    Dice dice = generator.dice;
    Expressions expressions = generator.expressions;
    int size = generator.range.groupSize();
    String own = generator.range.localPosition();
    boolean atomic = dice.oneIn(4);
    ScalarType type = atomic ? dice.pick(ATOMIC_TYPES) : generator.anyType();
    Code value = expressions.of(type, scope, 1);
    Code from =
        dice.oneIn(2)
            ? expressions.below(size, scope)
            : Code.of("($ + $) % $", own, dice.between(1, 5), size);
    if (!atomic && dice.oneIn(3)) {
      String helper = generator.fresh("exchange");
      generator.helpers.define(
          helper,
          Code.of(
              """
              (x, source) {
              tile = shared($, $)
              tile[$] = x
              barrier()
              y = tile[source]
              barrier()
              return y
              }\
              """,
              size,
              type,
              own));
      return generator.statements.declare(type, Code.of("$($, $)", helper, value, from), scope);
    }
    String tile = generator.fresh("v");
    Code write =
        atomic
            ? Code.of("$($[$], $)", atomic(), tile, expressions.below(size, scope), value)
            : Code.of("$[$] = $", tile, own, value);
    if (dice.oneIn(3)) {
      write = Code.of("if $ { $ }", expressions.condition(scope), write).or(write);
    }
    Code read = generator.statements.declare(type, Code.of("$[$]", tile, from), scope);
    return Code.of("$ = shared($, $)\n$\nbarrier()\n$\nbarrier()", tile, size, type, write, read);
  }

  private String atomic() {
    return "atomic_" + generator.dice.pick("add", "add", "min", "max", "and", "or", "xor");
  }
}
