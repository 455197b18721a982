package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;

/** Scalar expressions of a requested type. None has an effect, and none can fail. */
final class Expressions {
  private final Generator generator;
  private int nesting;

  Expressions(Generator generator) {
    this.generator = generator;
  }

  Code of(ScalarType type, Scope scope) {
    return of(type, scope, generator.dice.between(1, 2));
  }

  Code of(ScalarType type, Scope scope, int depth) {
    Code one = Code.of("$(1)", type);
    Code zero = Code.of("$(0)", type);
    // Indices hold expressions, which hold indices; this ends the descent.
    if (nesting > 5) {
      return Code.of("$($)", type, scope.seesWorkItem() ? "id" : "2");
    }
    nesting++;
    Code code = depth <= 0 ? leaf(type, scope) : compound(type, scope, depth - 1);
    nesting--;
    return scope.seesWorkItem() ? code.or(one, zero, Code.of("$(id)", type)) : code.or(one, zero);
  }

  /** An {@code i64} from 0 up to, but not including, the bound. */
  Code below(int bound, Scope scope) {
    Code value = of(generator.integerType(), scope, generator.dice.oneIn(4) ? 1 : 0);
    return Code.of("(i64($) % $)", value, bound).or(Code.of("0"));
  }

  Code condition(Scope scope) {
    Dice dice = generator.dice;
    if (scope.seesWorkItem() && dice.oneIn(4)) {
      return dice.oneIn(2)
          ? Code.of("(id % $ $ 1)", dice.between(2, 9), dice.pick("==", "!=", ">"))
          : Code.of(
              "(id $ $)", dice.pick("<", ">=", "==", "!="), dice.below(generator.range.size()));
    }
    return of(ScalarType.BOOL, scope, dice.oneIn(4) ? 2 : 1);
  }

  private Code compound(ScalarType type, Scope scope, int depth) {
    Dice dice = generator.dice;
    int choice = dice.below(14);
    if (choice == 0) {
      Code yes = of(type, scope, depth);
      Code no = of(type, scope, depth);
      return Code.of(dice.pick("($ ? $ : $)", "where($, $, $)"), condition(scope), yes, no)
          .or(yes, no);
    }
    if (choice <= 2) {
      return Code.of(
          "$($)",
          type,
          of(dice.oneIn(2) ? dice.pick(ScalarType.ALL) : generator.anyType(), scope, depth));
    }
    if (choice == 3 && generator.uses(Generator.Feature.ARRAYS) && scope.seesWorkItem()) {
      return generator.arrays.reduction(type, scope);
    }
    return generator.operations.of(type, wanted -> of(wanted, scope, depth));
  }

  private Code leaf(ScalarType type, Scope scope) {
    Dice dice = generator.dice;
    List<Variable> variables = scope.all(Variable.class);
    if (!variables.isEmpty() && dice.below(5) < 3) {
      // Of two tries, prefer one that needs no conversion.
      Variable variable = dice.pick(variables);
      boolean fits = variable instanceof Variable.Scalar scalar && scalar.type() == type;
      return read(fits ? variable : dice.pick(variables), type, scope);
    }
    int choice = dice.below(10);
    if (choice == 0) {
      return Code.of("$($)", type, type.literal(dice));
    }
    if (choice == 1 && scope.inKernel()) {
      return converted(geometry(scope), ScalarType.I64, type);
    }
    return generator.memory.load(type, scope);
  }

  private Code geometry(Scope scope) {
    Dice dice = generator.dice;
    Range range = generator.range;
    List<String> queries = new ArrayList<>(List.of("range_size"));
    if (range.grouped()) {
      queries.addAll(List.of("group_id", "group_id", "num_groups", "group_size"));
      if (scope.seesWorkItem()) {
        queries.addAll(List.of("local_id", "local_id"));
      }
    }
    return scope.seesWorkItem() && dice.oneIn(2)
        ? Code.of(dice.pick(range.axes()).index())
        : Code.of("$($)", dice.pick(queries), dice.below(range.axes().size()));
  }

  private Code read(Variable variable, ScalarType type, Scope scope) {
    return switch (variable) {
      case Variable.Scalar scalar -> converted(Code.of(scalar.name()), scalar.type(), type);
      case Variable.Uniform uniform -> converted(Code.of(uniform.name()), uniform.type(), type);
      case Variable.Complex complex -> generator.complex.read(complex, type);
      case Variable.Mixed mixed -> generator.polymorphism.read(mixed, type, scope);
      case Variable.Array array ->
          converted(
              Code.of("$[$]", array.name(), generator.arrays.index(scope)), array.type(), type);
      case Variable.View view ->
          converted(
              Code.of("$[$ % len($)]", view.name(), below(100, scope), view.name()),
              view.type(),
              type);
      case Variable.Pair pair ->
          generator.dice.oneIn(2)
              ? converted(pair.firstPart(), pair.first(), type)
              : converted(pair.secondPart(), pair.second(), type);
    };
  }

  private static Code converted(Code value, ScalarType from, ScalarType to) {
    return from == to ? value : Code.of("$($)", to, value);
  }
}
