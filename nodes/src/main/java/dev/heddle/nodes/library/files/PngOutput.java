package dev.heddle.nodes.library.files;

import ar.com.hjg.pngj.ImageInfo;
import ar.com.hjg.pngj.PngWriter;
import ar.com.hjg.pngj.PngjException;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Set;

/** Writes pixels as they are, and draws any other matrix with the colour map. */
final class PngOutput {
  /** On noisy pictures, zlib's higher levels take several times as long. */
  private static final int COMPRESSION = 3;

  private PngOutput() {}

  static void write(NdArray array, OutputStream out) throws IOException {
    check(array);
    int width = (int) array.length(1);
    int height = (int) array.length(0);
    ScalarType type = array.type();
    ColourMap map = array.rank() == 2 && type != ScalarType.U8 ? ColourMap.fitting(array) : null;
    int channels = map != null ? map.channels() : array.rank() == 2 ? 1 : (int) array.length(2);
    ImageInfo image =
        new ImageInfo(
            width, height, map == null ? type.bits() : 8, channels == 4, channels == 1, false);
    PngWriter writer = new PngWriter(out, image);
    // PNGJ would only log a failure to close.
    writer.setShouldCloseStream(false);
    writer.setCompLevel(COMPRESSION);
    int[] row = new int[image.samplesPerRow];
    try {
      ElementStream.reading(
          array,
          elements -> {
            for (int r = 0; r < height; r++) {
              for (int k = 0; k < row.length; k += map == null ? 1 : channels) {
                if (map == null) {
                  row[k] = (int) elements.read();
                } else {
                  map.paint(elements.read(), row, k);
                }
              }
              writer.writeRowInt(row);
            }
          });
      writer.end();
    } catch (PngjException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw e;
    }
  }

  private static void check(NdArray array) throws FileRefusal {
    boolean hasChannels = array.rank() == 3 && Set.of(1L, 3L, 4L).contains(array.length(2));
    if ((array.rank() != 2 && !hasChannels) || array.size() == 0) {
      throw new FileRefusal(
          "an array of shape " + Wording.tuple(array.shape()) + " is not a picture",
          "a picture has the shape (height, width), or (height, width, 3) or (height, width, 4) for colour");
    }
    if (hasChannels && array.type() != ScalarType.U8 && array.type() != ScalarType.U16) {
      throw new FileRefusal(
          "the channels of a picture must be u8 or u16, not " + array.type(),
          "convert it, as in `u8(round(255 * a))` for values from 0 to 1");
    }
    PngInput.checkSize(array.length(1), array.length(0));
  }
}
