package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Drops statements and simplifies expressions for as long as a program still fails. */
public final class Shrinker<P extends Shrinker.Subject<P>> {
  /** A program, as the parts that may shrink. */
  public interface Subject<P> {
    List<Code> parts();

    P withPart(int index, Code part);

    String source();
  }

  /** Each attempt may compile a kernel. */
  private static final int MAX_ATTEMPTS = 600;

  private final Predicate<P> fails;
  private final Set<String> tried = new HashSet<>();
  private P best;

  private Shrinker(P program, Predicate<P> fails) {
    this.best = program;
    this.fails = fails;
  }

  public static <P extends Subject<P>> P shrink(P program, Predicate<P> fails) {
    Shrinker<P> shrinker = new Shrinker<>(program, fails);
    P before;
    do {
      before = shrinker.best;
      shrinker.pass();
    } while (!shrinker.best.equals(before));
    return shrinker.best;
  }

  private void pass() {
    for (int i = 0; i < best.parts().size(); i++) {
      int index = i;
      P current = best;
      reduce(current.parts().get(index), code -> current.withPart(index, code));
    }
  }

  /** Gives the smallest form found for {@code code}, which {@code whole} puts in its place. */
  private Code reduce(Code code, Function<Code, P> whole) {
    return switch (code) {
      case Code.Text text -> text;
      case Code.Joined(List<Code> parts) -> reduceEach(parts, Code.Joined::new, whole);
      case Code.Block(List<Code> statements) -> {
        List<Code> kept = statements;
        // Backwards, so that uses go before the assignments they need.
        for (int i = kept.size() - 1; i >= 0; i--) {
          List<Code> fewer = new ArrayList<>(kept);
          fewer.remove(i);
          if (accept(whole.apply(new Code.Block(fewer)))) {
            kept = fewer;
          }
        }
        yield reduceEach(kept, Code.Block::new, whole);
      }
      case Code.Replaceable(Code original, List<Code> simpler) -> {
        for (Code replacement : simpler) {
          if (accept(whole.apply(replacement))) {
            yield reduce(replacement, whole);
          }
        }
        yield new Code.Replaceable(
            reduce(original, inner -> whole.apply(new Code.Replaceable(inner, simpler))), simpler);
      }
    };
  }

  private Code reduceEach(
      List<Code> parts, Function<List<Code>, Code> join, Function<Code, P> whole) {
    List<Code> reduced = new ArrayList<>(parts);
    for (int i = parts.size() - 1; i >= 0; i--) {
      int index = i;
      reduced.set(
          index,
          reduce(
              parts.get(index),
              part -> {
                List<Code> changed = new ArrayList<>(reduced);
                changed.set(index, part);
                return whole.apply(join.apply(changed));
              }));
    }
    return join.apply(reduced);
  }

  private boolean accept(P candidate) {
    if (tried.size() >= MAX_ATTEMPTS) {
      return false;
    }
    String source = candidate.source();
    if (source.length() >= best.source().length() || !tried.add(source) || !fails.test(candidate)) {
      return false;
    }
    best = candidate;
    return true;
  }
}
