package dev.heddle.nodes.fusion;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import org.jspecify.annotations.Nullable;

/**
 * An array that has not been computed yet. It passes only from an operand to its operator, within
 * one statement, and is computed before anything can change the arrays that it reads.
 */
public final class Deferred {
  private Term term;
  private final long[] shape;
  private @Nullable ArrayValue computed;

  public Deferred(Term term, long[] shape) {
    this.term = term;
    this.shape = shape;
  }

  public static Deferred of(NdArray array) {
    return new Deferred(new Term.Elements(array), array.shape());
  }

  /** Null unless the value is an array, computed or not. */
  public static @Nullable Deferred from(Object value) {
    return value instanceof Deferred deferred
        ? deferred
        : value instanceof ArrayValue array ? of(array.data()) : null;
  }

  /** Leaves any other value as it is. */
  public static Object force(Object value) {
    return value instanceof Deferred deferred ? deferred.force() : value;
  }

  /** A new array, the same one each time. */
  @TruffleBoundary
  public ArrayValue force() {
    if (computed == null) {
      NdArray result = NdArray.unfilled(type(), shape);
      Assignment.store(result, this);
      computed = new ArrayValue(result);
      term = new Term.Elements(result);
    }
    return computed;
  }

  public Term term() {
    return term;
  }

  public ScalarType type() {
    return term.type();
  }

  public long[] shape() {
    return shape.clone();
  }

  public int rank() {
    return shape.length;
  }

  public long size() {
    return Shapes.size(shape);
  }

  public Deferred as(ScalarType to) {
    return with(term.as(to));
  }

  /** Another expression of the same shape. */
  public Deferred with(Term other) {
    return new Deferred(other, shape);
  }

  /** The term with every array in the shape {@code target}, to which this one broadcasts. */
  public Term over(long[] target) {
    return term.withViews(array -> array.broadcastTo(target));
  }
}
