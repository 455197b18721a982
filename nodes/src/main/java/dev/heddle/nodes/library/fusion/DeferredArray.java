package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Storage;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An array that has not been computed yet. It passes only from an operand to its operator, within
 * one statement, and is computed before anything can change the arrays that it reads.
 */
public final class DeferredArray implements Deferred {
  private Term term;
  private final long[] shape;
  private @Nullable ArrayValue computed;
  private Storage @Nullable [] storages;

  public DeferredArray(Term term, long[] shape) {
    this.term = term;
    this.shape = shape;
  }

  public static DeferredArray of(NdArray array) {
    return new DeferredArray(new Term.Elements(array), array.shape());
  }

  /**
   * Null unless the value is an array, computed or not. A freed one fails here, at its operator, so
   * the position does not depend on what is fused.
   */
  public static @Nullable DeferredArray from(Object value) {
    if (value instanceof ArrayValue array) {
      if (array.data().size() > 0) {
        array.data().storage().checkUsable();
      }
      return of(array.data());
    }
    return value instanceof DeferredArray deferred ? deferred : null;
  }

  /** A new array, the same one each time. */
  ArrayValue computed(Fusion fusion) {
    if (computed == null) {
      NdArray result = NdArray.unfilled(type(), shape);
      fusion.store(result, this);
      if (storages != null) {
        // Whoever has counted this has not counted the result.
        result.storage().pin();
      }
      computed = new ArrayValue(result);
      term = new Term.Elements(result);
    }
    return computed;
  }

  public Term term() {
    return term;
  }

  @Override
  public ScalarType type() {
    return term.type();
  }

  public long[] shape() {
    return shape.clone();
  }

  public boolean hasShape(long[] other) {
    return Arrays.equals(shape, other);
  }

  public int rank() {
    return shape.length;
  }

  public long size() {
    return Shapes.size(shape);
  }

  public DeferredArray as(ScalarType to) {
    return term.type() == to ? this : with(term.as(to));
  }

  /** Another expression of the same shape. */
  public DeferredArray with(Term other) {
    return new DeferredArray(other, shape);
  }

  /** The term with every array in the shape {@code target}, to which this one broadcasts. */
  public Term over(long[] target) {
    return term.isOver(target) ? term : term.withViews(array -> array.broadcastTo(target));
  }

  @Override
  public Storage[] storages() {
    if (storages == null) {
      storages = term.arrays().stream().map(NdArray::storage).toArray(Storage[]::new);
    }
    return storages;
  }
}
