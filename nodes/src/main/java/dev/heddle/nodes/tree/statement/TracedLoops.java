package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.MaterializedFrame;
import dev.heddle.nodes.runtime.trace.Trace;
import dev.heddle.nodes.tree.base.LoopKernels;
import dev.heddle.nodes.tree.base.ReturnException;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.TupleValue;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs a loop while a derivative is being taken. */
final class TracedLoops {
  private TracedLoops() {}

  /** {@code interpreted} runs it in the usual way. */
  @TruffleBoundary
  static void run(
      StatementNode loop, MaterializedFrame frame, Object sequence, Runnable interpreted) {
    Trace trace = Objects.requireNonNull(loop.context().state().trace());
    trace.inLoop(loop.span());
    try {
      // A loop over a tuple would be unrolled, and a program's own variables are globals.
      boolean mayCompile =
          !(sequence instanceof TupleValue)
              && frame.getArguments().length > 0
              && !trace.catchesErrors();
      if (!mayCompile || !runAsKernel(loop, frame, sequence)) {
        interpreted.run();
      }
    } finally {
      trace.inLoop(null);
    }
  }

  private static boolean runAsKernel(StatementNode loop, MaterializedFrame frame, Object sequence) {
    if (!(frame.getArguments()[FunctionCode.CALLEE] instanceof Closure function)) {
      return false;
    }
    @Nullable Object[] locals = new Object[frame.getFrameDescriptor().getNumberOfSlots()];
    Arrays.setAll(locals, frame::getValue);
    LoopKernels.Result result =
        loop.context()
            .loopKernels()
            .run(loop, function, sequence, locals, FunctionCode.stackOf(frame.getArguments()));
    if (result == null) {
      return false;
    }
    if (result.returned() != null) {
      throw new ReturnException(result.returned());
    }
    for (int slot = 0; slot < locals.length; slot++) {
      if (result.locals().get(slot) != null) {
        BodyNode.of(function.code()).slots().write(frame, slot, result.locals().get(slot));
      }
    }
    return true;
  }
}
