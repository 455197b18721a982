package dev.heddle.nodes.execution.debugger;

import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.debug.Breakpoint;
import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.instrumentation.Instrumenter;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.execution.placement.BackendChoice;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.KernelCode;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the debuggers that are attached to one context ask of its launches. */
public final class DebuggerSupport {
  private final TruffleLanguage.Env env;
  private final Console console;
  private final BackendChoice backend;
  private final Set<KernelCode> announced = Collections.newSetFromMap(new WeakHashMap<>());
  private @Nullable Debugger debugger;
  private @Nullable BreakpointLocator locator;
  private @Nullable DebuggerInternals internals;
  private boolean internalsFailed;
  private boolean inspecting;

  public DebuggerSupport(TruffleLanguage.Env env, Console console, BackendChoice backend) {
    this.env = env;
    this.console = console;
    this.backend = backend;
  }

  private Debugger debugger() {
    if (debugger == null) {
      debugger = Debugger.find(env);
    }
    return debugger;
  }

  public boolean isAttached() {
    return debugger().getSessionCount() > 0;
  }

  private BreakpointLocator locator() {
    if (locator == null) {
      locator = new BreakpointLocator(env.lookup(Instrumenter.class));
    }
    return locator;
  }

  /** Null if they cannot be read, of which the user is warned once. */
  private @Nullable DebuggerSessions sessions() {
    if (internals == null && !internalsFailed) {
      try {
        internals = new DebuggerInternals();
      } catch (ReflectiveOperationException e) {
        internalsFailed = true;
        warnOfHiddenSessions(e);
      }
    }
    return internals == null ? null : new DebuggerSessions(debugger(), internals);
  }

  private void warnOfHiddenSessions(ReflectiveOperationException cause) {
    Module heddle = getClass().getModule();
    console.warn(
        null,
        "Heddle cannot see the debugger's breakpoints and steps, so it interprets every kernel,"
            + " and a step does not enter or leave a kernel with barriers",
        cause instanceof IllegalAccessException
            ? "start Java with --add-opens org.graalvm.truffle/com.oracle.truffle.api.debug="
                + (heddle.isNamed() ? heddle.getName() : "ALL-UNNAMED")
            : "use the version of Truffle that Heddle depends on");
  }

  /** Whether a debugger could stop in this launch, which must then be interpreted. */
  public boolean claims(KernelCode kernel, List<FunctionCode> functions) {
    if (inspecting || functions.isEmpty() || !isAttached() || interpretsAnyway()) {
      return false;
    }
    DebuggerSessions sessions = sessions();
    if (sessions == null) {
      return true;
    }
    if (sessions.stepOf(Thread.currentThread()) == DebuggerSessions.Step.STEP_INTO
        || breaksIn(sessions, functions)) {
      announce(kernel, "while it is being debugged");
      return true;
    }
    return false;
  }

  /**
   * The same for ordinary code. An error there must unwind the interpreter's frames if the debugger
   * pauses on it.
   */
  public boolean claims(List<FunctionCode> functions) {
    if (!isAttached()) {
      return false;
    }
    DebuggerSessions sessions = sessions();
    return inspecting
        || sessions == null
        || sessions.stepOf(Thread.currentThread()).compareTo(DebuggerSessions.Step.CONTINUE) > 0
        || pausesOnErrors()
        || breaksIn(sessions, functions);
  }

  private boolean breaksIn(DebuggerSessions sessions, List<FunctionCode> functions) {
    return sessions.active(Breakpoint.Kind.SOURCE_LOCATION).stream()
        .anyMatch(
            at -> functions.stream().anyMatch(each -> locator().mayStopIn(at, BodyNode.of(each))));
  }

  private boolean interpretsAnyway() {
    return backend.kind() == BackendKind.INTERP
        || (backend.kind() == BackendKind.AUTO && !env.isNativeAccessAllowed());
  }

  /** Says, once for each kernel, why it does not run on the backend that was asked for. */
  public void announce(KernelCode kernel, String reason) {
    if (announced.add(kernel)) {
      console.note("the kernel `" + kernel.name() + "` is interpreted " + reason, null);
    }
  }

  public boolean pausesOnErrors() {
    DebuggerSessions sessions = inspecting || !isAttached() ? null : sessions();
    return sessions != null && !sessions.active(Breakpoint.Kind.EXCEPTION).isEmpty();
  }

  /** For a launch at {@code site} whose work-items have threads; null without a debugger. */
  public @Nullable BarrierStepping barrierStepping(Node site) {
    return isAttached()
        ? new BarrierStepping(
            sessions(), new LaunchingStack(NodeContext.of(site).language(), site), inspecting)
        : null;
  }

  /** Whether the debugger, not the program, is reading values or running code. */
  public boolean isInspecting() {
    return inspecting;
  }

  /** Does something for the debugger. Its reads and writes are not the paused work-item's. */
  public <T> T inspect(Supplier<T> action) {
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
