package dev.heddle.nodes.execution.debugger;

import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.debug.DebuggerSession;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The two private fields of Truffle that Heddle reads. A launch must know of breakpoints and steps
 * before it picks native code, but the API tells a language only how many sessions there are, and
 * tells nobody what step a thread is taking.
 */
final class DebuggerInternals {
  private final VarHandle sessions;
  private final VarHandle steps;

  /** Fails if Truffle is a module that is not open to Heddle, or has changed these fields. */
  DebuggerInternals() throws ReflectiveOperationException {
    sessions = field(Debugger.class, "sessions", Set.class);
    steps = field(DebuggerSession.class, "strategyMap", ConcurrentHashMap.class);
  }

  private static VarHandle field(Class<?> owner, String name, Class<?> type)
      throws ReflectiveOperationException {
    return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
        .findVarHandle(owner, name, type);
  }

  List<DebuggerSession> sessions(Debugger debugger) {
    // Truffle guards the set with this lock.
    synchronized (debugger) {
      return ((Set<?>) sessions.get(debugger)).stream().map(DebuggerSession.class::cast).toList();
    }
  }

  /** Each thread's step, as an object of a private class. Changes take effect in the session. */
  @SuppressWarnings("unchecked") // Only values taken from the map go back into it.
  Map<Thread, Object> steps(DebuggerSession session) {
    return (Map<Thread, Object>) steps.get(session);
  }
}
