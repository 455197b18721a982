package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Site;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.coverage.Counter;
import dev.heddle.nodes.value.FunctionCode;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What is left of a function's body or a loop after partial evaluation, with all that it takes to
 * run it.
 *
 * @param inputs the frame's slots that it reads
 * @param outputs the slots that it may assign, and last the one that counts the iterations of a
 *     {@code for} loop
 * @param allocations by the words that count them, if time is being sampled
 * @param calls by the numbers in {@link RuntimeWords#CALLS}
 * @param positions by the numbers in {@link RuntimeWords#POSITION}
 * @param functions those of the user's that are in it
 * @param written the element types of the arrays that it may write, and has not made
 */
public record UnitResidual(
    NativeUnit unit,
    List<Request> requests,
    List<Input> inputs,
    List<Integer> outputs,
    List<Home> homes,
    Map<Counter, Integer> counters,
    Map<Integer, Site> allocations,
    List<Call> calls,
    List<Site> positions,
    List<FunctionCode> functions,
    Set<ScalarType> written,
    Set<Trait> traits) {
  /** Holds the number of iterations before the first {@link Request.Checkpoint}. */
  public static final int BUDGET = RuntimeWords.UNIT;

  /**
   * The first routine does not check the depth of its inlined calls, so it needs room for so many.
   */
  public static final int MOST_INLINED = CallEvaluator.MAX_DEPTH + 1;

  /** Where a local's value starts. */
  public record Input(int slot, Representation layout, int word) {}

  /**
   * Where a global's value is kept. If it {@code isAssigned}, the word before says whether that has
   * happened.
   */
  public record Home(Global global, Representation layout, int word, boolean isAssigned) {}

  /** A call between routines, which adds so many levels to the depth. */
  public record Call(Site site, String function, Span definition, int levels) {}

  /** What a unit may do. */
  public enum Trait {
    /** Run code that it does not know, such as Java's, which can assign globals and free arrays. */
    CALLS_OUT,
    FREES,
    LAUNCHES,
    /** Compute whole arrays. */
    USES_ARRAYS,
    /** Loop or recurse, other than by its outermost loop. */
    NESTS
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }
}
