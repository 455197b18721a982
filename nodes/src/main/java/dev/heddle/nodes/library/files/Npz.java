package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import dev.heddle.language.array.MemoryQuota;
import dev.heddle.language.syntax.NameList;
import dev.heddle.nodes.value.RecordValue;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.StandardOpenOption;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/**
 * NumPy's {@code .npz} archives, as records. The JDK reads a zip's directory only from its own file
 * system.
 */
final class Npz {
  private static final String ENDING = ".npy";

  /** Deflate spends at least 2 bits on 258 bytes. */
  private static final int BEST_COMPRESSION = 1032;

  private Npz() {}

  static RecordValue read(TruffleFile file) throws IOException {
    try (SeekableByteChannel channel = file.newByteChannel(Set.of(StandardOpenOption.READ));
        ZipFile archive = open(channel)) {
      List<ZipArchiveEntry> entries = Collections.list(archive.getEntries());
      BigInteger claimed =
          entries.stream()
              .map(entry -> BigInteger.valueOf(entry.getSize()))
              .reduce(BigInteger.ZERO, BigInteger::add);
      if (claimed.compareTo(BigInteger.valueOf(channel.size() * BEST_COMPRESSION)) > 0) {
        throw new FileRefusal(
            "it is damaged: "
                + channel.size()
                + " bytes cannot hold the "
                + claimed
                + " that it claims");
      }
      MemoryQuota.checkRoom(claimed.longValueExact());
      Set<String> names = new LinkedHashSet<>();
      List<Object> arrays = new ArrayList<>();
      for (ZipArchiveEntry entry : entries) {
        String name = entry.getName();
        if (!name.endsWith(ENDING)
            || !names.add(name.substring(0, name.length() - ENDING.length()))) {
          throw new FileRefusal(
              "its entry " + FileRefusal.quote(name) + " is no .npy file, or occurs twice");
        }
        try (InputStream in = archive.getInputStream(entry)) {
          arrays.add(read(entry, in));
        } catch (IOException e) {
          throw new FileRefusal(
              "in its entry " + FileRefusal.quote(name) + ": " + e.getMessage(),
              e instanceof FileRefusal refusal ? refusal.hint() : null);
        }
      }
      return new RecordValue(NameList.of(List.copyOf(names)), arrays.toArray());
    }
  }

  private static ZipFile open(SeekableByteChannel channel) throws FileRefusal {
    try {
      return ZipFile.builder().setSeekableByteChannel(channel).get();
    } catch (IOException e) {
      throw new FileRefusal("it is no zip archive, or it is truncated");
    }
  }

  private static Object read(ZipArchiveEntry entry, InputStream in) throws IOException {
    CheckedInputStream checked = new CheckedInputStream(in, new CRC32());
    NpyHeader header = NpyHeader.read(checked);
    header.checkSize(entry.getSize() - header.length());
    Object array = Npy.read(header, Channels.newChannel(checked));
    if (checked.getChecksum().getValue() != entry.getCrc()) {
      throw new FileRefusal("it is damaged: its checksum is wrong");
    }
    return array;
  }

  /** Without compression, which gains little on floats, as NumPy's {@code savez}. */
  static void write(Map<String, SavedArray> arrays, WritableByteChannel channel)
      throws IOException {
    try (ZipOutputStream archive =
        new ZipOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 18))) {
      archive.setLevel(Deflater.NO_COMPRESSION);
      for (Map.Entry<String, SavedArray> each : arrays.entrySet()) {
        ZipEntry entry = new ZipEntry(each.getKey() + ENDING);
        // The same arrays then give the same bytes.
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        archive.putNextEntry(entry);
        Npy.write(each.getValue(), Channels.newChannel(archive));
      }
    }
  }
}
