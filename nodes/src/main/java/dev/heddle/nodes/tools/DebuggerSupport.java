package dev.heddle.nodes.tools;

import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.call.FunctionCode;
import dev.heddle.nodes.launch.KernelCode;
import dev.heddle.nodes.runtime.HeddleException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the debuggers that are attached to one context ask of its launches. */
public final class DebuggerSupport {
  private final HeddleContext context;
  private final Set<KernelCode> announced = Collections.newSetFromMap(new WeakHashMap<>());
  private @Nullable Debugger debugger;
  private boolean inspecting;

  public DebuggerSupport(HeddleContext context) {
    this.context = context;
  }

  private Debugger debugger() {
    if (debugger == null) {
      debugger = Debugger.find(context.env());
    }
    return debugger;
  }

  public boolean isAttached() {
    return debugger().getSessionCount() > 0;
  }

  /** Null if there are none, or they cannot be read. */
  private @Nullable DebuggerSessions sessions() {
    return isAttached() && DebuggerSessions.areReadable() ? new DebuggerSessions(debugger()) : null;
  }

  /** Whether a debugger could stop in this launch, which must then be interpreted. */
  public boolean claims(KernelCode kernel, List<FunctionCode> functions) {
    if (inspecting || functions.isEmpty() || !isAttached() || interpretsAnyway()) {
      return false;
    }
    DebuggerSessions sessions = sessions();
    if (sessions == null) {
      announce(
          kernel,
          "because Heddle cannot see the debugger's breakpoints",
          "put Truffle on the class path, or open com.oracle.truffle.api.debug and"
              + " com.oracle.truffle.api.instrumentation to Heddle with --add-opens");
      return true;
    }
    if (sessions.stepOf(Thread.currentThread()) == DebuggerSessions.Step.STEP_INTO
        || sessions.breaksIn(functions)) {
      announce(kernel, "while it is being debugged", null);
      return true;
    }
    return false;
  }

  private boolean interpretsAnyway() {
    String backend = context.launcher().backends().choice();
    return backend.equals("interp")
        || (backend.equals("auto") && !context.env().isNativeAccessAllowed());
  }

  /** Says, once for each kernel, why it does not run on the backend that was asked for. */
  public void announce(KernelCode kernel, String reason, @Nullable String hint) {
    if (announced.add(kernel)) {
      context.note("the kernel `" + kernel.name() + "` is interpreted " + reason, hint);
    }
  }

  public boolean pausesOnErrors() {
    DebuggerSessions sessions = inspecting ? null : sessions();
    return sessions != null && sessions.pausesOnErrors();
  }

  /** For a launch at {@code site} whose work-items have threads; null without a debugger. */
  public @Nullable BarrierStepping barrierStepping(Node site) {
    return isAttached()
        ? new BarrierStepping(sessions(), new LaunchingStack(context.language(), site), inspecting)
        : null;
  }

  /** Whether the debugger, not the program, is reading values or running code. */
  public boolean isInspecting() {
    return inspecting;
  }

  /** Does something for the debugger. Its reads and writes are not the paused work-item's. */
  <T> T inspect(Supplier<T> action) {
    boolean outer = inspecting;
    inspecting = true;
    try {
      return action.get();
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    } finally {
      inspecting = outer;
    }
  }
}
