package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.MemoryQuota;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import java.awt.color.CMMException;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** JPEG files, through ImageIO, which holds the picture on the Java heap. */
final class Jpeg {
  private static final long MOST_PIXELS = 1 << 28;
  private static final int LONGEST_SIDE = 65_500;
  private static final float QUALITY = 0.92f;

  /** A block of 8 x 8 pixels takes at least a bit. */
  private static final int MOST_PIXELS_IN_A_BYTE = 512;

  private Jpeg() {}

  static NdArray read(TruffleFile file) throws IOException {
    ImageReader reader = ImageIO.getImageReadersByFormatName("jpeg").next();
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener((_, warning) -> warnings.add(warning));
    try (InputStream in = file.newInputStream();
        ImageInputStream stream = new MemoryCacheImageInputStream(in)) {
      reader.setInput(stream, true, true);
      long pixels = (long) reader.getWidth(0) * reader.getHeight(0);
      if (pixels > Math.min(MOST_PIXELS, file.size() * MOST_PIXELS_IN_A_BYTE)) {
        throw new FileRefusal(
            "it claims "
                + pixels
                + " pixels, more than its size allows or than the limit of "
                + MOST_PIXELS);
      }
      MemoryQuota.checkRoom(pixels);
      BufferedImage image = reader.read(0);
      // The decoder would fill the rest with grey.
      if (warnings.stream()
          .anyMatch(warning -> warning.matches("(?is).*(truncated|premature|bad huffman).*"))) {
        throw new FileRefusal("it is damaged: its data ends before the last pixel");
      }
      return elements(image);
    } catch (IllegalArgumentException | CMMException e) {
      throw new FileRefusal("it is damaged: " + e.getMessage());
    } finally {
      reader.dispose();
    }
  }

  private static NdArray elements(BufferedImage image) {
    int width = image.getWidth();
    int channels = image.getRaster().getNumBands() == 1 ? 1 : 3;
    NdArray picture = NdArray.zeros(ScalarType.U8, image.getHeight(), width, channels);
    int[] pixels = new int[width];
    byte[] row = new byte[width * channels];
    for (int y = 0; y < image.getHeight(); y++) {
      TruffleSafepoint.poll(null);
      // As RGB, grey would get a gamma correction.
      if (channels == 1) {
        image.getRaster().getSamples(0, y, width, 1, 0, pixels);
      } else {
        image.getRGB(0, y, width, 1, pixels, 0, width);
      }
      for (int k = 0; k < row.length; k++) {
        row[k] = (byte) (pixels[k / channels] >> (8 * (channels - 1 - k % channels)));
      }
      ElementStream.fill(picture.select(0, y), MemorySegment.ofArray(row));
    }
    return channels == 1 ? picture.select(2, 0) : picture;
  }

  static void write(NdArray array, OutputStream out) throws IOException {
    boolean isGrey = array.rank() == 2;
    if (array.type() != ScalarType.U8
        || array.size() == 0
        || !(isGrey || (array.rank() == 3 && array.length(2) == 3))) {
      throw new FileRefusal(
          "a .jpg file holds u8 of the shape (height, width) or (height, width, 3), not "
              + array.type()
              + " of "
              + Wording.tuple(array.shape()),
          "a .png file takes more");
    }
    if (Math.max(array.length(0), array.length(1)) > LONGEST_SIDE
        || array.length(0) * array.length(1) > MOST_PIXELS) {
      throw new FileRefusal(
          "a .jpg file has at most "
              + LONGEST_SIDE
              + " pixels a side, and "
              + MOST_PIXELS
              + " in all");
    }
    int width = (int) array.length(1);
    BufferedImage image =
        new BufferedImage(
            width,
            (int) array.length(0),
            isGrey ? BufferedImage.TYPE_BYTE_GRAY : BufferedImage.TYPE_3BYTE_BGR);
    byte[] row = new byte[width * (isGrey ? 1 : 3)];
    ElementStream.reading(
        array,
        elements -> {
          for (int y = 0; y < image.getHeight(); y++) {
            elements.read(MemorySegment.ofArray(row));
            image.getRaster().setDataElements(0, y, width, 1, row);
          }
        });
    ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
    try (ImageOutputStream stream = new MemoryCacheImageOutputStream(out)) {
      ImageWriteParam settings = writer.getDefaultWriteParam();
      settings.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
      settings.setCompressionQuality(QUALITY);
      writer.setOutput(stream);
      writer.write(null, new IIOImage(image, null, null), settings);
    } finally {
      writer.dispose();
    }
  }
}
