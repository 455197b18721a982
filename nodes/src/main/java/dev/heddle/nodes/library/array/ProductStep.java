package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A matrix times a matrix or a vector, or a vector times a matrix, into new memory.
 *
 * @param isStrong whether 0 times anything is 0, as in all products of a derivative
 */
record ProductStep(Fusion fusion, NdArray target, NdArray a, NdArray b, boolean isStrong)
    implements Step {
  static NdArray multiply(Fusion fusion, NdArray a, NdArray b, boolean isStrong) {
    NdArray target =
        NdArray.unfilled(
            a.type(),
            LongStream.concat(
                    LongStream.of(a.shape()).limit(a.rank() - 1), LongStream.of(b.shape()).skip(1))
                .toArray());
    fusion.kernels().state().run(new ProductStep(fusion, target, a, b, isStrong));
    return target;
  }

  @Override
  public List<NdArray> reads() {
    return List.of(a, b);
  }

  @Override
  public List<NdArray> writes() {
    return List.of(target);
  }

  @Override
  public Step over(UnaryOperator<NdArray> place) {
    return new ProductStep(fusion, place.apply(target), place.apply(a), place.apply(b), isStrong);
  }

  @Override
  public void execute() {
    Products.multiplyInto(fusion, target, a, b);
    Term result = new Term.Elements(target);
    if (isStrong
        && fusion.reduce(
                Reduction.ANY, DeferredArray.of(target).with(Term.apply(Op.NE, result, result)))
            != 0) {
      NdArray left = b.rank() == 2 ? a.withNewAxis(a.rank()) : a;
      DeferredArray products =
          new DeferredArray(
              Term.apply(Op.STRONG_MUL, new Term.Elements(left), new Term.Elements(b)),
              Shapes.broadcast(left.shape(), b.shape()));
      fusion.assign(target, DeferredArray.of(fusion.reduce(Reduction.SUM, products, a.rank() - 1)));
    }
  }

  @Override
  public @Nullable StepDerivative differentiate(Mode mode) {
    boolean ofA = mode.isActive(a);
    boolean ofB = mode.isActive(b);
    List<NdArray> needs = ofA && ofB ? reads() : List.of(ofA ? b : a);
    return !ofA && !ofB
        ? null
        : new StepDerivative(
            needs,
            writes(),
            false,
            shadows -> {
              if (mode.isReverse()) {
                pullBack(shadows, ofA, ofB);
              } else {
                pushForward(shadows);
              }
            });
  }

  private void pushForward(Shadows shadows) {
    NdArray ofA = shadows.existing(a);
    NdArray ofB = shadows.existing(b);
    if (ofA != null) {
      add(shadows, target, ofA, b);
    }
    if (ofB != null) {
      add(shadows, target, a, ofB);
    }
  }

  private void pullBack(Shadows shadows, boolean ofA, boolean ofB) {
    NdArray weight = shadows.existing(target);
    if (weight != null && ofA) {
      NdArray other = shadows.original(b);
      if (b.rank() == 1) {
        addOuter(shadows, a, weight, other);
      } else if (a.rank() == 1) {
        add(shadows, a, other, weight);
      } else {
        add(shadows, a, weight, other.transposed());
      }
    }
    if (weight != null && ofB) {
      NdArray other = shadows.original(a);
      if (a.rank() == 1) {
        addOuter(shadows, b, other, weight);
      } else if (b.rank() == 1) {
        add(shadows, b, weight, other);
      } else {
        add(shadows, b, other.transposed(), weight);
      }
    }
  }

  private void add(Shadows shadows, NdArray array, NdArray left, NdArray right) {
    NdArray fresh = array.isContiguous() ? shadows.unfilled(array) : null;
    if (fresh != null) {
      fusion.kernels().state().run(new ProductStep(fusion, fresh, left, right, true));
    } else {
      fusion
          .traced()
          .addWeight(shadows, array, new Term.Elements(multiply(fusion, left, right, true)));
    }
  }

  private void addOuter(Shadows shadows, NdArray matrix, NdArray column, NdArray row) {
    Term product =
        Term.apply(Op.STRONG_MUL, new Term.Elements(column.withNewAxis(1)), new Term.Elements(row));
    fusion
        .traced()
        .addWeight(
            shadows, matrix, new DeferredArray(product, matrix.shape()).over(matrix.shape()));
  }
}
