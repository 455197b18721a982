package dev.heddle.nodes.library.fusion;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.derivative.Partials;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Trace;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.HeldArrays;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.Scalars;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The operations on arrays that a {@link Trace} must hear of, and those that derivatives are made
 * from.
 */
public final class TracedArrays {
  private final Fusion fusion;
  private final ContextState state;

  TracedArrays(Fusion fusion) {
    this.fusion = fusion;
    state = fusion.kernels().state();
  }

  public boolean isOn() {
    return state.trace() != null;
  }

  public boolean isActive(NdArray array) {
    Trace trace = array.storage().isTraced() ? state.trace() : null;
    return trace != null && array.type().isFloat() && trace.isActive(array.storage());
  }

  public boolean isActive(Term term) {
    return isOn() && TermDerivatives.isActive(term, this::isActive);
  }

  /** Whether any part of the value is, or anything that a function in it has captured. */
  @TruffleBoundary
  public boolean holdsActive(Object value) {
    return isOn() && HeldArrays.of(value).stream().anyMatch(this::isActive);
  }

  public void refuseIfActive(Object value, String operation) {
    if (holdsActive(value)) {
      throw Partials.noDerivative(operation);
    }
  }

  /** Whether a store must be a step. */
  boolean concerns(NdArray target, DeferredArray source) {
    Trace trace = state.trace();
    return trace != null && (trace.knows(target.storage()) || isActive(source.term()));
  }

  /** Every array of the term has the target's shape. */
  public void store(NdArray target, Term term, boolean isFresh) {
    if (target.size() > 0) {
      state.run(new StoreStep(fusion, target, term, isFresh));
    }
  }

  /** The value in a view of one element. */
  @TruffleBoundary
  public Object element(NdArray view) {
    return isActive(view)
        ? scalar(new Term.Elements(vectorOf(view)))
        : Scalars.box(view.type(), view.load(view.offset()));
  }

  static NdArray vectorOf(NdArray element) {
    return element.view(element.offset(), new long[] {1}, new long[] {1});
  }

  /** Computes an expression of arrays of the shape (1). */
  public Object scalar(Term term) {
    if (!isActive(term)) {
      return Scalars.box(term.type(), fusion.values(term).getAsLong());
    }
    NdArray cell = Objects.requireNonNull(state.trace()).cell(term.type());
    store(cell, term, true);
    return new ActiveScalar(cell);
  }

  /** A scalar as part of an expression. */
  public static Term termOf(Object scalar, ScalarType type) {
    return scalar instanceof ActiveScalar active
        ? new Term.Elements(active.cell()).as(type)
        : scalar instanceof Literal literal
            ? new Term.Scalar(type, literal.bitsAs(type), true)
            : new Term.Scalar(type, Scalars.convert(scalar, type), false);
  }

  /** Along an axis; for a negative one, of all elements, in the shape (1). */
  public NdArray sum(DeferredArray source, int axis) {
    Trace trace = state.trace();
    long[] shape = source.shape();
    NdArray target =
        axis >= 0
            ? NdArray.unfilled(source.type(), NdArray.without(shape, axis))
            : trace != null ? trace.cell(source.type()) : NdArray.unfilled(source.type(), 1);
    state.run(
        new SumStep(
            fusion, target, source.over(shape), LongStream.of(shape).boxed().toList(), axis));
    return target;
  }

  /**
   * Adds to an array's shadow. Where the array repeats an element, the weights are summed first.
   */
  public void addWeight(Shadows shadows, NdArray array, Term weight) {
    if (array.size() == 0) {
      return;
    }
    if (array.repeats()) {
      int axis =
          IntStream.range(0, array.rank())
              .filter(each -> array.stride(each) == 0 && array.length(each) > 1)
              .findFirst()
              .orElseThrow();
      boolean isWhole = array.span() == 1;
      NdArray sums =
          sum(
              new DeferredArray(weight.as(weight.type().computedIn()), array.shape()),
              isWhole ? -1 : axis);
      addWeight(
          shadows, isWhole ? vectorOf(array) : array.select(axis, 0), new Term.Elements(sums));
      return;
    }
    Term sum = withWeight(shadows, array, weight);
    store(shadows.shadow(array), sum, false);
  }

  /**
   * What the array's shadow is to hold once it has the weight. A new one is left unfilled for that.
   */
  static Term withWeight(Shadows shadows, NdArray array, Term weight) {
    Term typed = weight.as(array.type());
    return shadows.unfilled(array) != null
        ? withoutNegativeZero(typed)
        : Term.apply(Op.ADD, new Term.Elements(shadows.shadow(array)), typed);
  }

  /** A derivative of 0 has no sign. */
  public static Term withoutNegativeZero(Term term) {
    return Term.apply(Op.ADD, term, new Term.Scalar(term.type(), 0, true));
  }

  /** Must come before {@code free}. */
  public void beforeFree(Storage storage) {
    Trace trace = state.trace();
    if (trace != null) {
      trace.beforeFree(storage);
    }
  }

  /** For a list that has just been given an item. */
  public void noteChanged(ListValue list) {
    Trace trace = state.trace();
    if (trace != null) {
      trace.noteChanged(list);
    }
  }
}
