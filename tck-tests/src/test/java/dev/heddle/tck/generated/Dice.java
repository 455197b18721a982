package dev.heddle.tck.generated;

import java.util.List;
import java.util.SplittableRandom;

/** The one source of chance, so that a seed decides the whole program. */
public final class Dice {
  private final SplittableRandom random;

  public Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  public int below(int bound) {
    return random.nextInt(bound);
  }

  /** Both ends are included. */
  public int between(int low, int high) {
    return random.nextInt(low, high + 1);
  }

  public boolean oneIn(int odds) {
    return below(odds) == 0;
  }

  long bits() {
    return random.nextLong();
  }

  public <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  public String pick(String... choices) {
    return pick(List.of(choices));
  }
}
