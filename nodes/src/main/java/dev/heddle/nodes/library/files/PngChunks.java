package dev.heddle.nodes.library.files;

import ar.com.hjg.pngj.ChunkReader;
import ar.com.hjg.pngj.ChunkSeqReaderPng;
import ar.com.hjg.pngj.DeflatedChunksSet;
import ar.com.hjg.pngj.ImageInfo;
import ar.com.hjg.pngj.PngjBadCrcException;
import ar.com.hjg.pngj.PngjException;
import ar.com.hjg.pngj.PngjExceptionInternal;
import ar.com.hjg.pngj.PngjInputException;
import ar.com.hjg.pngj.chunks.PngChunk;
import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleSafepoint;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One pass of PNGJ over a file, which parses only the chunks that decide the pixels. */
final class PngChunks extends ChunkSeqReaderPng {
  private static final byte[] SIGNATURE = {(byte) 0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};

  /** PNGJ allocates what a chunk claims, so each that it parses has a longest length. */
  private static final Map<String, Integer> PARSED =
      Map.of("IHDR", 13, "PLTE", 768, "tRNS", 256, "IEND", 0);

  private final @Nullable DeflatedChunksSet pixels;

  private PngChunks(@Nullable DeflatedChunksSet pixels) {
    super(true);
    this.pixels = pixels;
  }

  /** Reads the file to its end, passing its image data to {@code pixels}, or skipping that. */
  static PngChunks read(TruffleFile file, @Nullable DeflatedChunksSet pixels) throws IOException {
    PngChunks chunks = new PngChunks(pixels);
    try (InputStream in = file.newInputStream()) {
      if (!Arrays.equals(in.readNBytes(SIGNATURE.length), SIGNATURE)) {
        throw new FileRefusal(
            "it does not start as a PNG file does",
            "a picture in another format must be converted, not only renamed");
      }
      chunks.feedAll(SIGNATURE, 0, SIGNATURE.length);
      byte[] buffer = new byte[1 << 16];
      while (!chunks.isDone()) {
        int count = in.read(buffer);
        if (count < 0) {
          throw new FileRefusal("it is truncated after " + chunks.getBytesCount() + " bytes");
        }
        chunks.feedAll(buffer, 0, count);
        TruffleSafepoint.poll(null);
      }
      return chunks;
    } catch (PngjBadCrcException e) {
      throw new FileRefusal("it is damaged: a checksum is wrong at byte " + chunks.getBytesCount());
    } catch (PngjException | PngjExceptionInternal e) {
      throw new FileRefusal("it is damaged: " + String.valueOf(e.getMessage()).strip());
    } finally {
      chunks.close();
    }
  }

  /** The bytes of a chunk that is parsed; none if the file has no such chunk. */
  byte[] data(String id) {
    for (PngChunk chunk : getChunks()) {
      if (chunk.id.equals(id)) {
        return chunk.getRaw().data;
      }
    }
    return new byte[0];
  }

  @Override
  protected void startNewChunk(int length, String id, long offset) {
    // A capital first letter marks a chunk without which the picture cannot be read.
    boolean isKnown = PARSED.containsKey(id) || id.matches("IDAT|[a-z][A-Za-z]{3}");
    if (!isKnown
        || length < 0
        || length > PARSED.getOrDefault(id, Integer.MAX_VALUE)
        || id.equals("IHDR") != (offset == SIGNATURE.length)
        || (id.equals("tRNS") && !fitsAsTransparency(length))) {
      throw new PngjInputException(
          "a chunk %s of %s bytes cannot stand at byte %s"
              .formatted(FileRefusal.quote(id), Integer.toUnsignedString(length), offset));
    }
    super.startNewChunk(length, id, offset);
  }

  @Override
  public boolean shouldSkipContent(int length, String id) {
    return switch (id) {
      case "IDAT" -> pixels == null;
      // It has no meaning beside an alpha channel, though some programs write both.
      case "tRNS" -> getImageInfo().alpha;
      default -> !PARSED.containsKey(id);
    };
  }

  /** Skipped chunks are summed too, so the first pass finds damage anywhere. */
  @Override
  protected ChunkReader createChunkReaderForNewChunk(
      String id, int length, long offset, boolean skip) {
    ChunkReader reader = super.createChunkReaderForNewChunk(id, length, offset, skip);
    reader.setCrcCheck(true);
    return reader;
  }

  @Override
  protected DeflatedChunksSet createIdatSet(String id) {
    return Objects.requireNonNull(pixels);
  }

  private boolean fitsAsTransparency(int length) {
    ImageInfo image = getImageInfo();
    return image.indexed || image.alpha || length == 2 * image.channels;
  }
}
