package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.Checkpoint;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Statement;
import dev.heddle.nodes.execution.debugger.DebuggerSupport;
import dev.heddle.nodes.value.KernelCode;
import java.util.List;

/**
 * Pause on error for native code, which leaves no frames to look at. The arrays that the launch may
 * change are saved first. If it fails, they are put back, and the interpreter runs it again.
 */
final class ErrorReplay {
  private ErrorReplay() {}

  static void run(
      LaunchEnvironment context, LaunchRequest request, LaunchOutput output, Runnable compiled) {
    DebuggerSupport debugging = context.debugger();
    KernelCode code = request.kernel().code();
    List<Checkpoint> saved;
    try {
      saved = request.changed().stream().map(Checkpoint::new).toList();
    } catch (HeddleError outOfMemory) {
      debugging.announce(code, "to pause on an error: there is no room to save its arrays");
      new InterpretedLaunch(context, request, output, null).run();
      return;
    }
    try {
      compiled.run();
    } catch (HeddleError fault) {
      if (output.failedWorkItem() >= 0) {
        debugging.announce(code, "to pause at the work-item that failed");
        // Without atomics or a race, no group depends on another, so the failing one may run first.
        if (!hasAtomics(request)) {
          again(context, request, saved).runGroupOf(output.failedWorkItem());
        }
        again(context, request, saved).run();
      }
      throw fault;
    }
  }

  private static boolean hasAtomics(LaunchRequest request) {
    return Statement.all(request.residual().kernel().body()).stream()
        .anyMatch(statement ->
            statement instanceof Statement.Assign assign
                && assign.value() instanceof Expression.Atomic);
  }

  /** Its lines are dropped, because the native run has printed them. */
  private static InterpretedLaunch again(
      LaunchEnvironment context, LaunchRequest request, List<Checkpoint> saved) {
    saved.forEach(Checkpoint::restore);
    LaunchOutput unread = new LaunchOutput(request);
    return new InterpretedLaunch(context, request, unread, null);
  }
}
