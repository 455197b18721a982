package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Site;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.tree.base.Ending;
import dev.heddle.nodes.value.CallStack;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What native code can suspend itself for. Its operands are in {@link RuntimeWords#TRANSFER}. */
public sealed interface Request {
  Site site();

  /** What the interpreter does with operands that are already evaluated. */
  interface Action {
    Object apply(@Nullable Object[] operands, CallStack stack);
  }

  /** A check has failed. {@code error} is made from so many words. */
  record Failure(Site site, List<ScalarType> words, Function<long[], HeddleError> error)
      implements Request {}

  /**
   * An operation that is left to the interpreter.
   *
   * @param result is {@link Representation#NEVER} if the action is sure to throw
   * @param depth the inlined calls around it
   * @param runsCode whether it may run a function or a kernel, which then sees the globals
   * @param label names it in the user's terms, and tells it from others of its site
   */
  record Callback(
      Site site,
      String label,
      Action action,
      List<Representation> operands,
      Representation result,
      int depth,
      boolean runsCode)
      implements Request {
    /** The same in each compilation of a function or loop. */
    public Object key() {
      return key(site, label);
    }

    static Object key(Site site, String label) {
      return List.of(site.spans(), label);
    }
  }

  /** For an array that no free list has a block for. */
  record Allocation(Site site) implements Request {}

  /** Asks how many more iterations the outermost loop may run before it asks again. */
  record Checkpoint(Site site) implements Request {}

  /**
   * Ends the unit. Its values are the result after a {@code return}, and else those of {@link
   * UnitResidual#outputs}.
   */
  record Exit(Site site, Ending ending, List<Representation> values) implements Request {}
}
