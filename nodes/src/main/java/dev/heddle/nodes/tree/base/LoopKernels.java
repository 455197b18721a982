package dev.heddle.nodes.tree.base;

import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a loop under a derivative runs as one step, where it can be compiled as a kernel. It is
 * implemented a layer above, since it evaluates nodes.
 */
public interface LoopKernels {
  /**
   * What the loop has done.
   *
   * @param locals the slots' new values; null for those that stay
   * @param returned null unless it has ended its function
   */
  record Result(List<@Nullable Object> locals, @Nullable Object returned) {}

  /**
   * Null, with nothing done, if the interpreter is to run it. {@code sequence} is what a {@code
   * for} runs over, and else none.
   */
  @Nullable Result run(
      StatementNode loop,
      Closure function,
      Object sequence,
      @Nullable Object[] locals,
      CallStack stack);
}
