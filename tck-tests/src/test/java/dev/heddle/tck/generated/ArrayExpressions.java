package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Array expressions of a requested type and shape, for one statement: views, gathers, elementwise
 * operations, reductions along an axis and products. Where the shape is static, new arrays too.
 */
final class ArrayExpressions {
  private static final int MOST_AXES = 3;

  private final Generator generator;
  private final Dice dice;
  private final Scope scope;
  private final List<Code> declarations = new ArrayList<>();

  ArrayExpressions(Generator generator, Scope scope) {
    this.generator = generator;
    this.scope = scope;
    dice = generator.dice;
  }

  /** The statement, after the variables that hold its lengths and bounds. */
  Code declaringBounds(Code statement) {
    return declarations.reversed().stream()
        .reduce(statement, (rest, each) -> Code.of("$\n$", each, rest));
  }

  private String variable(int least, int most) {
    String name = generator.fresh("v");
    Code above = generator.expressions.below(most - least + 1, scope);
    declarations.add(Code.of("$ = $ + $", name, least, above));
    return name;
  }

  Length length(int least, int most) {
    return new Length(variable(least, most), least, most, false);
  }

  Length shortLength(boolean mayBeEmpty) {
    return dice.oneIn(3) ? staticLength() : length(mayBeEmpty ? 0 : 1, Length.SIDE / 2);
  }

  Length staticLength() {
    return Length.of(dice.between(2, Length.SIDE / 2));
  }

  Code of(ScalarType type, List<Length> shape, int depth) {
    if (depth == 0) {
      return dice.oneIn(3) ? gather(type, shape, 0) : view(type, shape);
    }
    boolean isStatic = shape.stream().allMatch(Length::isStatic);
    boolean mayAddAxis = shape.size() < MOST_AXES;
    return switch (Integer.valueOf(dice.below(isStatic ? 10 : 7))) {
      case 0 -> gather(type, shape, depth);
      case Integer k when k < 3 && mayAddAxis -> alongAxis(type, shape, depth - 1);
      case Integer k when k == 3 && mayAddAxis -> product(type, shape, depth - 1);
      case Integer k when k < 7 -> elementwise(type, shape, depth - 1);
      default -> fresh(type, shape, depth - 1);
    };
  }

  Code view(ScalarType type, List<Length> shape) {
    return cut(shape, sides -> generator.memory.array(type, sides));
  }

  /** A view of the array that {@code whole} makes for given sides. */
  Code cut(List<Length> shape, Function<List<Integer>, String> whole) {
    boolean transposed = shape.size() > 1 && dice.oneIn(3);
    List<Integer> sides = new ArrayList<>();
    List<Code> subscripts = new ArrayList<>();
    for (Length length : transposed ? shape.reversed() : shape) {
      sides.add(length.side());
      subscripts.add(slice(length));
    }
    if (shape.size() == 1 && sides.getFirst() <= 100 && dice.oneIn(2)) {
      int axis = dice.below(2);
      sides.add(axis, Length.SIDE);
      subscripts.add(axis, generator.expressions.below(Length.SIDE, scope));
    }
    return Code.of("$[$]$", whole.apply(sides), list(subscripts), transposed ? ".T[:]" : "");
  }

  Code slice(Length length) {
    if (length.isStatic()) {
      int count = length.most();
      return switch (dice.below(4)) {
        case 0 -> Code.of(":$", count);
        case 1 -> Code.of("1:$:2", 2 * count);
        case 2 -> Code.of("$:0:-1", count);
        default -> Code.of("-$:", count);
      };
    }
    String count = length.text();
    return switch (dice.below(6)) {
      case 0 -> Code.of(":$", count);
      case 1 -> Code.of("$ - $:", length.side(), count);
      case 2 -> {
        String start = variable(0, 3);
        yield Code.of("$ + $:$:-1", start, count, start);
      }
      case 3 -> {
        String step = dice.oneIn(2) ? "2" : variable(1, 2);
        yield Code.of("1:1 + $ * $:$", count, step, step);
      }
      default -> {
        String start = variable(0, 4);
        yield Code.of("$:$ + $", start, start, count);
      }
    };
  }

  /** The first axes come from an array of indices, and the others from the rows that it selects. */
  private Code gather(ScalarType type, List<Length> shape, int depth) {
    int split = dice.between(1, Math.min(2, shape.size()));
    List<Integer> sides = new ArrayList<>(List.of(Length.SIDE));
    List<Code> subscripts = new ArrayList<>(List.of(Code.of(dice.pick(":", ":", "::-1"))));
    for (Length length : shape.subList(split, shape.size())) {
      sides.add(length.side());
      subscripts.add(slice(length));
    }
    return Code.of(
        "$[$][$]",
        generator.memory.array(type, sides),
        list(subscripts),
        indices(shape.subList(0, split), depth));
  }

  /** Integers below {@link Length#SIDE}, but in the few programs whose indices are too large. */
  Code indices(List<Length> shape, int depth) {
    if (depth == 0 || dice.oneIn(3)) {
      return cut(shape, generator.memory::indices);
    }
    return dice.oneIn(2)
        ? Code.of("$[$]", generator.memory.indices(List.of(Length.SIDE)), indices(shape, depth - 1))
        : Code.of("($ & $)", of(generator.integerType(), shape, depth - 1), Length.SIDE - 1);
  }

  private Code elementwise(ScalarType type, List<Length> shape, int depth) {
    Code left = of(type, shape, depth);
    Code whole =
        switch (dice.below(7)) {
          case 0 -> Code.of("$($)", dice.pick("abs", "-", type.isFloat() ? "sqrt" : "~"), left);
          case 1 -> Code.of("$($, $)", dice.pick("min", "max"), left, beside(type, shape, depth));
          case 2 -> Code.of("where($ > 2, $, 1)", left, beside(type, shape, depth));
          case 3 -> Code.of("($ + $($))", left, type, beside(generator.numberType(), shape, depth));
          case 4 ->
              type.isFloat()
                  ? Code.of("($ ** 2)", left)
                  : Code.of("($ $ ($ | 1))", left, dice.pick("//", "%"), beside(type, shape, 0));
          default -> Code.of("($ $ $)", left, operator(type), beside(type, shape, depth));
        };
    return whole.or(left);
  }

  String operator(ScalarType type) {
    return dice.pick("+", "-", "*", type.isFloat() ? "/" : "^");
  }

  /** A scalar or an array that broadcasts to the shape. */
  Code beside(ScalarType type, List<Length> shape, int depth) {
    if (dice.oneIn(6)) {
      return generator.expressions.of(type, scope, 0);
    }
    List<Length> own = new ArrayList<>();
    for (Length length : shape.subList(dice.oneIn(3) ? shape.size() - 1 : 0, shape.size())) {
      Length chosen = dice.oneIn(6) ? Length.of(1) : length;
      own.add(dice.oneIn(4) ? chosen.atRunTime() : chosen);
    }
    return of(type, own, depth);
  }

  private Code alongAxis(ScalarType type, List<Length> shape, int depth) {
    String reducer = reducer();
    int axis = dice.below(shape.size() + 1);
    List<Length> full = new ArrayList<>(shape);
    full.add(axis, shortLength(allowsEmpty(reducer)));
    return Code.of(
        "$($($, axis=$))",
        type,
        reducer,
        reduced(reducer, type, full, depth),
        dice.oneIn(4) ? axis - full.size() : axis);
  }

  String reducer() {
    return dice.oneIn(3)
        ? "sum"
        : dice.pick("prod", "mean", "min", "max", "argmin", "argmax", "any", "all");
  }

  static boolean allowsEmpty(String reducer) {
    return List.of("sum", "prod", "any", "all").contains(reducer);
  }

  /** An argument for the reducer. */
  Code reduced(String reducer, ScalarType type, List<Length> shape, int depth) {
    Code array = of(type, shape, depth);
    return reducer.equals("any") || reducer.equals("all") ? Code.of("$ > 2", array) : array;
  }

  private Code product(ScalarType type, List<Length> shape, int depth) {
    Length inner = shortLength(true);
    int rows = shape.size() == 2 ? 1 : dice.below(2);
    List<Length> left = new ArrayList<>(shape.subList(0, rows));
    left.add(inner);
    List<Length> right = new ArrayList<>(shape.subList(rows, shape.size()));
    right.addFirst(dice.oneIn(3) ? inner.atRunTime() : inner);
    return Code.of(
        dice.pick("$($ @ $)", "$(dot($, $))"), type, of(type, left, depth), of(type, right, 0));
  }

  /** What only a private array can do. */
  private Code fresh(ScalarType type, List<Length> shape, int depth) {
    if (dice.oneIn(4)) {
      return Code.of("copy($).T", of(type, shape.reversed(), depth));
    }
    Code source = of(type, shape, depth);
    Code whole =
        switch (dice.below(shape.size() == 1 ? 7 : 4)) {
          case 0 -> Code.of("$(cumsum($, axis=$))", type, source, dice.below(shape.size()));
          case 1 -> Code.of("map(x => x $ x, $)", operator(type), source);
          case 2 ->
              Code.of("concat($, $)[1:$]", source, view(type, shape), shape.getFirst().most() + 1);
          case 3 ->
              Code.of(
                  "reshape(reshape(copy($), -1)[::-1], ($,))",
                  source,
                  list(shape.stream().map(length -> Code.of(length.text())).toList()));
          case 4 -> Code.of("sort($)", source);
          case 5 -> Code.of("scan((x, y) => max(x, y), $)", source);
          default -> Code.of("copy($)[argsort($)]", source, view(generator.numberType(), shape));
        };
    return whole.or(source);
  }

  private static Code list(List<Code> items) {
    return Code.commaSeparated(items.size(), items.iterator()::next);
  }
}
