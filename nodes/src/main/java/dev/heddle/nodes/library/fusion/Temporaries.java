package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Arrays that no program sees. They are freed at once, since the garbage collector would be late.
 */
public final class Temporaries implements AutoCloseable {
  private final Fusion fusion;
  private final List<NdArray> arrays = new ArrayList<>();

  Temporaries(Fusion fusion) {
    this.fusion = fusion;
  }

  public NdArray zeros(ScalarType type, long... shape) {
    return adopt(NdArray.zeros(type, shape));
  }

  public NdArray unfilled(ScalarType type, long... shape) {
    return adopt(NdArray.unfilled(type, shape));
  }

  public NdArray adopt(NdArray array) {
    arrays.add(array);
    return array;
  }

  public NdArray copy(DeferredArray source) {
    NdArray copy = unfilled(source.type(), source.shape());
    fusion.store(copy, source);
    return copy;
  }

  /** A view in another shape, of a copy if need be. */
  public NdArray reshaped(NdArray array, long... shape) {
    NdArray view = array.reshaped(shape);
    return view != null
        ? view
        : Objects.requireNonNull(copy(DeferredArray.of(array)).reshaped(shape));
  }

  @Override
  public void close() {
    // One that a derivative follows lasts as long as that counts a reference to it.
    arrays.stream()
        .map(NdArray::storage)
        .filter(storage -> !storage.isTraced())
        .forEach(Storage::free);
  }
}
