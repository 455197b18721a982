package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two parts of a complex array, of one type and shape, which one pass computes together. */
public final class DeferredComplex implements Deferred {
  private final DeferredArray real;
  private final DeferredArray imag;
  private @Nullable ComplexValue computed;
  private boolean isCounted;

  public DeferredComplex(DeferredArray real, DeferredArray imag) {
    this.real = real;
    this.imag = imag;
  }

  public List<Object> parts() {
    return computed == null ? List.of(real, imag) : List.of(computed.parts());
  }

  /** A new array, the same one each time. */
  ComplexValue computed(Fusion fusion) {
    if (computed == null) {
      NdArray block = NdArray.unfilled(type(), real.size(), 2);
      ComplexValue result = ComplexValue.over(block, real.shape());
      fusion.store(
          List.of(((ArrayValue) result.real()).data(), ((ArrayValue) result.imag()).data()),
          List.of(real, imag));
      if (isCounted) {
        // Whoever has counted this has not counted the result.
        block.storage().pin();
      }
      computed = result;
    }
    return computed;
  }

  /** That of each part. */
  @Override
  public ScalarType type() {
    return real.type();
  }

  @Override
  public String describe() {
    return ComplexType.of(type()).describe(real.rank());
  }

  @Override
  public Storage[] storages() {
    isCounted = true;
    return Stream.concat(Stream.of(real.storages()), Stream.of(imag.storages()))
        .toArray(Storage[]::new);
  }
}
