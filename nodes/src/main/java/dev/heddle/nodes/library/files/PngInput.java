package dev.heddle.nodes.library.files;

import ar.com.hjg.pngj.Deinterlacer;
import ar.com.hjg.pngj.FilterType;
import ar.com.hjg.pngj.IdatSet;
import ar.com.hjg.pngj.ImageInfo;
import ar.com.hjg.pngj.PngjInputException;
import com.oracle.truffle.api.TruffleFile;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Slice;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.zip.Inflater;

/** Takes each row of a PNG file as PNGJ decodes it, and puts it straight into the array. */
final class PngInput extends IdatSet {
  private static final String ENDS_EARLY = "its data ends before the last pixel";
  private static final int LONGEST_SIDE = 1_000_000;
  private static final long MOST_PIXELS = 1L << 30;

  /** Deflate spends at least 2 bits on 258 bytes. */
  private static final int BEST_COMPRESSION = 1032;

  private final Inflater inflater;
  private final PngColours colours;
  private final NdArray picture;
  private final MemorySegment buffer;
  private long missingPixels;
  private List<Integer> lastOrigin = List.of();
  private long rowInPass;

  private PngInput(ImageInfo image, boolean interlaced, PngColours colours, Inflater inflater) {
    super("IDAT", image, interlaced ? new Deinterlacer(image) : null, inflater, null);
    this.inflater = inflater;
    this.colours = colours;
    picture = NdArray.zeros(colours.type(), image.rows, image.cols, colours.channels());
    buffer = MemorySegment.ofArray(new byte[image.cols * colours.pixelBytes()]);
    missingPixels = image.getTotalPixels();
  }

  static NdArray read(TruffleFile file) throws IOException {
    PngChunks outline = PngChunks.read(file, null);
    ImageInfo image = outline.getImageInfo();
    checkSize(image.cols, image.rows);
    if ((long) image.bytesPerRow * image.rows > outline.getIdatBytes() * BEST_COMPRESSION) {
      throw new FileRefusal(
          "it is damaged: %s bytes cannot hold %s x %s pixels"
              .formatted(outline.getIdatBytes(), image.cols, image.rows));
    }
    PngColours colours = new PngColours(image, outline.data("PLTE"), outline.data("tRNS"));
    try (Inflater inflater = new Inflater()) {
      PngInput input = new PngInput(image, outline.isInterlaced(), colours, inflater);
      PngChunks.read(file, input);
      if (input.missingPixels > 0) {
        throw new FileRefusal("it is damaged: " + ENDS_EARLY);
      }
      return colours.channels() == 1 ? input.picture.select(2, 0) : input.picture;
    }
  }

  static void checkSize(long width, long height) throws FileRefusal {
    if (Math.max(width, height) > LONGEST_SIDE || width * height > MOST_PIXELS) {
      throw new FileRefusal(
          "a picture of %s x %s pixels is too large: the limit is %s a side, and %s in all"
              .formatted(width, height, LONGEST_SIDE, MOST_PIXELS));
    }
  }

  @Override
  protected void processBytes(byte[] bytes, int offset, int length) {
    super.processBytes(bytes, offset, length);
    // PNGJ takes this for a bug of its own.
    if (inflater.needsDictionary()) {
      throw new PngjInputException("its data asks for a compression dictionary");
    }
  }

  /** PNGJ would unfilter half a row, and take some unknown filters for its own. */
  @Override
  protected void preProcessRow() {
    if (getRowFilled() < getRowLen()) {
      throw new PngjInputException(ENDS_EARLY);
    }
    int filter = Byte.toUnsignedInt(getInflatedRow()[0]);
    if (!FilterType.isValidStandard(filter)) {
      throw new PngjInputException("a row has the unknown filter " + filter);
    }
    super.preProcessRow();
  }

  @Override
  protected int processRowCallback() {
    NdArray row = nextRow();
    int count = (int) row.length(0);
    MemorySegment pixels = buffer.asSlice(0, (long) count * colours.pixelBytes());
    colours.expand(getUnfilteredRow(), count, pixels);
    ElementStream.fill(row, pixels);
    missingPixels -= count;
    return advanceToNextRow();
  }

  /** A pass of an interlaced picture has only some of its rows and columns. */
  private NdArray nextRow() {
    Deinterlacer pass = getDeinterlacer();
    if (pass == null) {
      return picture.select(0, getRown());
    }
    // Each pass differs from the one before in its first column, its first row or its step.
    List<Integer> origin = List.of(pass.getoX(), pass.getoY(), pass.getdX());
    rowInPass = origin.equals(lastOrigin) ? rowInPass + 1 : 0;
    lastOrigin = origin;
    return picture
        .select(0, pass.getoY() + rowInPass * pass.getdY())
        .slice(0, new Slice(pass.getoX(), pass.getPixelsToRead(), pass.getdX()));
  }
}
