package dev.heddle.launcher;

import dev.heddle.launcher.session.Failures;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.graalvm.polyglot.Context;

/**
 * Ctrl-C while an input runs. Work that cannot stop, such as compiling, ends only with the process.
 */
final class Interrupts {
  private final Context context;
  private final PrintStream err;
  private final AtomicInteger waiting = new AtomicInteger();
  private volatile CompletableFuture<Void> underWay = CompletableFuture.completedFuture(null);

  Interrupts(Context context, PrintStream err) {
    this.context = context;
    this.err = err;
  }

  /** Waits for an interrupt to be over, since until then it would stop the next input too. */
  void awaitStop() {
    underWay.join();
  }

  void pressed() {
    switch (waiting.getAndIncrement()) {
      case 0 -> {
        CompletableFuture<Void> over = new CompletableFuture<>();
        underWay = over;
        Thread.ofPlatform().daemon().name("heddle-interrupt").start(() -> interrupt(over));
      }
      case 1 -> err.println("\nheddle: still stopping; another Ctrl-C ends the session");
      default -> Runtime.getRuntime().halt(Failures.INTERRUPTED);
    }
  }

  private void interrupt(CompletableFuture<Void> over) {
    // The report then covers the terminal's own ^C.
    err.print('\r');
    try {
      context.interrupt(Duration.ZERO);
    } catch (TimeoutException e) {
      throw new IllegalStateException("a timeout of zero never ends", e);
    } finally {
      waiting.set(0);
      over.complete(null);
    }
  }
}
