package dev.heddle.nodes.library.derivative;

import dev.heddle.language.derivative.Partials;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.array.Constructors;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.trace.Trace;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.HeddleValue;
import dev.heddle.nodes.value.HeldArrays;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;

/**
 * The primitives under {@code grad} and its kin, for ordinary code. {@code derivatives.hed} builds
 * the builtins from them.
 */
public final class Derivatives {
  public static final String WEIGHTS = "the weights";
  public static final String TANGENTS = "the tangents";
  public static final String RESULT_OF_RULE = "what the rule gives";

  private final Fusion fusion;
  private final ContextState state;
  private final LeafMemory memory;

  /** A function that has run, and can pass weights back. */
  private record Pullback(ReverseTrace trace, Object variables, Object result, boolean isOnce)
      implements HeddleValue {}

  public Derivatives(Fusion fusion) {
    this.fusion = fusion;
    state = fusion.kernels().state();
    memory = new LeafMemory(fusion);
  }

  /**
   * Gives the value of {@code f(x)}, and what {@link #pullBack} takes. If it {@code isOnce}, that
   * is the next thing to happen.
   */
  public Object trace(Closure f, Object x, boolean isOnce, boolean takesComplex, CallStack stack) {
    ReverseTrace trace = new ReverseTrace(fusion);
    boolean isDone = false;
    try {
      TracedArgument argument = new TracedArgument(trace, x, takesComplex);
      Object result = call(trace, f, argument, stack);
      Pullback pullback =
          new Pullback(
              trace,
              argument.variables(),
              Leaves.map(result, leaf -> Leaves.hasDerivative(leaf) ? leaf : None.VALUE),
              isOnce);
      if (!isOnce) {
        trace.keepForLater();
      }
      isDone = true;
      return new TupleValue(settled(trace, result), pullback);
    } catch (HeddleException e) {
      trace.explain(e.error());
      throw e;
    } catch (HeddleError error) {
      trace.explain(error);
      throw error;
    } finally {
      if (!isDone) {
        settled(trace, None.VALUE);
        trace.close();
      }
    }
  }

  public Object pullBack(Object recorded, Object weights) {
    Pullback pullback = (Pullback) recorded;
    ReverseTrace trace = pullback.trace;
    try {
      memory.add(
          trace, array -> trace.isActiveHere(array.storage()), pullback.result, weights, WEIGHTS);
      trace.reverse();
      return Leaves.map(pullback.variables, leaf -> memory.takeDerivative(leaf, trace::existing));
    } catch (HeddleError error) {
      trace.explain(error);
      throw error;
    } finally {
      if (pullback.isOnce) {
        trace.close();
      } else {
        trace.clearShadows();
      }
    }
  }

  /** Gives the value of {@code f(x)}, and its tangent. */
  public Object pushForward(Closure f, Object x, Object tangents, CallStack stack) {
    ForwardTrace trace = new ForwardTrace(fusion);
    try {
      TracedArgument argument = new TracedArgument(trace, x, true);
      Leaves.pair(x, tangents, TANGENTS, this::checkTangent);
      memory.add(trace, _ -> true, argument.variables(), tangents, TANGENTS);
      Object result = call(trace, f, argument, stack);
      Object tangent = Leaves.map(result, leaf -> memory.derivativeOf(leaf, trace::existing));
      return new TupleValue(memory.settled(result), tangent);
    } finally {
      settled(trace, None.VALUE);
      trace.close();
    }
  }

  /** To ignore the tangent of an integer would give 0 for what the user takes for a slope. */
  private void checkTangent(Object leaf, Object tangent) {
    if (!Leaves.hasDerivative(leaf) && !memory.isZero(tangent)) {
      throw strayTangent(ValueKinds.of(leaf));
    }
  }

  public static HeddleError strayTangent(String kind) {
    return HeddleError.type("only floats have tangents, but one is given for " + kind)
        .withHint("make the argument a float, or give `none` for its tangent");
  }

  private Object call(ShadowTrace trace, Closure f, TracedArgument argument, CallStack stack) {
    try {
      return state.under(trace, () -> f.callOn(stack, argument.value()));
    } finally {
      argument.writeBack();
      trace.refuseSharedWrites();
    }
  }

  private Object settled(Trace trace, Object result) {
    trace.changedLists().forEach(memory::settled);
    return memory.settled(result);
  }

  /**
   * Gives {@code f(arguments)}, with {@code rule(arguments, result, weight)} for its derivative.
   *
   * @param isLibrary whether f is known to use only its arguments, to leave them as they are, and
   *     to give new arrays
   */
  public Object withRule(
      Closure f, Closure rule, Object arguments, boolean isLibrary, CallStack stack) {
    Trace trace = state.trace();
    if (trace == null) {
      return f.callOn(stack, arguments);
    }
    boolean isActive = fusion.traced().holdsActive(arguments);
    Object value =
        isLibrary
            ? state.under(
                null,
                () ->
                    f.callOn(
                        stack,
                        Leaves.map(
                            arguments, leaf -> ActiveScalar.replaceAll(leaf, ActiveScalar::value))))
            : isActive
                ? callApart((ShadowTrace) trace, f, arguments, stack)
                : f.callOn(stack, arguments);
    if (!isLibrary && fusion.traced().holdsActive(value)) {
      throw Partials.capturedByRule();
    }
    if (!isActive) {
      return value;
    }
    Object fresh = isLibrary ? value : memory.detached(value);
    Object result = Leaves.map(fresh, leaf -> state.under(null, () -> inOwnCells(leaf)));
    state.run(
        new RuleStep(
            fusion,
            rule,
            Leaves.map(arguments, leaf -> leaf),
            Leaves.map(result, leaf -> leaf),
            stack));
    return result;
  }

  /** A shadow near others' would look as if it had a weight. */
  private Object inOwnCells(Object leaf) {
    if (leaf instanceof ComplexValue complex) {
      return complex.map(this::inOwnCells);
    }
    return Leaves.isFloat(leaf) && !(leaf instanceof ArrayValue)
        ? new ActiveScalar(fusion.compute(Constructors.full(new long[] {1}, leaf)).data())
        : leaf;
  }

  /** The trace stays on, to find what else the function uses. */
  private Object callApart(ShadowTrace trace, Closure f, Object arguments, CallStack stack) {
    Object copies = memory.detached(arguments);
    List<TracedStorage> watched =
        Leaves.of(copies).stream()
            .filter(Leaves::hasDerivative)
            .flatMap(leaf -> HeldArrays.of(leaf).stream())
            .map(trace::traced)
            .toList();
    Object value = f.callOn(stack, copies);
    if (watched.stream().anyMatch(traced -> traced.isWritten)) {
      throw changesArguments();
    }
    return value;
  }

  public static HeddleError changedUnderTwoNames() {
    return changedUnderTwoNames("an array");
  }

  static HeddleError changedUnderTwoNames(String what) {
    return HeddleError.rule(
            "the function changes "
                + what
                + " that it is differentiated with respect to, and reaches the same memory under another name")
        .withHint("pass a `copy`, or take the views of one argument inside the function");
  }

  public static HeddleError changesArguments() {
    return HeddleError.rule(
            "a function with a rule of its own cannot change its arguments while it is differentiated")
        .withHint("return a new array instead");
  }

  public Object checkpoint(Closure f, CallStack stack) {
    Trace trace = state.trace();
    return trace == null ? f.callOn(stack) : trace.checkpoint(() -> f.callOn(stack));
  }

  public Object zerosFor(Object value) {
    return Leaves.map(value, leaf -> memory.derivativeOf(leaf, _ -> null));
  }

  public Object detached(Object value) {
    return memory.detached(value);
  }

  /** Names the loop whose values have taken the memory. */
  public static HeddleError blame(HeddleError outOfMemory, Span loop, long bytes) {
    return outOfMemory.withHint(
        "the loop at "
            + loop.place()
            + " keeps "
            + bytes
            + " bytes for the way back; cut it into stretches, and run each in a function under `checkpoint`");
  }
}
