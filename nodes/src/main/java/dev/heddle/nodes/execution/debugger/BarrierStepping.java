package dev.heddle.nodes.execution.debugger;

import com.oracle.truffle.api.debug.Breakpoint;
import dev.heddle.nodes.execution.debugger.DebuggerSessions.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the threads of a kernel with barriers look like one program to a debugger, which keeps a
 * step and a stack for each thread. Between work-items, a step rests with the launching thread.
 * Only the one work-item that is running calls this.
 */
public final class BarrierStepping implements AutoCloseable {
  private final Thread launcher = Thread.currentThread();
  private final @Nullable DebuggerSessions sessions;
  private final LaunchingStack stack;
  private final List<Runnable> unmute = new ArrayList<>();

  /** The thread that is stepping over a barrier. */
  private @Nullable Thread waiting;

  /** Whether the resting step ran off the end of a work-item, and so goes on in the next. */
  private boolean follows;

  /** A {@code silent} launch was typed at a pause, where a second stop would wait for ever. */
  BarrierStepping(@Nullable DebuggerSessions sessions, LaunchingStack stack, boolean silent) {
    this.sessions = silent ? null : sessions;
    this.stack = stack;
    if (silent && sessions != null) {
      unmute.add(sessions.mute(Breakpoint.Kind.SOURCE_LOCATION));
      unmute.add(sessions.mute(Breakpoint.Kind.EXCEPTION));
    }
  }

  /** Runs a whole work-item, on its own thread. */
  public void run(Runnable workItem) {
    resumed();
    try {
      stack.beneath(workItem);
    } finally {
      finished();
    }
  }

  /** The work-item on this thread runs now. */
  public void resumed() {
    if (Thread.currentThread().equals(waiting)) {
      close();
    } else if (sessions != null && waiting == null) {
      Step resting = sessions.stepOf(launcher);
      if (follows || resting == Step.STEP_INTO || resting == Step.PAUSE) {
        sessions.moveStep(launcher, Thread.currentThread());
      }
      follows = false;
    }
  }

  /** It has reached a barrier. If it is stepping, no breakpoint may take the user to another. */
  public void pausing() {
    if (sessions == null) {
      return;
    }
    Thread me = Thread.currentThread();
    Step step = sessions.stepOf(me);
    if (step == Step.NONE || step == Step.CONTINUE) {
      sessions.moveStep(me, launcher);
    } else {
      sessions.dropStep(waiting == null ? launcher : waiting);
      waiting = me;
      unmute.add(sessions.mute(Breakpoint.Kind.SOURCE_LOCATION));
    }
  }

  private void finished() {
    if (sessions != null) {
      Step step = sessions.stepOf(Thread.currentThread());
      follows = step == Step.STEP_OVER;
      sessions.moveStep(Thread.currentThread(), launcher);
    }
  }

  @Override
  public void close() {
    waiting = null;
    unmute.forEach(Runnable::run);
    unmute.clear();
  }
}
