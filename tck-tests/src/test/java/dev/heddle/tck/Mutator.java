package dev.heddle.tck;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Changes a token or two of a program, mostly for their like, so that the mutant still parses. */
final class Mutator {
  private static final Pattern TOKEN =
      Pattern.compile("f?\"[^\"\n]*\"|[\\p{L}_][\\p{L}\\d_]*|\\d[\\w.]*|[-+*/%<>=!&|^]+|\\s+|.");

  private static final List<List<String>> FAMILIES =
      List.of(
          words("+ - * / // % ** & | ^ << >> == != < <= > >= and or"),
          words("+= -= *= /= //= %= &= |= ^="),
          words("read write rw inc"),
          words("break continue return"),
          words("bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64"),
          words("sum prod min max argmin argmax cumsum sort argsort any all len copy abs sqrt"));

  private static final List<String> GRAMMAR =
      words("fn kernel const if else while for in not import as");

  private static final List<String> NUMBERS =
      words("0 1 -1 2 7 33 257 0.5 -0.0 1e308 2147483648 9223372036854775807");

  private static final List<String> VALUES =
      words(
          "nan none true [] () \"\" [true] [[1]] u8 map (x=>x) (1,2) {a:1} u64(-1) f32(2) zeros(0)");

  private static final List<String> MARKS = words("@ : .T , ( ] { \" \\ =");

  private final List<String> original;

  Mutator(String program) {
    original = TOKEN.matcher(program).results().map(MatchResult::group).toList();
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }

  String mutant(SplittableRandom random) {
    List<String> tokens = new ArrayList<>(original);
    for (int changes = 1 + random.nextInt(4) / 3; changes > 0; changes--) {
      boolean isWild = random.nextInt(3) == 0 || original.stream().noneMatch(Mutator::isName);
      int place = place(isWild ? token -> !token.isBlank() : Mutator::hasLikes, random);
      String token = original.get(place);
      tokens.set(place, isWild ? anything(token, random) : like(token, random));
    }
    return String.join("", tokens);
  }

  private int place(Predicate<String> wanted, SplittableRandom random) {
    int[] places =
        IntStream.range(0, original.size()).filter(k -> wanted.test(original.get(k))).toArray();
    return places[random.nextInt(places.length)];
  }

  private String anything(String token, SplittableRandom random) {
    return switch (random.nextInt(4)) {
      case 0 -> "";
      case 1 -> token.repeat(2);
      case 2 -> pick(MARKS, random);
      default -> pick(original, random);
    };
  }

  private String like(String token, SplittableRandom random) {
    for (List<String> family : FAMILIES) {
      if (family.contains(token)) {
        return pick(family, random);
      }
    }
    if (random.nextInt(5) == 0) {
      return pick(VALUES, random);
    }
    return Character.isDigit(token.charAt(0)) && random.nextInt(4) > 0
        ? pick(NUMBERS, random)
        : original.get(place(Mutator::isName, random));
  }

  private static boolean hasLikes(String token) {
    return isName(token) || Character.isDigit(token.charAt(0)) || hasFamily(token);
  }

  private static boolean isName(String token) {
    return Character.isLetter(token.charAt(0)) && !GRAMMAR.contains(token) && !hasFamily(token);
  }

  private static boolean hasFamily(String token) {
    return FAMILIES.stream().anyMatch(family -> family.contains(token));
  }

  private static String pick(List<String> tokens, SplittableRandom random) {
    return tokens.get(random.nextInt(tokens.size()));
  }
}
