package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.Phase;
import dev.heddle.nodes.runtime.SharedTimer;
import dev.heddle.nodes.specialization.UnitResidual;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Looks a thousand times a second at which line a context is running, and how, if a report is to
 * say so.
 */
final class Sampler {
  private final ContextState state;
  private final Map<Line, long[]> nanos = new HashMap<>();
  private volatile @Nullable Watch watch;
  private long last;
  private boolean isClosed;

  /** A line of a source. */
  record Line(SourceText source, int number) {
    String place() {
      return new Span(source, source.lineStart(number), source.lineStart(number)).place();
    }
  }

  /** Native code that is running. */
  record Watch(UnitResidual residual, LongBuffer words) {}

  Sampler(ContextState state) {
    this.state = state;
  }

  synchronized void start() {
    if (state.isSampled()) {
      last = System.nanoTime();
      SharedTimer.schedule(this::tick, 1);
    }
  }

  /** Null hands back to the interpreter. */
  void watch(@Nullable Watch next) {
    if (state.isSampled()) {
      synchronized (this) {
        watch = next;
      }
    }
  }

  private synchronized void tick() {
    if (isClosed) {
      return;
    }
    long now = System.nanoTime();
    Watch running = watch;
    long number = running == null ? -1 : running.words.get(RuntimeWords.POSITION);
    Span position =
        running == null || number < 0
            ? state.position()
            : running.residual.positions().get((int) number).span();
    if (position != null) {
      nanos
              .computeIfAbsent(
                  new Line(position.source(), position.line()),
                  _ -> new long[Phase.values().length])[
              (running == null ? state.phase() : Phase.NATIVE).ordinal()] +=
          now - last;
    }
    last = now;
    SharedTimer.schedule(this::tick, 1);
  }

  /** For each line, the nanoseconds in each {@link Phase}. */
  synchronized Map<Line, long[]> times() {
    Map<Line, long[]> copy = new HashMap<>();
    nanos.forEach((line, phases) -> copy.put(line, phases.clone()));
    return copy;
  }

  synchronized void close() {
    isClosed = true;
  }
}
