package dev.heddle.tck.generated;

import java.util.List;
import java.util.function.Supplier;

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
    if (generator.hasSubgroups && !dice.oneIn(4)) {
      return subgroupOperation(scope);
    }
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

  /** Updates a variable, under conditions that may differ between the subgroups of a group. */
  private Code subgroupOperation(Scope scope) {
    ScalarType type = generator.numberType();
    Code start = generator.expressions.of(type, scope, 1);
    String name = generator.fresh("v");
    scope.declare(new Variable.Scalar(name, type));
    return Code.of("$ = $\n$", name, start, subgroupStep(name, type, scope, 2));
  }

  private Code subgroupStep(String name, ScalarType type, Scope scope, int depth) {
    Dice dice = generator.dice;
    Expressions expressions = generator.expressions;
    String subgroup = "(" + generator.range.localPosition() + ") // 32";
    Supplier<Code> inner = () -> subgroupStep(name, type, scope, depth - 1);
    return switch (dice.below(depth > 0 ? 9 : 5)) {
      case 0, 1 ->
          Code.of("$ += subgroup_$($)", name, dice.pick("sum", "min", "max", "scan"), name);
      case 2 ->
          Code.of(
              "$ += $(subgroup_$($))",
              name,
              type,
              dice.pick("any", "all", "ballot"),
              expressions.condition(scope));
      case 3, 4 -> {
        ScalarType moved = generator.anyType();
        String lane = generator.fresh("v");
        // A lane that is missing would be a fault, which only one work-item may report.
        yield Code.of(
            "$ = $\n$ += $(subgroup_shuffle($, (subgroup_ballot(true) >> $) & 1 == 1 ? $ : lane_id()))",
            lane,
            expressions.below(32, scope),
            name,
            type,
            expressions.of(moved, scope, 1),
            lane,
            lane);
      }
      case 5 ->
          Code.of(
              "if $ == $ {\n$\n} else {\n$\n}", subgroup, dice.below(2), inner.get(), inner.get());
      case 6 ->
          Code.of(
              "if subgroup_$($) {\n$\n}",
              dice.pick("any", "all"),
              expressions.condition(scope),
              inner.get());
      case 7 -> Code.of("for _ in range($ + 1) {\n$\n}", subgroup, inner.get());
      default -> Code.of("$\n$\n$", inner.get(), generator.control.earlyReturn(scope), inner.get());
    };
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
