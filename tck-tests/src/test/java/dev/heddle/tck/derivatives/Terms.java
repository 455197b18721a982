package dev.heddle.tck.derivatives;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Expressions over the variables that every generated body has: the floats {@code s} and {@code t},
 * the integer {@code k}, {@code w} of either type, the arrays {@code a} and {@code b}, and {@code
 * c}, which is one of those or a view. They are smooth almost everywhere, and grow slowly.
 */
final class Terms {
  /** Bounded, and far quicker to compile than a math function. */
  static final String HELPERS =
      """
      fn bend(x) { return 2 * x / (1 + x * x) }
      fn bell(x) { return 1 / (1 + x * x) }
      """;

  private static final List<String> UNARY =
      List.of(
          "bend($)",
          "bell($)",
          "(-$)",
          "($ * 0.75)",
          "abs($ + 0.13)",
          "sqrt(1 + $ ** 2)",
          "clamp($, -0.41, 0.83)");
  private static final List<String> MATH =
      List.of(
          "sin($)",
          "cos($)",
          "tanh($)",
          "atan($)",
          "erf($)",
          "exp(bend($))",
          "log(2 + bend($))",
          "log1p(bell($))",
          "(($ + 0.21) % 0.77)",
          "asin(bend($) / 2)",
          "hypot($, 1.5)",
          "atan2(1.5, $)",
          "((1 + bell($)) ** bend(t))");
  private static final List<String> BINARY =
      List.of(
          "($ + $)",
          "($ - $)",
          "($ * bend($))",
          "(bell($) * $)",
          "($ / (2 + bend($)))",
          "min($, $)",
          "max($, $)",
          "fma($, 0.5, $)");

  private final Dice dice;
  private final int length;
  private final List<String> integers = new ArrayList<>(List.of("k"));
  private final List<Supplier<Code>> floats = new ArrayList<>();

  Terms(Dice dice, int length) {
    this.dice = dice;
    this.length = length;
  }

  int length() {
    return length;
  }

  /** Those in scope, none of which is negative. */
  List<String> integers() {
    return integers;
  }

  void addFloat(Supplier<Code> source) {
    floats.add(source);
  }

  String array() {
    return dice.pick("a", "b", "c");
  }

  Code index(int bound) {
    return dice.oneIn(3)
        ? Code.of("$", dice.below(bound))
        : Code.of("($ + $) % $", dice.pick(integers), dice.below(bound), bound).or(Code.of("0"));
  }

  Code element() {
    return Code.of("$[$]", array(), index(length));
  }

  Code condition() {
    return dice.oneIn(3)
        ? Code.of("$ % $ == $", dice.pick(integers), dice.between(2, 3), dice.below(2))
        : Code.of("$ $ 0.$17", scalar(1), dice.pick("<", ">"), dice.below(6));
  }

  Code scalar(int depth) {
    if (depth == 0 || dice.oneIn(6)) {
      return leaf().or(Code.of("s"));
    }
    Code first = scalar(depth - 1);
    Code second = scalar(depth - 1);
    return switch (dice.below(12)) {
      case 0 -> Code.of("($ ? $ : $)", condition(), first, second).or(first, second);
      case 1 -> Code.of("$($)", dice.pick("mean", "max", "min"), vector(depth - 1, 0)).or(first);
      case 2 ->
          Code.of(dice.pick("(sum($) / 4)", "prod(bell($))"), vector(depth - 1, dice.below(3)))
              .or(first);
      case 3, 4, 5, 6 -> Code.of(unary(), first).or(first);
      default -> Code.of(dice.pick(BINARY), first, second).or(first, second);
    };
  }

  private String unary() {
    return dice.pick(dice.oneIn(6) ? MATH : UNARY);
  }

  private Code leaf() {
    if (!floats.isEmpty() && dice.oneIn(2)) {
      return dice.pick(floats).get();
    }
    return dice.oneIn(3) ? element() : Code.of(dice.pick("s", "s", "t", "t", "(w * 0.5)", "0.3"));
  }

  /** A view with {@code fewer} elements than an array has. */
  Code view(int fewer) {
    int start = dice.between(0, fewer);
    String slice = fewer == 0 ? "" : "[%d:%d]".formatted(start, length - fewer + start);
    return Code.of("$$$", array(), slice, dice.oneIn(4) ? "[::-1]" : "");
  }

  Code vector(int depth, int fewer) {
    if (depth == 0 || dice.oneIn(4)) {
      return view(fewer);
    }
    Code first = vector(depth - 1, fewer);
    Code second = dice.oneIn(3) ? scalar(depth - 1) : vector(depth - 1, fewer);
    return switch (dice.below(6)) {
      case 0 -> Code.of("where($ > 0.217, $, $)", view(fewer), first, second).or(first);
      case 1, 2 -> Code.of(unary(), first).or(first);
      default -> Code.of(dice.pick(BINARY), first, second).or(first);
    };
  }
}
