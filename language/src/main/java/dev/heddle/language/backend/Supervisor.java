package dev.heddle.language.backend;

import dev.heddle.language.ir.Kernel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Watches a context's launches from another thread, to show their progress and to stop them. */
public interface Supervisor {
  /** A launch under way. Its methods are called on the watching thread, and never after its end. */
  interface Activity {
    /** For instance "kernel `blur`". */
    String description();

    /** A kernel of the prelude has a name that means nothing to the user. */
    static String describe(Kernel kernel) {
      return kernel.definition().source().isInternal()
          ? "array operation"
          : "kernel `" + kernel.name() + "`";
    }

    /** From 0 to 1; NaN if it cannot tell. */
    default double fractionDone() {
      return Double.NaN;
    }

    /**
     * If it is one of a series that is shown as a whole, the time of those before it; else null.
     */
    default @Nullable Duration earlier() {
      return null;
    }

    /** If not, its work is always run, and to the end. */
    default boolean canStop() {
      return false;
    }

    /** Asks it to end soon. */
    default void stop() {}
  }

  /** Work that goes on while the call that has started it does other things. */
  interface Background {
    /** From now on, no stop reaches it. */
    void end();

    /** Throws what its call ends with once it has been stopped. */
    void raiseInterruption();
  }

  /**
   * Has a stop of this call run {@code stop}, on any thread. A call has one such work at a time.
   */
  Background leaveRunning(Runnable stop);

  /** Runs {@code work} on this thread, and stops the activity if the call is stopped. */
  void run(Activity activity, Runnable work);

  /**
   * The same, while other threads use the context. The work must touch nothing of it but locked
   * storages.
   */
  void runConcurrently(Activity activity, Runnable work);

  /** Lets other threads use the context during work that touches nothing of it. */
  void withoutContext(Runnable work);

  /** Throws what a launch ends with once it has been stopped. */
  void raiseInterruption();
}
