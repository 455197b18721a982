package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;

/** Blocks, plain statements, and the stores that carry a kernel's variables to the output. */
final class Statements {
  private static final int TYPED_OUTPUTS = 2;

  private final Generator generator;
  private int budget;
  private String digestPlace = "";

  Statements(Generator generator) {
    this.generator = generator;
  }

  Code kernelBody(int size) {
    Dice dice = generator.dice;
    budget = size;
    digestPlace = generator.memory.output(ScalarType.I64);
    Scope scope = new Scope();
    List<Code> body = new ArrayList<>(List.of(declaration(scope)));
    while (budget > 0) {
      body.add(statement(scope));
    }
    if (generator.hasArrayExpressions) {
      body.add(new ArrayStatements(generator, scope).statement());
    }
    if (dice.oneIn(8)) {
      body.add(dice.below(body.size() + 1), new Faults(generator).statement());
    }
    List<Variable.Scalar> stored =
        scope.all(Variable.Scalar.class).stream().limit(TYPED_OUTPUTS).toList();
    for (Variable variable : scope.declaredHere()) {
      body.add(
          switch (variable) {
            case Variable.Scalar scalar when stored.contains(scalar) ->
                Code.of("$ = $", generator.memory.output(storedType(scalar.type())), scalar.name());
            case Variable.Array array ->
                Code.of("$ = $", generator.memory.outputRow(array.type()), array.name());
            default -> digest(variable);
          });
    }
    body.add(storeDigest());
    return Code.of("id = $\ndigest = 0\n$", generator.range.position(), new Code.Block(body));
  }

  /** Mostly the value's own type; else one to which a store converts it. */
  private ScalarType storedType(ScalarType type) {
    if (type == ScalarType.BOOL || !generator.dice.oneIn(6)) {
      return type;
    }
    return type.isFloat() ? generator.floatType() : generator.dice.pick(ScalarType.NUMBERS);
  }

  Code storeDigest() {
    return Code.of("$ = digest", digestPlace);
  }

  Code block(Scope scope) {
    List<Code> block = new ArrayList<>(List.of(statement(scope)));
    while (budget > 0 && block.size() < 4 && !generator.dice.oneIn(3)) {
      block.add(statement(scope));
    }
    if (scope.inKernel()) {
      scope.declaredHere().forEach(variable -> block.add(digest(variable)));
    }
    return new Code.Block(block);
  }

  private static Code digest(Variable variable) {
    Code bits =
        switch (variable) {
          case Variable.Pair pair ->
              Code.of("bits($) * 7 + bits($)", pair.firstPart(), pair.secondPart());
          case Variable.Array array ->
              Code.of("bits($[0]) * 7 + bits(sum($))", array.name(), array.name());
          case Variable.Complex z ->
              Code.of("bits(real($)) * 7 + bits(imag($))", z.name(), z.name());
          case Variable.View view -> Code.of("bits($[0]) * 7 + len($)", view.name(), view.name());
          default -> Code.of("bits($)", variable.name());
        };
    return Code.of("digest = digest * 31 + $", bits);
  }

  private Code statement(Scope scope) {
    Dice dice = generator.dice;
    boolean mayNest = --budget > 0 && scope.depth() < 3;
    if (scope.allowsJump() && dice.oneIn(4)) {
      return generator.control.jump(scope);
    }
    if (generator.hasArrayExpressions && scope.inKernel() && dice.below(5) < (mayNest ? 2 : 4)) {
      return new ArrayStatements(generator, scope).statement();
    }
    if (!generator.features().isEmpty() && dice.below(5) < 3) {
      return featured(dice.pick(generator.features()), scope, mayNest);
    }
    return switch (dice.below(12)) {
      case 0, 1, 2, 3 -> mayNest ? generator.control.branch(scope) : assignment(scope);
      case 4 -> generator.control.earlyReturn(scope);
      case 5, 6 -> scope.inKernel() ? cellUpdate(scope) : assignment(scope);
      case 7, 8 -> declaration(scope);
      default -> assignment(scope);
    };
  }

  private Code featured(Generator.Feature feature, Scope scope, boolean mayNest) {
    return switch (feature) {
      case LOOPS -> mayNest ? generator.control.loop(scope) : assignment(scope);
      case POLYMORPHISM -> generator.polymorphism.statement(scope);
      case PAIRS -> pair(scope);
      case HELPERS -> scope.inKernel() ? generator.helpers.call(scope) : assignment(scope);
      case ARRAYS -> scope.inKernel() ? generator.arrays.statement(scope) : assignment(scope);
      case ACCUMULATORS ->
          scope.inKernel() ? generator.cooperation.accumulation(scope) : assignment(scope);
      case GROUPS ->
          scope.allowsBarrier() ? generator.cooperation.groupOperation(scope) : assignment(scope);
      case PRINTING -> printing(scope);
      case COMPLEX -> generator.complex.statement(scope);
      case TABLES -> scope.inKernel() ? generator.tables.statement(scope) : assignment(scope);
    };
  }

  Code declare(ScalarType type, Code value, Scope scope) {
    String name = generator.fresh("v");
    scope.declare(new Variable.Scalar(name, type));
    return Code.of("$ = $", name, value);
  }

  private Code declaration(Scope scope) {
    ScalarType type = generator.anyType();
    return declare(type, value(type, scope), scope);
  }

  /** A uniform value assigned under a divergent condition must make its variable differ. */
  private Code value(ScalarType type, Scope scope) {
    return generator.expressions.of(type, generator.dice.oneIn(5) ? scope.uniformPart() : scope);
  }

  Code assignment(Scope scope) {
    List<Variable.Scalar> known = scope.all(Variable.Scalar.class);
    if (known.isEmpty()) {
      return declaration(scope);
    }
    Variable.Scalar variable = generator.dice.pick(known);
    return update(variable.name(), variable.type(), scope);
  }

  /** Most updates use the old value, so that earlier statements still count. */
  private Code update(String place, ScalarType type, Scope scope) {
    Dice dice = generator.dice;
    Code value = value(type, scope);
    if (type.isInteger() && dice.oneIn(8)) {
      return Code.of("$ $= ($ & 6) + 1", place, dice.pick("//", "%", "**", "<<", ">>"), value);
    }
    String operator =
        type == ScalarType.BOOL
            ? dice.pick("", "^", "^", "&", "|")
            : type.isFloat()
                ? dice.pick("", "+", "+", "-", "*", "/")
                : dice.pick("", "+", "+", "-", "*", "^", "^", "&", "|");
    return Code.of("$ $= $", place, operator, value);
  }

  private Code cellUpdate(Scope scope) {
    List<Memory.Cell> cells = generator.memory.readableCells();
    Memory.Cell written = generator.dice.pick(cells);
    Memory.Cell read = generator.dice.pick(cells);
    return new Code.Block(
        List.of(
            update(written.place(), written.type(), scope),
            declare(read.type(), Code.of(read.place()), scope)));
  }

  private Code pair(Scope scope) {
    Dice dice = generator.dice;
    List<Variable.Pair> known = scope.all(Variable.Pair.class);
    boolean isNew = known.isEmpty() || dice.oneIn(4);
    Variable.Pair pair =
        isNew
            ? new Variable.Pair(
                generator.fresh("v"), generator.anyType(), generator.anyType(), dice.oneIn(2))
            : dice.pick(known);
    if (!isNew && !pair.isRecord() && dice.oneIn(4)) {
      Variable.Scalar first = new Variable.Scalar(generator.fresh("v"), pair.first());
      Variable.Scalar second = new Variable.Scalar(generator.fresh("v"), pair.second());
      scope.declare(first);
      scope.declare(second);
      return Code.of("$, $ = $", first.name(), second.name(), pair.name());
    }
    Code first =
        isNew
            ? generator.expressions.of(pair.first(), scope, 1)
            : Code.of("$($)", pair.first(), pair.secondPart());
    Code second = generator.expressions.of(pair.second(), scope, 1);
    if (isNew) {
      scope.declare(pair);
    }
    return Code.of(
        pair.isRecord() ? "$ = {first: $, second: $}" : "$ = ($, $)", pair.name(), first, second);
  }

  private Code printing(Scope scope) {
    Dice dice = generator.dice;
    List<Variable> known =
        scope.all(Variable.class).stream()
            .filter(each -> !(each instanceof Variable.View))
            .toList();
    String name = known.isEmpty() ? "none" : dice.pick(known).name();
    Expressions expressions = generator.expressions;
    return switch (dice.below(5)) {
      case 0 ->
          Code.of(
              "assert(bits($) | 1 != 0, \"never\")", expressions.of(generator.anyType(), scope, 1));
      case 1 ->
          Code.of(
              "print(f\"{$} and {$:$}\")",
              name,
              expressions.of(generator.floatType(), scope, 0),
              dice.pick(".3f", ".2e"));
      case 2 -> Code.of("if $ { print($) }", expressions.condition(scope), name);
      default ->
          Code.of(
              "print(\"$\", $, $)",
              generator.fresh("line"),
              name,
              expressions.of(generator.anyType(), scope, 1));
    };
  }
}
