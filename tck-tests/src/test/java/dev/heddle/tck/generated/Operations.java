package dev.heddle.tck.generated;

import java.util.List;
import java.util.function.Function;

/**
 * The operators and scalar functions, on operands that give a requested type. The program must
 * define {@code quotient}, {@code remainder} and {@code without_nan}.
 */
public final class Operations {
  /** The types that one program favours. */
  public interface Palette {
    ScalarType numberType();

    ScalarType integerType();

    ScalarType floatType();

    /** Whether to call math functions, which are slow to compile. */
    boolean transcendental();
  }

  private final Dice dice;
  private final Palette types;

  public Operations(Dice dice, Palette types) {
    this.dice = dice;
    this.types = types;
  }

  public Code of(ScalarType type, Function<ScalarType, Code> operand) {
    if (type == ScalarType.BOOL) {
      return logical(operand);
    }
    if (dice.below(5) < 2) {
      return arithmetic(type, operand);
    }
    return type.isFloat() ? floating(type, operand) : integral(type, operand);
  }

  private Code logical(Function<ScalarType, Code> operand) {
    ScalarType number = types.numberType();
    return switch (dice.below(10)) {
      case 0, 1 -> {
        Code left = operand.apply(ScalarType.BOOL);
        Code right = operand.apply(ScalarType.BOOL);
        yield Code.of(
                "($ $ $)",
                left,
                dice.pick("and", "or", "and", "or", "&", "|", "^", "==", "!="),
                right)
            .or(left, right);
      }
      case 2 -> Code.of(dice.pick("(not $)", "(~$)"), operand.apply(ScalarType.BOOL));
      case 3 ->
          Code.of(
              "$($)", dice.pick("isnan", "isinf", "isfinite"), operand.apply(types.floatType()));
      case 4 ->
          Code.of(
              "($ $ $ $ $)",
              operand.apply(number),
              comparison(),
              operand.apply(number),
              comparison(),
              operand.apply(number));
      case 5, 6 ->
          Code.of("($ $ $)", operand.apply(number), comparison(), types.numberType().literal(dice));
      case 7 ->
          Code.of(
              "($ $ $)",
              operand.apply(number),
              comparison(),
              operand.apply(dice.pick(ScalarType.NUMBERS)));
      default -> Code.of("($ $ $)", operand.apply(number), comparison(), operand.apply(number));
    };
  }

  private String comparison() {
    return dice.pick("<", "<=", ">", ">=", "<", ">", "==", "!=");
  }

  private Code arithmetic(ScalarType type, Function<ScalarType, Code> operand) {
    return switch (dice.below(10)) {
      case 0, 1 -> {
        Code value = operand.apply(type);
        yield Code.of("$($)", dice.pick("-", "-", "abs", "abs", "sign"), value).or(value);
      }
      case 2 ->
          Code.of(
              "$($, $, $)",
              dice.pick("clamp", "clamp", "min", "max"),
              operand.apply(type),
              operand.apply(type),
              operand.apply(type));
      default ->
          binary(
              dice.pick(
                  "($ + $)", "($ - $)", "($ * $)", "($ + $)", "($ * $)", "min($, $)", "max($, $)"),
              type,
              operand);
    };
  }

  private Code integral(ScalarType type, Function<ScalarType, Code> operand) {
    Code left = operand.apply(type);
    Code code =
        switch (dice.below(12)) {
          case 0, 1 -> binary(dice.pick("($ & $)", "($ | $)", "($ ^ $)"), type, operand);
          case 2, 3 ->
              Code.of("($ $ $)", left, dice.pick("<<", ">>"), operand.apply(types.integerType()));
          case 4 ->
              Code.of("($ $ $)", left, dice.pick("<<", ">>"), dice.between(-1, type.width + 1));
          case 5 -> Code.of("($ $ ($ | 1))", left, dice.pick("//", "%"), operand.apply(type));
          case 6 ->
              Code.of("$($, $)", dice.pick("quotient", "remainder"), left, operand.apply(type));
          case 7 -> {
            String divisor = type.literal(dice);
            yield Code.of(
                "($ $ $)", left, dice.pick("//", "%"), divisor.equals("0") ? "8" : divisor);
          }
          case 8 ->
              Code.of(
                  "(($) ** $)",
                  left,
                  dice.oneIn(2) ? dice.below(5) : Code.of("($ & 127)", operand.apply(type)));
          case 9 ->
              Code.of(
                  "$($($))",
                  type,
                  dice.pick("popcount", "clz"),
                  operand.apply(types.integerType()));
          case 10 -> Code.of("$($)", dice.pick("~", "~", "~", "floor", "round"), left);
          default -> bitcast(type, operand);
        };
    return code.or(left);
  }

  private Code floating(ScalarType type, Function<ScalarType, Code> operand) {
    if (types.transcendental() && dice.oneIn(2)) {
      return transcendental(type, operand);
    }
    Code left = operand.apply(type);
    Code code =
        switch (dice.below(12)) {
          case 0, 1 -> binary("($ / $)", type, operand);
          case 2 -> binary(dice.pick("($ // $)", "($ % $)"), type, operand);
          case 3, 4 -> Code.of("$($)", dice.pick("floor", "ceil", "trunc", "round"), left);
          case 5 -> Code.of(dice.pick("sqrt($)", "sqrt(abs($))"), left);
          case 6 ->
              Code.of(
                  "fma($, $, $)",
                  left,
                  operand.apply(type),
                  dice.oneIn(3) ? type.literal(dice) : operand.apply(type));
          case 7 -> Code.of("copysign($, without_nan($))", left, operand.apply(type));
          case 8 ->
              Code.of(
                  "(($) ** $)",
                  left,
                  dice.oneIn(2) ? dice.between(-3, 5) : operand.apply(types.integerType()));
          case 9 ->
              Code.of(
                  "$($ / $)",
                  type,
                  operand.apply(types.integerType()),
                  dice.oneIn(2) ? dice.between(-3, 300) : operand.apply(ScalarType.U8));
          case 10 ->
              dice.oneIn(2)
                  ? Code.of(
                      "$(random($, $))",
                      type,
                      operand.apply(ScalarType.I64),
                      operand.apply(ScalarType.U16))
                  : Code.of("($ * (1 / sqrt(2 * pi)))", left);
          default -> bitcast(type, operand);
        };
    return code.or(left);
  }

  private Code transcendental(ScalarType type, Function<ScalarType, Code> operand) {
    if (dice.oneIn(4)) {
      return Code.of(
          dice.pick("pow($, $)", "(($) ** $)", "atan2($, $)", "hypot($, $)"),
          operand.apply(type),
          operand.apply(type));
    }
    String function =
        dice.pick(
            "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh cbrt erf erfc"
                .split(" "));
    boolean fromInteger = type == ScalarType.F64 && dice.oneIn(5);
    return Code.of("$($)", function, operand.apply(fromInteger ? types.integerType() : type));
  }

  /** The bits inside a NaN may differ between backends, so none is ever the operand. */
  private Code bitcast(ScalarType type, Function<ScalarType, Code> operand) {
    ScalarType from =
        dice.pick(
            ScalarType.NUMBERS.stream()
                .filter(other -> other != type && other.width == type.width)
                .toList());
    return Code.of(
        from.isFloat() ? "bitcast(without_nan($), $)" : "bitcast($, $)", operand.apply(from), type);
  }

  /**
   * The operands have the result's type, or are promoted to it, or one is a literal that adapts.
   */
  private Code binary(String template, ScalarType type, Function<ScalarType, Code> operand) {
    ScalarType first = dice.oneIn(2) ? dice.pick(ScalarType.NUMBERS) : type;
    List<ScalarType> partners =
        ScalarType.NUMBERS.stream().filter(other -> first.promotesTo(other, type)).toList();
    if (!partners.isEmpty() && dice.oneIn(3)) {
      return Code.of(template, operand.apply(first), operand.apply(dice.pick(partners)));
    }
    Code typed = operand.apply(type);
    if (dice.oneIn(3)) {
      String literal = (type.isFloat() && dice.oneIn(4) ? ScalarType.I32 : type).literal(dice);
      return (dice.oneIn(2) ? Code.of(template, typed, literal) : Code.of(template, literal, typed))
          .or(typed);
    }
    Code other = operand.apply(type);
    return Code.of(template, typed, other).or(typed, other);
  }
}
