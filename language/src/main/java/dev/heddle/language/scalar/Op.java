package dev.heddle.language.scalar;

/** Every operator and scalar function. {@link Typing} has their rules. */
public enum Op {
  ADD("+", 2, Rule.ARITHMETIC),
  SUB("-", 2, Rule.ARITHMETIC),
  MUL("*", 2, Rule.ARITHMETIC),
  DIV("/", 2, Rule.FLOAT),
  FLOOR_DIV("//", 2, Rule.ARITHMETIC),
  MOD("%", 2, Rule.ARITHMETIC),
  POWER("**", 2, Rule.POWER),
  AND("&", 2, Rule.BITWISE),
  OR("|", 2, Rule.BITWISE),
  XOR("^", 2, Rule.BITWISE),
  SHL("<<", 2, Rule.SHIFT),
  SHR(">>", 2, Rule.SHIFT),
  EQ("==", 2, Rule.COMPARISON),
  NE("!=", 2, Rule.COMPARISON),
  LT("<", 2, Rule.COMPARISON),
  LE("<=", 2, Rule.COMPARISON),
  GT(">", 2, Rule.COMPARISON),
  GE(">=", 2, Rule.COMPARISON),
  NEG("-", 1, Rule.ARITHMETIC),
  INVERT("~", 1, Rule.BITWISE),
  ABS("abs", "x", Rule.ARITHMETIC, "The magnitude."),
  SIGN("sign", "x", Rule.ARITHMETIC, "-1, 0 or 1, in the type of `x`."),
  MIN("min", "values...", Rule.ARITHMETIC, "The least of two or more operands; NaN if one is NaN."),
  MAX(
      "max",
      "values...",
      Rule.ARITHMETIC,
      "The greatest of two or more operands; NaN if one is NaN."),
  CLAMP("clamp", "x, lo, hi", Rule.ARITHMETIC, "`x`, but at least `lo` and at most `hi`."),
  WHERE("where", "c, a, b", Rule.SELECT, "`a` where `c` is true, else `b`. Both are evaluated."),
  FLOOR("floor", "x", Rule.ARITHMETIC, "Rounds down, and keeps the type."),
  CEIL("ceil", "x", Rule.ARITHMETIC, "Rounds up, and keeps the type."),
  TRUNC("trunc", "x", Rule.ARITHMETIC, "Rounds towards zero, and keeps the type."),
  ROUND("round", "x", Rule.ARITHMETIC, "Rounds half to even, and keeps the type."),
  SQRT("sqrt", "x", Rule.FLOAT, "The square root, correctly rounded."),
  FMA("fma", "x, y, z", Rule.FLOAT, "`x * y + z`, rounded once."),
  COPYSIGN("copysign", "x, y", Rule.FLOAT, "The magnitude of `x` with the sign of `y`."),
  ISNAN("isnan", "x", Rule.FLOAT_TEST, "Whether `x` is NaN."),
  ISINF("isinf", "x", Rule.FLOAT_TEST, "Whether `x` is infinite."),
  ISFINITE("isfinite", "x", Rule.FLOAT_TEST, "Whether `x` is neither infinite nor NaN."),
  POPCOUNT("popcount", "x", Rule.INTEGER, "How many bits of an integer are set."),
  CLZ("clz", "x", Rule.INTEGER, "How many zero bits lead an integer, in its own width."),
  RANDOM(
      "random",
      "seed, k",
      Rule.RANDOM,
      "Number `k` of the seed's stream, an `f64` in [0, 1), as Java's `SplittableRandom` gives it."),
  /** For derivatives: a product that is 0 if a factor is, even beside an infinity or a NaN. */
  STRONG_MUL("strong_mul", 2, Rule.FLOAT),
  /** For derivatives: the first operand's value, with the second one's derivative. */
  WITH_SLOPE("with_slope", 2, Rule.FLOAT),
  CONVERT("convert", 1, Rule.CAST),
  BITCAST("bitcast", 1, Rule.CAST),
  EXP("exp", "x", Rule.MATH, "e to the power `x`."),
  EXP2("exp2", "x", Rule.MATH, "2 to the power `x`."),
  EXPM1("expm1", "x", Rule.MATH, "`exp(x) - 1`, accurate near 0."),
  LOG("log", "x", Rule.MATH, "The natural logarithm."),
  LOG2("log2", "x", Rule.MATH, "The logarithm to base 2."),
  LOG10("log10", "x", Rule.MATH, "The logarithm to base 10."),
  LOG1P("log1p", "x", Rule.MATH, "`log(1 + x)`, accurate near 0."),
  POW("pow", "x, y", Rule.MATH, "`x` to the power `y`, as floats."),
  SIN("sin", "x", Rule.MATH, "The sine of `x` radians."),
  COS("cos", "x", Rule.MATH, "The cosine of `x` radians."),
  TAN("tan", "x", Rule.MATH, "The tangent of `x` radians."),
  ASIN("asin", "x", Rule.MATH, "The inverse sine, in radians."),
  ACOS("acos", "x", Rule.MATH, "The inverse cosine, in radians."),
  ATAN("atan", "x", Rule.MATH, "The inverse tangent, in radians."),
  ATAN2("atan2", "y, x", Rule.MATH, "The angle of the point (x, y), from `-pi` to `pi`."),
  SINH("sinh", "x", Rule.MATH, "The hyperbolic sine."),
  COSH("cosh", "x", Rule.MATH, "The hyperbolic cosine."),
  TANH("tanh", "x", Rule.MATH, "The hyperbolic tangent."),
  CBRT("cbrt", "x", Rule.MATH, "The cube root."),
  HYPOT("hypot", "x, y", Rule.MATH, "`sqrt(x * x + y * y)`, without overflow on the way."),
  ERF("erf", "x", Rule.MATH, "The error function."),
  ERFC("erfc", "x", Rule.MATH, "`1 - erf(x)`, accurate for large `x`.");

  /** The families of type rules. */
  enum Rule {
    ARITHMETIC,
    FLOAT,
    FLOAT_TEST,
    MATH,
    POWER,
    BITWISE,
    INTEGER,
    SHIFT,
    COMPARISON,
    SELECT,
    RANDOM,
    CAST
  }

  private final String spelling;
  private final int arity;
  private final Rule rule;
  private final String signature;
  private final String doc;

  /** An operator, or an operation that has no function of its own. */
  Op(String spelling, int arity, Rule rule) {
    this(spelling, arity, rule, "", "");
  }

  /** A function. One that takes any number of operands is applied to two at a time. */
  Op(String spelling, String signature, Rule rule, String doc) {
    this(
        spelling,
        signature.endsWith("...") ? 2 : signature.split(",", -1).length,
        rule,
        signature,
        doc);
  }

  Op(String spelling, int arity, Rule rule, String signature, String doc) {
    this.spelling = spelling;
    this.arity = arity;
    this.rule = rule;
    this.signature = signature;
    this.doc = doc;
  }

  /** Whether a program calls it by name. Only then has it a signature and a doc. */
  public boolean isFunction() {
    return !signature.isEmpty();
  }

  public String signature() {
    return signature;
  }

  public String doc() {
    return doc;
  }

  /** As a program writes it. */
  public String spelling() {
    return spelling;
  }

  public int arity() {
    return arity;
  }

  Rule rule() {
    return rule;
  }

  public boolean isComparison() {
    return rule == Rule.COMPARISON;
  }

  /** Whether the prelude defines it in Heddle; {@link Operation} evaluates all the others. */
  public boolean isMathFunction() {
    return rule == Rule.MATH;
  }

  /** What a comparison gives for operands whose order has the sign of {@code order}. */
  public boolean holdsFor(int order) {
    return switch (this) {
      case EQ -> order == 0;
      case NE -> order != 0;
      case LT -> order < 0;
      case LE -> order <= 0;
      case GT -> order > 0;
      default -> order >= 0;
    };
  }
}
