package dev.heddle.nodes.tools;

import com.oracle.truffle.api.debug.Breakpoint;
import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.debug.DebuggerSession;
import com.oracle.truffle.api.instrumentation.EventBinding;
import com.oracle.truffle.api.instrumentation.SourceSectionFilter;
import com.oracle.truffle.api.nodes.NodeUtil;
import dev.heddle.nodes.call.FunctionCode;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The state of Truffle's debugger sessions. Its API tells a language only how many there are, but a
 * launch must know their breakpoints and steps before it picks native code. So this class, and no
 * other, reads the private fields that hold them.
 */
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

  private record Fields(
      Field sessions, Field sharedBreakpoints, Field orders, Field bindings, Field filter) {}

  private static final @Nullable Fields FIELDS = open();

  private final Fields fields = Objects.requireNonNull(FIELDS);
  private final Debugger debugger;
  private final List<DebuggerSession> sessions;

  DebuggerSessions(Debugger debugger) {
    this.debugger = debugger;
    sessions = copy(fields.sessions, debugger, DebuggerSession.class);
  }

  /** False if Truffle is a named module that does not open its packages to Heddle. */
  static boolean areReadable() {
    return FIELDS != null;
  }

  private static @Nullable Fields open() {
    try {
      Class<?> binding = Class.forName(EventBinding.class.getName() + "$Source");
      return new Fields(
          field(Debugger.class, "sessions"),
          field(Debugger.class, "breakpoints"),
          field(DebuggerSession.class, "strategyMap"),
          field(Breakpoint.class, "execBindings"),
          field(binding, "filterSourceSection"));
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      return null;
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static Object read(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Truffle guards each of these collections with its owner's lock. */
  private static <T> List<T> copy(Field field, Object owner, Class<T> element) {
    synchronized (owner) {
      return ((Collection<?>) read(field, owner)).stream().map(element::cast).toList();
    }
  }

  private List<Breakpoint> active(Breakpoint.Kind kind) {
    List<Breakpoint> all = new ArrayList<>();
    for (DebuggerSession session : sessions) {
      if (session.isBreakpointsActive(kind)) {
        all.addAll(copy(fields.sharedBreakpoints, debugger, Breakpoint.class));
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

  boolean pausesOnErrors() {
    return !active(Breakpoint.Kind.EXCEPTION).isEmpty();
  }

  boolean breaksIn(List<FunctionCode> functions) {
    for (Breakpoint breakpoint : active(Breakpoint.Kind.SOURCE_LOCATION)) {
      for (Object binding : copy(fields.bindings, breakpoint, Object.class)) {
        SourceSectionFilter filter = (SourceSectionFilter) read(fields.filter, binding);
        for (FunctionCode function : functions) {
          if (NodeUtil.countNodes(function.body(), filter::includes) > 0) {
            return true;
          }
        }
      }
    }
    return false;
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
        .map(session -> classify(orders(session).get(thread)))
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

  /** Makes the order of {@code from}, if it has one, that of {@code to}. */
  void moveStep(Thread from, Thread to) {
    for (DebuggerSession session : sessions) {
      synchronized (session) {
        Object strategy = orders(session).remove(from);
        if (strategy != null) {
          orders(session).put(to, strategy);
        }
      }
    }
  }

  void dropStep(Thread thread) {
    sessions.forEach(session -> orders(session).remove(thread));
  }

  @SuppressWarnings("unchecked") // Only values taken from the map go back into it.
  private Map<Thread, Object> orders(DebuggerSession session) {
    return (Map<Thread, Object>) read(fields.orders, session);
  }
}
