package dev.heddle.nodes.library.files;

import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.library.array.ComplexArrays;
import dev.heddle.nodes.library.array.Constructors;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import java.util.Arrays;

/** An array as a file holds it: a scalar has no axes, and a complex one its parts along a last. */
record SavedArray(NdArray data, boolean isComplex) {
  /** Of an array or a scalar. */
  static SavedArray of(Fusion fusion, Object value) {
    if (value instanceof ComplexValue complex) {
      return new SavedArray(
          complex.rank() > 0
              ? ComplexArrays.pairs(fusion, complex)
              : Constructors.literal(fusion, new long[] {2}, complex.parts()).data(),
          true);
    }
    return new SavedArray(
        value instanceof ArrayValue array
            ? array.data()
            : Constructors.literal(fusion, new long[] {1}, new Object[] {value})
                .data()
                .select(0, 0),
        false);
  }

  long[] shape() {
    return Arrays.copyOf(data.shape(), data.rank() - (isComplex ? 1 : 0));
  }

  long bytes() {
    return data.size() * data.type().bytes();
  }
}
