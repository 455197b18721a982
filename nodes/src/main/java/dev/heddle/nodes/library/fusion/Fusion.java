package dev.heddle.nodes.library.fusion;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.ReadAhead;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.runtime.TieredMath;
import dev.heddle.nodes.value.ArrayValue;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;

/** Computes array expressions, each in one pass: in Java if it is small, and else as a kernel. */
public final class Fusion {
  private final PreludeKernels kernels;
  private final Prelude prelude;
  private final ReductionPlans plans = new ReductionPlans();

  public Fusion(PreludeKernels kernels, Prelude prelude) {
    this.kernels = kernels;
    this.prelude = prelude;
  }

  public PreludeKernels kernels() {
    return kernels;
  }

  public Prelude prelude() {
    return prelude;
  }

  public Temporaries temporaries() {
    return new Temporaries(this);
  }

  /** Computes a {@link DeferredArray}, and leaves any other value as it is. */
  public Object force(Object value) {
    return value instanceof DeferredArray deferred ? compute(deferred) : value;
  }

  @TruffleBoundary
  public ArrayValue compute(DeferredArray array) {
    return array.computed(this);
  }

  /**
   * As if {@code source} were computed first. It must broadcast to the target, and is converted.
   */
  public void assign(NdArray target, DeferredArray source) {
    long[] shape = target.shape();
    Shapes.checkAssignable(source.shape(), shape);
    for (NdArray read : source.term().arrays()) {
      if (read.mayOverlap(target) && !read.broadcastTo(shape).isSameView(target)) {
        try (Temporaries temporaries = temporaries()) {
          store(target, DeferredArray.of(temporaries.copy(source)));
        }
        return;
      }
    }
    store(target, source);
  }

  /** No element of the target may be read for another. */
  void store(NdArray target, DeferredArray source) {
    long[] shape = target.shape();
    Term term = source.over(shape).as(target.type());
    List<NdArray> arrays = term.arrays();
    arrays.add(target);

    PreludeKernels.Step step =
        kernels.stepOrNone(target.size(), term.size(), arrays, "expression", "fused.hed", "assign");
    if (step == null || !launch(step, target, term, arrays)) {
      fill(target, values(term));
    }
  }

  private static boolean launch(
      PreludeKernels.Step step, NdArray target, Term term, List<NdArray> arrays) {
    Axes axes = Axes.merged(target.shape(), 0, target.rank(), arrays);
    Formula.Builder builder = new Formula.Builder();
    builder.store(axes.view(target), builder.add(term.withViews(axes::view)));
    return step.run(
        new long[] {axes.rows(), axes.columns()},
        builder.formula(axes.outerRank(), axes.innerRank()),
        builder.operands());
  }

  /** Combines all elements of a source in the working type. A mean is left as a sum. */
  public long reduce(Reduction reduction, DeferredArray source) {
    return plans.reduce(this, reduction, source);
  }

  /** The same along one of several axes, as a new array of the others. */
  public NdArray reduce(Reduction reduction, DeferredArray source, int axis) {
    NdArray result =
        NdArray.unfilled(resultType(reduction, source), NdArray.without(source.shape(), axis));
    new CompiledReduction(this, false, null)
        .reduce(
            Objects.requireNonNull(result.reshaped(result.size())),
            reduction,
            source,
            axis,
            axis + 1);
    return result;
  }

  static ScalarType resultType(Reduction reduction, DeferredArray source) {
    return reduction.givesPosition() ? ScalarType.I64 : source.type();
  }

  /** Writes the elements in row-major order, in Java. */
  public static void fill(NdArray target, LongSupplier values) {
    Cursor cursor = new Cursor(target);
    for (long left = target.size(); left > 0; left--) {
      PreludeKernels.poll(left);
      cursor.write(values.getAsLong());
    }
  }

  /** A term's elements in row-major order, computed in Java. Its arrays must all have one shape. */
  public LongSupplier values(Term term) {
    return switch (term) {
      case Term.Elements(NdArray array) -> ReadAhead.of(array);
      case Term.Scalar scalar -> scalar::bits;
      case Term.Apply(Operation operation, List<Term> operands) -> values(operation, operands);
    };
  }

  private LongSupplier values(Operation operation, List<Term> operands) {
    TieredMath math = prelude.tiered(operation);
    LongSupplier a = values(operands.getFirst());
    if (operands.size() == 1) {
      return () -> Prelude.evaluate(operation, math, a.getAsLong(), 0, 0);
    }
    LongSupplier b = values(operands.get(1));
    if (operands.size() == 2) {
      return () -> Prelude.evaluate(operation, math, a.getAsLong(), b.getAsLong(), 0);
    }
    LongSupplier c = values(operands.get(2));
    return () -> operation.apply(a.getAsLong(), b.getAsLong(), c.getAsLong());
  }
}
