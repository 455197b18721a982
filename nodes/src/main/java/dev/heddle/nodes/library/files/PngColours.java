package dev.heddle.nodes.library.files;

import ar.com.hjg.pngj.ImageInfo;
import ar.com.hjg.pngj.PngjInputException;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Turns the samples of any kind of PNG into grey, RGB or RGBA of 8 or 16 bits. */
final class PngColours {
  private final ImageInfo image;
  private final byte[] palette;

  /** The alpha of each palette entry, or else the samples of the one colour that is transparent. */
  private final byte[] transparency;

  private final ScalarType type;
  private final int channels;

  PngColours(ImageInfo image, byte[] palette, byte[] transparency) {
    this.image = image;
    this.palette = palette;
    this.transparency = transparency;
    type = image.bitDepth == 16 ? ScalarType.U16 : ScalarType.U8;
    channels = image.alpha || transparency.length > 0 ? 4 : image.greyscale ? 1 : 3;
  }

  ScalarType type() {
    return type;
  }

  int channels() {
    return channels;
  }

  int pixelBytes() {
    return channels * type.bytes();
  }

  void expand(byte[] row, int count, MemorySegment pixels) {
    if (image.bitDepth == 8 && !image.indexed && image.channels == channels) {
      MemorySegment.copy(row, 1, pixels, ValueLayout.JAVA_BYTE, 0, count * channels);
      return;
    }
    for (int pixel = 0; pixel < count; pixel++) {
      for (int channel = 0; channel < channels; channel++) {
        int value =
            image.indexed ? fromPalette(sample(row, pixel), channel) : direct(row, pixel, channel);
        long at = (long) pixel * channels + channel;
        if (type == ScalarType.U8) {
          pixels.set(ValueLayout.JAVA_BYTE, at, (byte) value);
        } else {
          pixels.setAtIndex(ValueLayout.JAVA_SHORT_UNALIGNED, at, (short) value);
        }
      }
    }
  }

  private int fromPalette(int entry, int channel) {
    if (3 * entry + 2 >= palette.length) {
      throw new PngjInputException(
          "a pixel has colour " + entry + " of a palette of " + palette.length / 3);
    }
    if (channel < 3) {
      return palette[3 * entry + channel];
    }
    return entry < transparency.length ? transparency[entry] : (int) type.max();
  }

  private int direct(byte[] row, int pixel, int channel) {
    int first = pixel * image.channels;
    if (channel < 3) {
      int value = sample(row, first + (image.greyscale ? 0 : channel));
      return image.packed ? value * 255 / ((1 << image.bitDepth) - 1) : value;
    }
    if (image.alpha) {
      return sample(row, first + image.channels - 1);
    }
    for (int k = 0; k < image.channels; k++) {
      if (sample(row, first + k) != twoBytes(transparency, 2 * k)) {
        return (int) type.max();
      }
    }
    return 0;
  }

  /** A row's first byte names its filter. Small samples fill a byte from its top. */
  private int sample(byte[] row, int index) {
    int depth = image.bitDepth;
    if (depth == 16) {
      return twoBytes(row, 1 + 2 * index);
    }
    int bit = index * depth;
    return (row[1 + bit / 8] >> (8 - depth - bit % 8)) & ((1 << depth) - 1);
  }

  private static int twoBytes(byte[] bytes, int at) {
    return Byte.toUnsignedInt(bytes[at]) << 8 | Byte.toUnsignedInt(bytes[at + 1]);
  }
}
