package dev.heddle.tck.derivatives;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Statements over the variables of {@link Terms}, which suit kernels and ordinary code alike. */
final class Body {
  private final Dice dice;
  private final Terms terms;
  private final List<Supplier<Code>> extras = new ArrayList<>();
  private int loops;
  private int counters;

  Body(Dice dice, Terms terms) {
    this.dice = dice;
    this.terms = terms;
  }

  /** A further kind of statement, for any depth. */
  void allow(Supplier<Code> statement) {
    extras.add(statement);
  }

  /** Gives all variables their first values, from two floats. */
  static Code start(String first, String second) {
    return Code.of(
        """
        s, t, k, w = $, $, 0, 1
        a, b = [s, t, s * t, 0.4], [t, 0.7, s - t, bend(s)]
        c = a\
        """,
        first,
        second);
  }

  /** A float that depends on all variables. */
  Code total() {
    return Code.of("s + 0.7 * t + w * 0.3 + sum(bend(a + 0.3 * b[::-1])) + c[1]")
        .or(Code.of("s"), Code.of("t"), Code.of("sum(a)"), Code.of("sum(b)"));
  }

  Code block(int most, int depth) {
    return new Code.Block(
        Stream.generate(() -> statement(depth)).limit(dice.between(1, most)).toList());
  }

  private Code statement(int depth) {
    if (!extras.isEmpty() && dice.oneIn(4)) {
      return dice.pick(extras).get();
    }
    if (depth > 0 && dice.below(5) < 2) {
      return dice.oneIn(2) || loops == 2 ? branch(depth - 1) : loop(depth - 1);
    }
    if (loops > 0 && dice.oneIn(6)) {
      return Code.of("if $ { $ }", terms.condition(), dice.pick("break", "continue"));
    }
    return assignment();
  }

  private Code assignment() {
    int fewer = dice.below(3);
    return switch (dice.below(14)) {
      case 0, 1, 2 -> update(Code.of(dice.pick("s", "t")), terms.scalar(2));
      case 3, 4, 5 -> update(terms.element(), terms.scalar(2));
      case 6, 7 -> update(Code.of("$[:]", terms.view(fewer)), terms.vector(2, fewer));
      case 8 -> Code.of("w = $", dice.oneIn(2) ? Code.of("k") : terms.scalar(1));
      case 9 -> Code.of("c = $", terms.view(0));
      case 10 -> Code.of("c = $ ? a : b", terms.condition());
      case 11 -> Code.of(dice.pick("a, b = b, a", "s, t = t, s"));
      case 12 -> Code.of("k = $", terms.index(5));
      default -> Code.of("k = argmax($ + 0.01 * arange($))", terms.vector(1, 0), terms.length());
    };
  }

  Code update(Code target, Code value) {
    return Code.of(
        dice.pick("$ = $", "$ = $", "$ += $", "$ -= $ / 2", "$ *= bell($)"), target, value);
  }

  private Code branch(int depth) {
    Code condition = terms.condition();
    Code then = block(3, depth);
    Code otherwise = block(2, depth);
    return (dice.oneIn(2)
            ? Code.of("if $ {\n$\n}", condition, then)
            : Code.of("if $ {\n$\n} else {\n$\n}", condition, then, otherwise))
        .or(then);
  }

  private Code loop(int depth) {
    String counter = "j" + counters++;
    Code head =
        switch (dice.below(5)) {
          case 0 -> Code.of("for $ in range($) {", counter, dice.between(1, 4));
          case 1 -> Code.of("for $ in range($) {", counter, terms.index(5));
          case 2 -> Code.of("for $ in range($ + 3, 0, -2) {", counter, terms.index(3));
          case 3 ->
              Code.of(
                  "$ = 0\nwhile $ < 4 and $ {\n$ += 1",
                  counter,
                  counter,
                  terms.condition(),
                  counter);
          default ->
              Code.of("$ = 0\nwhile true {\n$ += 1\nif $ > 3 { break }", counter, counter, counter);
        };
    loops++;
    terms.integers().add(counter);
    Code body = block(4, depth);
    terms.integers().remove(counter);
    loops--;
    return Code.of("$\n$\n}", head, body);
  }
}
