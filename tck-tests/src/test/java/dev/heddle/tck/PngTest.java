package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.junit.jupiter.api.Test;

/** PNG files, held to the JDK's own reader and writer. */
class PngTest extends InFolder {
  private static final int[][] SIZES = {{1, 1}, {3, 2}, {1, 9}, {19, 11}};
  private static final int AFTER_HEADER = 33;

  private final Random random = new Random(1);

  @Test
  void greyAndColourLoadExactly() throws IOException {
    for (int depth : new int[] {1, 2, 4, 8, 16}) {
      int type = depth == 16 ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE;
      loadsExactly(ImageTypeSpecifier.createGrayscale(depth, type, false), 0);
      if (depth >= 8) {
        loadsExactly(ImageTypeSpecifier.createGrayscale(depth, type, false, false), 0, 0, 0, 1);
        loadsExactly(colour(type, 0, 1, 2), 0, 1, 2);
        loadsExactly(colour(type, 0, 1, 2, 3), 0, 1, 2, 3);
      }
    }
  }

  @Test
  void palettesBecomeColours() throws IOException {
    for (int depth : new int[] {1, 2, 4, 8}) {
      for (boolean hasAlpha : List.of(false, true)) {
        BufferedImage image = noise(palette(depth, hasAlpha), 19, 11);
        int[] expected =
            Arrays.stream(image.getRGB(0, 0, 19, 11, null, 0, 19))
                .flatMap(argb ->
                    IntStream.of(16, 8, 0, 24)
                        .limit(hasAlpha ? 4 : 3)
                        .map(shift -> argb >> shift & 255))
                .toArray();
        for (boolean interlaced : List.of(false, true)) {
          put(encode(image, interlaced));
          assertArrayEquals(expected, heddle.integers("load(\"a.png\")"));
        }
      }
    }
  }

  @Test
  void aTransparentColourBecomesAlpha() throws IOException {
    heddle.eval("save(\"a.png\", u8([[7, 9]]))");
    put(withChunk(Files.readAllBytes(folder.resolve("a.png")), "tRNS", new byte[] {0, 9}));
    assertEquals("[[[7, 7, 7, 255], [9, 9, 9, 0]]]", heddle.show("load(\"a.png\")"));
  }

  @Test
  void savedPixelsAreExact() throws IOException {
    for (String type : List.of("u8", "u16")) {
      for (int channels : new int[] {1, 3, 4}) {
        heddle.eval(
            "a = reshape(%s(arange(1200) * 997), (15, 20, 4))[::-1, 3:, :%s]"
                .formatted(type, channels));
        assertArrayEquals(heddle.integers("a"), samples(saved("a")));
      }
    }
    assertArrayEquals(new int[] {0, 200, 100, 255}, samples(saved("u8([[0, 100], [200, 255]]).T")));
    assertEquals("(2, 2)", heddle.show("load(\"a.png\").shape"));
  }

  @Test
  void otherMatricesAreDrawnFromDarkToLight() throws IOException {
    int[] ramp = colours("reshape(arange(33), (1, 33))");
    for (int k = 1; k < ramp.length; k++) {
      assertTrue(lightness(ramp[k]) > lightness(ramp[k - 1]));
    }
    int[] ends = {ramp[0], ramp[16], ramp[32]};
    assertArrayEquals(ends, colours("f32([[-3, 0, 3]])"));
    assertArrayEquals(ends, colours("[[-1.7e308, 0, 1.7e308]]"));
    assertArrayEquals(ends, colours("[[-inf, 5, inf]]"));
    assertArrayEquals(ends, colours("[[u64(0), u64(1) << 63, ~u64(0)]]"));
    assertArrayEquals(new int[] {ramp[16], ramp[16]}, colours("[[7, 7]]"));
    assertArrayEquals(new int[] {ramp[0], 0, ramp[32]}, colours("[[1, nan, 2]]"));
    assertArrayEquals(new int[] {0}, colours("[[nan]]"));
    assertArrayEquals(new int[] {ramp[32]}, colours("[[true]]"));
  }

  @Test
  void whatIsNoPictureIsRefused() throws IOException {
    heddle.assertRefused("save(\"a.png\", zeros(4))", "shape (4,) is not a picture");
    heddle.assertRefused("save(\"a.png\", zeros((0, 4)))", "shape (0, 4) is not a picture");
    heddle.assertRefused("save(\"a.png\", zeros((2, 2, 3)))", "must be u8 or u16, not f64");
    heddle.assertRefused("save(\"a.png\", zeros((1, 1000001), u8))", "too large");
    ImageIO.write(
        new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB),
        "bmp",
        folder.resolve("a.png").toFile());
    heddle.assertRefused("load(\"a.png\")", "does not start as a PNG file does");
  }

  @Test
  void aHeaderCannotClaimMoreThanTheFileHolds() throws IOException {
    byte[] png = encode(noise(palette(4, true), 9, 9), false);
    put(resealed(ByteBuffer.wrap(png).putInt(16, 30_000).putInt(20, 30_000).array()));
    heddle.assertRefused("load(\"a.png\")", "cannot hold 30000 x 30000 pixels");
    put(resealed(ByteBuffer.wrap(png).putInt(16, 900_000).putInt(20, 900_000).array()));
    heddle.assertRefused("load(\"a.png\")", "too large");
    put(resealed(ByteBuffer.wrap(png).putInt(16, 9).putInt(20, 10).array()));
    heddle.assertRefused("load(\"a.png\")", "ends before the last pixel");
  }

  @Test
  void noCutLoadsAndNoDamageCrashes() throws IOException {
    for (ImageTypeSpecifier kind :
        List.of(palette(2, true), colour(DataBuffer.TYPE_BYTE, 0, 1, 2))) {
      byte[] whole = encode(noise(kind, 3, 3), kind.getNumBands() == 1);
      for (int at = 0; at < whole.length; at++) {
        put(Arrays.copyOf(whole, at));
        assertFalse(heddle.loads("a.png"), "cut at " + at);
        for (int flip : new int[] {1, 2, 4, 0x80, 0xff}) {
          byte[] damaged = whole.clone();
          damaged[at] ^= (byte) flip;
          put(damaged);
          assertFalse(heddle.loads("a.png"), "damage at " + at);
          // With right checksums, the damage reaches the decoder, and may be another picture.
          put(resealed(damaged));
          heddle.loads("a.png");
        }
      }
    }
  }

  @Test
  void chunksThatPngjTripsOverAreRefused() throws IOException {
    byte[] png = encode(noise(colour(DataBuffer.TYPE_BYTE, 0, 1, 2), 2, 2), false);
    put(withChunk(png, "tRNS", new byte[1]));
    heddle.assertRefused("load(\"a.png\")", "\"tRNS\" of 1 bytes");
    try (Deflater deflater = new Deflater()) {
      byte[] data = new byte[32];
      deflater.setDictionary(data);
      deflater.finish();
      put(withChunk(png, "IDAT", Arrays.copyOf(data, deflater.deflate(data))));
    }
    heddle.assertRefused("load(\"a.png\")", "dictionary");
  }

  /** {@code bands} says which of the file's samples each loaded channel holds. */
  private void loadsExactly(ImageTypeSpecifier kind, int... bands) throws IOException {
    int depth = kind.getBitsPerBand(0);
    int scale = depth < 8 ? 255 / ((1 << depth) - 1) : 1;
    for (int[] size : SIZES) {
      BufferedImage image = noise(kind, size[0], size[1]);
      int[] samples = samples(image);
      int[] expected =
          IntStream.range(0, size[0] * size[1])
              .flatMap(pixel ->
                  Arrays.stream(bands)
                      .map(band -> samples[pixel * kind.getNumBands() + band] * scale))
              .toArray();
      for (boolean interlaced : List.of(false, true)) {
        put(encode(image, interlaced));
        assertArrayEquals(expected, heddle.integers("load(\"a.png\")"));
        assertEquals(
            "(%s, (%s, %s%s))"
                .formatted(
                    depth == 16 ? "u16" : "u8",
                    size[1],
                    size[0],
                    bands.length == 1 ? "" : ", " + bands.length),
            heddle.show("(load(\"a.png\").dtype, load(\"a.png\").shape)"));
      }
    }
  }

  private static ImageTypeSpecifier colour(int type, int... bands) {
    return ImageTypeSpecifier.createInterleaved(
        ColorSpace.getInstance(ColorSpace.CS_sRGB), bands, type, bands.length == 4, false);
  }

  private ImageTypeSpecifier palette(int depth, boolean hasAlpha) {
    IndexColorModel model =
        new IndexColorModel(
            depth,
            1 << depth,
            random.ints(1 << depth).toArray(),
            0,
            hasAlpha,
            -1,
            DataBuffer.TYPE_BYTE);
    return new ImageTypeSpecifier(model, model.createCompatibleSampleModel(1, 1));
  }

  private BufferedImage noise(ImageTypeSpecifier kind, int width, int height) {
    BufferedImage image = kind.createBufferedImage(width, height);
    int count = width * height * kind.getNumBands();
    image
        .getRaster()
        .setPixels(
            0, 0, width, height, random.ints(count, 0, 1 << kind.getBitsPerBand(0)).toArray());
    return image;
  }

  private static byte[] encode(BufferedImage image, boolean interlaced) throws IOException {
    ImageWriter writer = ImageIO.getImageWritersByFormatName("png").next();
    ImageWriteParam options = writer.getDefaultWriteParam();
    options.setProgressiveMode(
        interlaced ? ImageWriteParam.MODE_DEFAULT : ImageWriteParam.MODE_DISABLED);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
      writer.setOutput(out);
      writer.write(null, new IIOImage(image, null, null), options);
    }
    return bytes.toByteArray();
  }

  private static byte[] withChunk(byte[] png, String id, byte[] data) {
    return resealed(
        ByteBuffer.allocate(png.length + data.length + 12)
            .put(png, 0, AFTER_HEADER)
            .putInt(data.length)
            .put(id.getBytes(StandardCharsets.US_ASCII))
            .put(data)
            .putInt(0)
            .put(png, AFTER_HEADER, png.length - AFTER_HEADER)
            .array());
  }

  /** Recomputes the checksum of each chunk that fits the file. */
  private static byte[] resealed(byte[] png) {
    ByteBuffer file = ByteBuffer.wrap(png);
    for (int at = 8; at + 12 <= png.length; at += file.getInt(at) + 12) {
      int length = file.getInt(at);
      if (length < 0 || length > png.length - at - 12) {
        break;
      }
      CRC32 sum = new CRC32();
      sum.update(png, at + 4, length + 4);
      file.putInt(at + 8 + length, (int) sum.getValue());
    }
    return png;
  }

  private void put(byte[] png) throws IOException {
    Files.write(folder.resolve("a.png"), png);
  }

  private BufferedImage saved(String array) throws IOException {
    heddle.eval("save(\"a.png\", " + array + ")");
    return ImageIO.read(folder.resolve("a.png").toFile());
  }

  private int[] colours(String row) throws IOException {
    BufferedImage image = saved(row);
    return image.getRGB(0, 0, image.getWidth(), 1, null, 0, image.getWidth());
  }

  private static int[] samples(BufferedImage image) {
    return image.getRaster().getPixels(0, 0, image.getWidth(), image.getHeight(), (int[]) null);
  }

  static double lightness(int rgb) {
    return 0.3 * (rgb >> 16 & 255) + 0.59 * (rgb >> 8 & 255) + 0.11 * (rgb & 255);
  }
}
