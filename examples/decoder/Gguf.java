import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A mapped GGUF file: its settings by key, and the bytes of each tensor by name. */
record Gguf(Map<String, Object> settings, Map<String, MemorySegment> tensors) {
  static final int MAGIC = 0x46554747;
  static final int VERSION = 3;
  static final int ALIGNMENT = 32;

  // The types of settings, and then of tensors.
  static final int U32 = 4;
  static final int FLOAT = 6;
  static final int STRING = 8;
  static final int F32 = 0;
  static final int Q8_0 = 8;

  static final int BLOCK = 32;
  static final int BLOCK_BYTES = 34;

  private record Place(long offset, long bytes) {}

  /** The mapping lasts as long as the arena. */
  static Gguf map(Path path, Arena arena) throws IOException {
    MemorySegment file;
    try (FileChannel channel = FileChannel.open(path)) {
      file = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
    }
    ByteBuffer in =
        file.asSlice(0, Math.min(file.byteSize(), 1 << 30))
            .asByteBuffer()
            .order(ByteOrder.LITTLE_ENDIAN);
    if (in.remaining() < Long.BYTES || in.getInt() != MAGIC || in.getInt() != VERSION) {
      throw new IOException("it is not a GGUF file of version " + VERSION);
    }
    try {
      return read(file, in);
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IOException("it is cut short", e);
    }
  }

  private static Gguf read(MemorySegment file, ByteBuffer in) throws IOException {
    long tensorCount = in.getLong();
    Map<String, Object> settings = new HashMap<>();
    for (long left = in.getLong(); left > 0; left--) {
      settings.put(string(in), value(in, in.getInt()));
    }
    Map<String, Place> places = new HashMap<>();
    for (long left = tensorCount; left > 0; left--) {
      String name = string(in);
      int rank = in.getInt();
      long count = 1;
      for (int axis = 0; axis < rank; axis++) {
        count *= in.getLong();
      }
      if (in.getInt() != (rank == 1 ? F32 : Q8_0)) {
        throw new IOException("the tensor " + name + " is not " + (rank == 1 ? "F32" : "Q8_0"));
      }
      places.put(name, new Place(in.getLong(), bytes(rank, count)));
    }
    long alignment = ((Number) settings.getOrDefault("general.alignment", ALIGNMENT)).longValue();
    long data = Math.ceilDiv(in.position(), alignment) * alignment;
    Map<String, MemorySegment> tensors = new HashMap<>();
    places.forEach((name, at) -> tensors.put(name, file.asSlice(data + at.offset, at.bytes)));
    return new Gguf(settings, tensors);
  }

  /** Vectors are F32, and matrices Q8_0. */
  static long bytes(int rank, long count) {
    return rank == 1 ? count * Float.BYTES : count / BLOCK * BLOCK_BYTES;
  }

  private static String string(ByteBuffer in) {
    ByteBuffer text = in.slice(in.position() + Long.BYTES, (int) in.getLong());
    in.position(in.position() + text.remaining());
    return StandardCharsets.UTF_8.decode(text).toString();
  }

  private static Object value(ByteBuffer in, int type) throws IOException {
    return switch (type) {
      case 0, 1, 7 -> in.get();
      case 2, 3 -> in.getShort();
      case U32, 5 -> in.getInt();
      case FLOAT -> in.getFloat();
      case STRING -> string(in);
      case 9 -> {
        int each = in.getInt();
        List<Object> values = new ArrayList<>();
        for (long left = in.getLong(); left > 0; left--) {
          values.add(value(in, each));
        }
        yield values;
      }
      case 10, 11 -> in.getLong();
      case 12 -> in.getDouble();
      default -> throw new IOException("a setting has the unknown type " + type);
    };
  }

  Number number(String key) throws IOException {
    if (settings.get(key) instanceof Number number) {
      return number;
    }
    throw new IOException("it has no number " + key);
  }
}
