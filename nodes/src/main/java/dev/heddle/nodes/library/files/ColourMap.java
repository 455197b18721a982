package dev.heddle.nodes.library.files;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.figures.ColourScale;
import java.io.IOException;
import java.util.Arrays;

/** Colours the values of one array, from dark at its least to light at its greatest. */
final class ColourMap {
  private final ScalarType type;
  private double least = Double.POSITIVE_INFINITY;
  private double greatest = Double.NEGATIVE_INFINITY;
  private boolean hasNan;

  private ColourMap(ScalarType type) {
    this.type = type;
    if (type == ScalarType.BOOL) {
      least = 0;
      greatest = 1;
    }
  }

  static ColourMap fitting(NdArray array) throws IOException {
    ColourMap map = new ColourMap(array.type());
    ElementStream.reading(
        array,
        elements -> {
          for (long left = array.size(); left > 0; left--) {
            map.include(map.value(elements.read()));
          }
        });
    return map;
  }

  /** NaN is transparent, which takes a fourth channel. */
  int channels() {
    return hasNan ? 4 : 3;
  }

  void paint(long bits, int[] row, int at) {
    double value = value(bits);
    if (Double.isNaN(value)) {
      Arrays.fill(row, at, at + 4, 0);
      return;
    }
    int rgb = ColourScale.rgb(fraction(value));
    for (int channel = 0; channel < 3; channel++) {
      row[at + channel] = (rgb >> (16 - 8 * channel)) & 0xff;
    }
    if (hasNan) {
      row[at + 3] = 255;
    }
  }

  private void include(double value) {
    hasNan |= Double.isNaN(value);
    if (Double.isFinite(value)) {
      least = Math.min(least, value);
      greatest = Math.max(greatest, value);
    }
  }

  private double fraction(double value) {
    if (Double.isInfinite(value)) {
      return value > 0 ? 1 : 0;
    }
    if (least == greatest) {
      return 0.5;
    }
    double scale = Double.isInfinite(greatest - least) ? 0.5 : 1;
    return (scale * value - scale * least) / (scale * greatest - scale * least);
  }

  private double value(long bits) {
    if (type.isFloat()) {
      return type.decode(bits);
    }
    return type == ScalarType.U64 && bits < 0 ? 0x1p64 + (double) bits : (double) bits;
  }
}
