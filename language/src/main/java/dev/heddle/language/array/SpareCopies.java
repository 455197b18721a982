package dev.heddle.language.array;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A few blocks that one context keeps for copies of small Java arrays, since a new block costs more
 * than such a copy does.
 */
final class SpareCopies {
  private static final long BYTES = 32 << 10;
  private static final int MOST = 8;

  private final Deque<Storage> idle = new ArrayDeque<>();
  private int made;

  /** At least so many bytes, with any contents. Null if it has none for them. */
  @Nullable Storage take(long bytes) {
    if (bytes > BYTES) {
      return null;
    }
    if (idle.isEmpty() && made < MOST) {
      made++;
      return Storage.uncounted(BYTES);
    }
    return idle.poll();
  }

  void giveBack(Storage spare) {
    idle.push(spare);
  }
}
