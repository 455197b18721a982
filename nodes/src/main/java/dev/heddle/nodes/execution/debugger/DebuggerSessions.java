package dev.heddle.nodes.execution.debugger;

import com.oracle.truffle.api.debug.Breakpoint;
import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.debug.DebuggerSession;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The breakpoints and steps of all sessions that are open now. */
final class DebuggerSessions {
  /** What a thread was last told to do. */
  enum Step {
    /** The debugger has not stopped on this thread. */
    NONE,
    CONTINUE,
    /** Stop at the very next statement. */
    PAUSE,
    STEP_INTO,
    STEP_OVER,
    /** Step out, or restart a frame. */
    LEAVE
  }

  private final Debugger debugger;
  private final DebuggerInternals internals;
  private final List<DebuggerSession> sessions;

  DebuggerSessions(Debugger debugger, DebuggerInternals internals) {
    this.debugger = debugger;
    this.internals = internals;
    sessions = internals.sessions(debugger);
  }

  List<Breakpoint> active(Breakpoint.Kind kind) {
    List<Breakpoint> all = new ArrayList<>();
    for (DebuggerSession session : sessions) {
      if (session.isBreakpointsActive(kind)) {
        all.addAll(debugger.getBreakpoints());
        all.addAll(ownBreakpoints(session));
      }
    }
    all.removeIf(breakpoint -> breakpoint.getKind() != kind || !breakpoint.isEnabled());
    return all;
  }

  private static List<Breakpoint> ownBreakpoints(DebuggerSession session) {
    try {
      return session.getBreakpoints();
    } catch (IllegalStateException closedMeanwhile) {
      return List.of();
    }
  }

  /** Switches one kind of breakpoint off, until the result is run. */
  Runnable mute(Breakpoint.Kind kind) {
    List<DebuggerSession> muted =
        sessions.stream().filter(session -> session.isBreakpointsActive(kind)).toList();
    muted.forEach(session -> session.setBreakpointsActive(kind, false));
    return () -> muted.forEach(session -> session.setBreakpointsActive(kind, true));
  }

  /** With several sessions, a step counts for more than a {@code CONTINUE}. */
  Step stepOf(Thread thread) {
    return sessions.stream()
        .map(session -> classify(internals.steps(session).get(thread)))
        .max(Comparator.naturalOrder())
        .orElse(Step.NONE);
  }

  private static Step classify(@Nullable Object strategy) {
    String name = Objects.toString(strategy, "");
    return switch (name.replace("PRESERVE_STEPPING(", "").replaceFirst("\\(.*", "")) {
      case "" -> Step.NONE;
      case "CONTINUE" -> Step.CONTINUE;
      case "HALT" -> Step.PAUSE;
      case "STEP_INTO" -> Step.STEP_INTO;
      case "STEP_OVER" -> Step.STEP_OVER;
      default -> Step.LEAVE;
    };
  }

  /** Makes the step of {@code from}, if it has one, that of {@code to}. */
  void moveStep(Thread from, Thread to) {
    for (DebuggerSession session : sessions) {
      synchronized (session) {
        Object strategy = internals.steps(session).remove(from);
        if (strategy != null) {
          internals.steps(session).put(to, strategy);
        }
      }
    }
  }

  void dropStep(Thread thread) {
    sessions.forEach(session -> internals.steps(session).remove(thread));
  }
}
