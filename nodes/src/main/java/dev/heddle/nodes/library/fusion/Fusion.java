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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Computes array expressions, each in one pass: in Java if it is small, and else as a kernel. */
public final class Fusion {
  private final PreludeKernels kernels;
  private final Prelude prelude;
  private final ReductionPlans plans = new ReductionPlans();
  private final StorePlans stores;
  private final TracedArrays traced;

  @SuppressWarnings("NullAway") // The parts only keep `this` while they are constructed.
  public Fusion(PreludeKernels kernels, Prelude prelude) {
    this.kernels = kernels;
    this.prelude = prelude;
    stores = new StorePlans(this);
    traced = new TracedArrays(this);
  }

  public PreludeKernels kernels() {
    return kernels;
  }

  public Prelude prelude() {
    return prelude;
  }

  StorePlans stores() {
    return stores;
  }

  public TracedArrays traced() {
    return traced;
  }

  public Temporaries temporaries() {
    return new Temporaries(this);
  }

  /** Computes a {@link Deferred} array, and leaves any other value as it is. */
  public Object force(Object value) {
    return value instanceof Deferred deferred ? compute(deferred) : value;
  }

  @TruffleBoundary
  public Object compute(Deferred array) {
    return array instanceof DeferredComplex complex
        ? complex.computed(this)
        : compute((DeferredArray) array);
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
    store(List.of(target), List.of(source));
  }

  /** The same for several targets of one shape, in one pass. */
  void store(List<NdArray> targets, List<DeferredArray> sources) {
    if (traced.isOn()
        && IntStream.range(0, targets.size())
            .anyMatch(i -> traced.concerns(targets.get(i), sources.get(i)))) {
      for (int i = 0; i < targets.size(); i++) {
        NdArray target =
            targets.get(i).rank() == 0 ? TracedArrays.vectorOf(targets.get(i)) : targets.get(i);
        traced.store(target, sources.get(i).over(target.shape()).as(target.type()), false);
      }
      return;
    }
    NdArray first = targets.getFirst();
    List<Term> terms = new ArrayList<>();
    for (DeferredArray source : sources) {
      terms.add(source.over(first.shape()).as(first.type()));
    }
    if (PreludeKernels.isSmall(first.size())) {
      pass(targets, terms);
    } else {
      stores.store(targets, terms);
    }
  }

  /** No trace hears of it. Gives whether it took a launch. */
  boolean pass(List<NdArray> targets, List<Term> terms) {
    int steps = 0;
    for (Term term : terms) {
      steps += term.size();
    }
    PreludeKernels.Step step =
        kernels.stepOrNone(
            targets.getFirst().size(),
            steps,
            arraysOf(targets, terms),
            "expression",
            "fused.hed",
            "assign");
    if (step != null && launch(step, targets, terms)) {
      return true;
    }
    for (int i = 0; i < terms.size(); i++) {
      fill(targets.get(i), values(terms.get(i)));
    }
    return false;
  }

  private static List<NdArray> arraysOf(List<NdArray> targets, List<Term> terms) {
    List<NdArray> arrays = new ArrayList<>();
    for (Term term : terms) {
      term.addArrays(arrays);
    }
    arrays.addAll(targets);
    return arrays;
  }

  static boolean launch(PreludeKernels.Step step, List<NdArray> targets, List<Term> terms) {
    List<NdArray> arrays = arraysOf(targets, terms);
    Axes axes = Axes.merged(targets.getFirst().shape(), 0, targets.getFirst().rank(), arrays);
    Formula.Builder builder = new Formula.Builder();
    // All loads come first, so that LLVM may share what the terms have in common.
    int[] results = new int[terms.size()];
    for (int i = 0; i < results.length; i++) {
      results[i] = builder.add(terms.get(i).withViews(axes::view));
    }
    for (int i = 0; i < results.length; i++) {
      builder.store(axes.view(targets.get(i)), results[i]);
    }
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
    reduce(result, reduction, source, axis);
    return result;
  }

  /** The result is contiguous. */
  void reduce(NdArray result, Reduction reduction, DeferredArray source, int axis) {
    new CompiledReduction(this, false, null)
        .reduce(
            Objects.requireNonNull(result.reshaped(result.size())),
            reduction,
            source,
            axis,
            axis + 1);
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
