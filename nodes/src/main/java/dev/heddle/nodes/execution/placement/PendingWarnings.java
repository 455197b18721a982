package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Warning;
import dev.heddle.nodes.runtime.Console;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Keeps warnings from any thread until the context's own can write them. Each is given once. */
final class PendingWarnings implements Consumer<Warning> {
  private final Set<Warning> seen = new HashSet<>();
  private final Deque<Warning> pending = new ArrayDeque<>();
  private volatile boolean hasAny;

  @Override
  public synchronized void accept(Warning warning) {
    if (seen.add(warning)) {
      pending.add(warning);
      hasAny = true;
    }
  }

  void writeTo(Console console) {
    while (hasAny) {
      Warning next = take();
      console.warn(next.span(), next.sentence(), next.hint());
    }
  }

  private synchronized Warning take() {
    hasAny = pending.size() > 1;
    return pending.remove();
  }
}
