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
  private static final List<String> UNARY =
      List.of(
          "sin($)",
          "cos($)",
          "tanh($)",
          "atan($)",
          "erf($)",
          "(-$)",
          "($ * 0.75)",
          "abs($ + 0.13)",
          "exp(sin($))",
          "log(2 + cos($))",
          "sqrt(1 + $ ** 2)",
          "clamp($, -0.41, 0.83)",
          "log1p(tanh($) ** 2)",
          "(($ + 0.21) % 0.77)",
          "asin(sin($) / 2)");
  private static final List<String> BINARY =
      List.of(
          "($ + $)",
          "($ - $)",
          "($ * tanh($))",
          "(sin($) * $)",
          "($ / (2 + sin($)))",
          "min($, $)",
          "max($, $)",
          "hypot($, 1.5 + sin($))",
          "atan2($, 2 + cos($))",
          "fma($, 0.5, $)",
          "((2 + sin($)) ** cos($))");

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
          Code.of(dice.pick("(sum($) / 4)", "prod(cos($))"), vector(depth - 1, dice.below(3)))
              .or(first);
      case 3, 4, 5, 6 -> Code.of(dice.pick(UNARY), first).or(first);
      default -> Code.of(dice.pick(BINARY), first, second).or(first, second);
    };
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
      case 1, 2 -> Code.of(dice.pick(UNARY), first).or(first);
      default -> Code.of(dice.pick(BINARY), first, second).or(first);
    };
  }
}
