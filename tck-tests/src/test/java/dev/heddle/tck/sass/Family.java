package dev.heddle.tck.sass;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Kernel bodies that each differ from another in one operator. They read {@code a}, {@code b} and
 * {@code c}, which have {@code type}, and assign {@code y[i]}.
 */
public record Family(String type, List<String> bodies) {
  private static final int WORK_ITEMS = 400;

  /** A GPU computes in 32 bits, and emulates the rest; 16 bits have instructions only in PTX. */
  private static final List<String> TYPES =
      List.of("i32 i32 i32 i32 i16 i16 i16 i64 i8 u8 u16 u32 u64 f32 f64".split(" "));

  /** Each has a hole {@code X}, and {@code Y} for any other operand. {@code W} is a wider type. */
  private static final List<String> OPERATORS =
      List.of(
          "min(X, Y)",
          "max(Y, X)",
          "clamp(X, Y, Y)",
          "(X + Y)",
          "(Y - X)",
          "(X * Y)",
          "where(X < Y, Y, Y)",
          "where(a == Y, X, Y)",
          "(-X)",
          "abs(X)",
          "sign(X)",
          "W(X)");

  private static final List<String> ON_INTEGERS =
      List.of(
          "(X & Y)",
          "(X | Y)",
          "(X ^ Y)",
          "(X << 3)",
          "(X >> 3)",
          "(Y >> X)",
          "(X // 7)",
          "(X % (Y | 1))",
          "popcount(X)",
          "clz(X)");

  private static final List<String> ON_FLOATS =
      List.of("(X / Y)", "fma(X, Y, Y)", "sqrt(X)", "floor(X)", "round(X)", "copysign(Y, X)");

  /**
   * ptxas folds a unary operator into the instruction that reads it, and joins a chain of like
   * operators into one. So a family is a short chain around a hole, with each unary operator in it.
   */
  public static Family generate(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    String type = pick(random, TYPES);
    boolean isFloat = type.startsWith("f");
    boolean isNarrow = bits(type) < Integer.SIZE;
    List<String> operators =
        Stream.concat(OPERATORS.stream(), (isFloat ? ON_FLOATS : ON_INTEGERS).stream()).toList();

    // The first six are the ones that instructions with three inputs are made from.
    String inner = pick(random, random.nextBoolean() ? operators.subList(0, 6) : operators);
    String outer = random.nextBoolean() ? inner : pick(random, operators);
    String start = isNarrow && random.nextBoolean() ? "W(X)" : "X";
    String first = fill(inner, random, type).replace("X", start);
    String chain = fill(outer, random, type).replace("X", first);

    List<String> holes = new ArrayList<>(List.of("b", "(-b)", "abs(b)"));
    if (!isFloat) {
      holes.add("(~b)");
    }
    if (isNarrow) {
      holes.add("(-W(b))");
    }
    String otherChain = fill(pick(random, operators), random, type).replace("X", first);
    String wider = type.charAt(0) + (isNarrow ? "32" : "64");
    return new Family(
        type,
        Stream.concat(
                holes.stream().map(hole -> chain.replace("X", hole)),
                Stream.of(otherChain.replace("X", "(-b)")))
            .map(expression -> "y[i] = " + expression.replace("W", wider))
            .toList());
  }

  private static String fill(String operator, SplittableRandom random, String type) {
    String filled = operator;
    while (filled.contains("Y")) {
      filled = filled.replaceFirst("Y", pick(random, List.of("a", "a", "c", "c", type + "(5)")));
    }
    return filled;
  }

  /** Defines a kernel {@code PREFIX_N} for each body, and prints a line of its results. */
  public String program(String prefix) {
    SplittableRandom random = new SplittableRandom(0);
    List<String> edges = edges();
    StringBuilder program =
        new StringBuilder(
            Stream.generate(() -> pick(random, edges))
                .limit(WORK_ITEMS + 2)
                .collect(Collectors.joining(", ", "x = " + type + "([", "])\n")));
    for (int n = 0; n < bodies.size(); n++) {
      program.append(
          """
          kernel %1$s_%2$d[i](read x, write y) { a, b, c = x[i], x[i + 1], x[i + 2]; %3$s }
          y = zeros(%4$d, %5$s); %1$s_%2$d(x, y); print(y)
          """
              .formatted(
                  prefix, n, bodies.get(n), WORK_ITEMS, type.startsWith("f") ? "f64" : "i64"));
    }
    return program.toString();
  }

  private List<String> edges() {
    if (type.startsWith("f")) {
      return List.of("0.0", "-0.0", "1.0", "-2.5", "5.0", "1e-40", "inf", "-inf", "nan");
    }
    long least = -1L << (bits(type) - 1);
    return Stream.of(0L, 1L, -1L, 5L, -100L, 77L, least, least + 1, ~least)
        .map(String::valueOf)
        .toList();
  }

  private static int bits(String type) {
    return Integer.parseInt(type.substring(1));
  }

  private static String pick(SplittableRandom random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
