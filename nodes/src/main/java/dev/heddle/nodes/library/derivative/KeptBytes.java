package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.MemoryQuota;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How much each of the user's loops has kept for the way back. An inner loop counts for the
 * outermost.
 */
final class KeptBytes {
  /** A loop that keeps less than one part in so many of the limit is not the cause. */
  private static final int LEAST_SHARE = 8;

  private final Deque<Optional<Span>> open = new ArrayDeque<>();
  private final Map<Span, Long> byLoop = new LinkedHashMap<>();

  /** Null ends the innermost. */
  void inLoop(@Nullable Span loop) {
    if (loop == null) {
      open.pop();
    } else {
      open.push(
          outermost().or(() -> Optional.of(loop).filter(span -> !span.source().isInternal())));
    }
  }

  private Optional<Span> outermost() {
    return open.isEmpty() ? Optional.empty() : open.getFirst();
  }

  void add(long bytes) {
    outermost().ifPresent(loop -> byLoop.merge(loop, bytes, Long::sum));
  }

  void explain(HeddleError error) {
    if (error.isOutOfMemory()) {
      byLoop.entrySet().stream()
          .max(Map.Entry.comparingByValue())
          .filter(most -> most.getValue() >= MemoryQuota.limit() / LEAST_SHARE)
          .ifPresent(most -> Derivatives.blame(error, most.getKey(), most.getValue()));
    }
  }
}
