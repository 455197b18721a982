package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** One statement that reduces, stores or loops over {@link ArrayExpressions}. */
final class ArrayStatements {
  /** With more work-items, long reductions and large outputs would take the interpreter seconds. */
  private static final int FEW_WORK_ITEMS = 150;

  private final Generator generator;
  private final Dice dice;
  private final Scope scope;
  private final ArrayExpressions arrays;
  private final ScalarType type;

  ArrayStatements(Generator generator, Scope scope) {
    this.generator = generator;
    this.scope = scope;
    dice = generator.dice;
    arrays = new ArrayExpressions(generator, scope);
    type = generator.numberType();
  }

  Code statement() {
    return arrays.declaringBounds(
        switch (dice.below(12)) {
          case 0, 1, 2 -> reduction();
          case 3 -> longReduction();
          case 4, 5, 6 -> store();
          case 7 -> scatter();
          case 8 -> accumulation();
          case 9 -> privateArray();
          case 10 -> loopOverRows();
          default -> loopOverIndices();
        });
  }

  private int depth() {
    return dice.oneIn(4) ? 2 : 1;
  }

  private boolean hasFewWorkItems() {
    return generator.range.size() <= FEW_WORK_ITEMS;
  }

  private List<Length> shape(Supplier<Length> length) {
    List<Length> shape = new ArrayList<>(List.of(length.get()));
    if (hasFewWorkItems() && dice.oneIn(2)) {
      shape.add(length.get());
    }
    return shape;
  }

  private Code declare(Code value) {
    return generator.statements.declare(type, Code.of("$($)", type, value), scope);
  }

  private Code reduction() {
    String reducer = arrays.reducer();
    List<Length> shape = shape(() -> arrays.shortLength(ArrayExpressions.allowsEmpty(reducer)));
    return declare(Code.of("$($)", reducer, arrays.reduced(reducer, type, shape, depth())));
  }

  /** A float sum changes its order at 32 elements, and again at 1,024. */
  private Code longReduction() {
    List<Length> shape =
        List.of(
            hasFewWorkItems() && dice.oneIn(3) ? arrays.length(1000, 1060) : arrays.length(25, 40));
    Code array = arrays.of(type, shape, 0);
    return declare(
        dice.oneIn(3)
            ? Code.of("dot($, $)", array, arrays.of(type, shape, 0))
            : Code.of("$($)", dice.pick("sum", "sum", "mean", "prod", "argmax"), array));
  }

  private String assignment() {
    return dice.oneIn(2) ? "=" : arrays.operator(type) + "=";
  }

  private Code store() {
    List<Length> shape = shape(() -> arrays.shortLength(true));
    String name = generator.fresh("v");
    List<Integer> sides = new ArrayList<>();
    Code target =
        arrays.cut(
            shape,
            needed -> {
              sides.addAll(needed);
              return name;
            });
    Code own = Code.of("$ = $", name, generator.memory.own(type, sides));
    Code value = dice.oneIn(4) ? arrays.beside(type, shape, 0) : arrays.of(type, shape, depth());
    Code store = Code.of("$\n$ $ $", own, target, assignment(), value);
    // Sides that overlap need a static shape.
    String overlap = sides.size() == 1 ? "$\n$[1:4] += $[:3]" : "$\n$[1:4, :3] += $[:3, :3].T";
    return dice.oneIn(4) ? Code.of(overlap, store, name, name).or(store) : store;
  }

  private Code scatter() {
    List<Length> shape = shape(arrays::staticLength);
    return Code.of(
        "$[$] $ $",
        generator.memory.own(type, List.of(Length.SIDE)),
        arrays.indices(shape, 1),
        assignment(),
        arrays.beside(type, shape, 1));
  }

  /** Of integers, whose sum does not depend on the order of the work-items. */
  private Code accumulation() {
    ScalarType whole = generator.integerType();
    List<Length> shape = shape(() -> arrays.shortLength(true));
    Code target =
        arrays.cut(
            shape, sides -> generator.parameter("inc", "", generator.memory.result(whole, sides)));
    return Code.of("$ $ $", target, dice.pick("+=", "-="), arrays.of(whole, shape, 1));
  }

  /** Replaced in a loop, and then changed in place. */
  private Code privateArray() {
    List<Length> shape = shape(arrays::staticLength);
    String name = generator.fresh("v");
    Code first = Code.of("$ = copy($)", name, arrays.of(type, shape, 1));
    Code step =
        Code.of("$ = $ $ $", name, name, arrays.operator(type), arrays.beside(type, shape, 1));
    Code loop =
        Code.of(
            "for $ in range($) {\n$\n}",
            generator.fresh("v"),
            generator.expressions.below(4, scope),
            step);
    Code change =
        Code.of(
            "$[$] $ $",
            name,
            generator.expressions.below(shape.getFirst().most(), scope),
            assignment(),
            generator.expressions.of(type, scope, 0));
    return Code.of(
        "$\n$\n$",
        first,
        new Code.Block(List.of(loop.or(step), change)),
        declare(Code.of("sum($ * $)", name, arrays.view(type, shape))));
  }

  private Code loopOverRows() {
    Length width = arrays.shortLength(true);
    Code first = arrays.view(type, List.of(arrays.shortLength(true), width));
    Code rows =
        dice.oneIn(2)
            ? first
            : Code.of(
                    "($ ? $ : $)",
                    generator.expressions.condition(scope),
                    first,
                    arrays.view(type, List.of(arrays.shortLength(true), width)))
                .or(first);
    String row = generator.fresh("v");
    return Code.of(
        "for $ in $ {\ndigest = digest * 31 + bits(dot($, $))\n}",
        row,
        rows,
        row,
        arrays.of(type, List.of(width), dice.below(2)));
  }

  /** As a sparse row is read. The loop also carries a variable that may not be read after it. */
  private Code loopOverIndices() {
    Code indices = arrays.indices(List.of(arrays.length(0, Length.SIDE / 2)), 0);
    String index = generator.fresh("v");
    String total = generator.fresh("v");
    String previous = generator.fresh("v");
    String line = generator.memory.array(type, List.of(Length.SIDE));
    Code step =
        new Code.Block(
            List.of(
                Code.of("$ += $[$] $ $", total, line, index, arrays.operator(type), previous),
                Code.of("$ = $", previous, generator.expressions.of(type, scope, 0))));
    scope.declare(new Variable.Scalar(total, type));
    if (dice.oneIn(3)) {
      scope.declare(new Variable.Scalar(previous, type));
    }
    return Code.of(
        "$ = $(0)\n$ = $(1)\nfor $ in $ {\n$\n}",
        total,
        type,
        previous,
        type,
        index,
        indices,
        step);
  }
}
