package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import dev.heddle.language.array.ElementBytes;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** NumPy's {@code .npy} files. Elements pass through a buffer that fits the processor's cache. */
final class Npy {
  private static final long BUFFER = 1 << 18;

  private Npy() {}

  static Object read(TruffleFile file, @Nullable MappedFile mapped) throws IOException {
    try (SeekableByteChannel channel = file.newByteChannel(Set.of(StandardOpenOption.READ))) {
      NpyHeader header = NpyHeader.read(Channels.newInputStream(channel));
      header.checkSize(channel.size() - channel.position());
      return mapped == null ? read(header, channel) : mapped.array(header, channel.position());
    }
  }

  /** Reads the elements of an array whose size has been checked. */
  static Object read(NpyHeader header, ReadableByteChannel channel) throws IOException {
    long bytes = header.dataBytes().longValueExact();
    if (header.isComplex()) {
      return readComplex(channel, header, bytes);
    }
    NdArray array = NdArray.zeros(header.type(), header.shape());
    ElementStream.writing(
        header.fortranOrder() ? array.transposed() : array,
        elements -> readElements(channel, header, bytes, elements));
    return ArrayValue.orElement(array);
  }

  private static ComplexValue readComplex(ReadableByteChannel channel, NpyHeader header, long bytes)
      throws IOException {
    NdArray block = NdArray.zeros(header.type(), bytes / header.type().bytes());
    long[] shape = header.shape();
    ComplexValue array = shape.length == 0 ? null : ComplexValue.over(block, shape);
    NdArray pairs =
        array == null || !header.fortranOrder()
            ? block
            : Objects.requireNonNull(
                array.map(part -> new ArrayValue(((ArrayValue) part).data().transposed())).pairs());
    ElementStream.writing(pairs, elements -> readElements(channel, header, bytes, elements));
    return array == null ? ComplexValue.ofPairs(block) : array;
  }

  static void write(SavedArray array, WritableByteChannel channel) throws IOException {
    drain(NpyHeader.of(array), channel);
    writeElements(array, channel);
  }

  static void writeElements(SavedArray array, WritableByteChannel channel) throws IOException {
    long bytes = array.bytes();
    ElementStream.reading(
        array.data(),
        elements -> {
          try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(Math.min(BUFFER, bytes), Long.BYTES);
            for (long left = bytes; left > 0; left -= BUFFER) {
              MemorySegment part = buffer.asSlice(0, Math.min(BUFFER, left));
              elements.read(part);
              drain(part.asByteBuffer(), channel);
            }
          }
        });
  }

  private static void readElements(
      ReadableByteChannel channel, NpyHeader header, long bytes, ElementStream elements)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(Math.min(BUFFER, bytes), Long.BYTES);
      for (long left = bytes; left > 0; left -= BUFFER) {
        MemorySegment part = buffer.asSlice(0, Math.min(BUFFER, left));
        fill(part.asByteBuffer(), channel);
        if (header.type() == ScalarType.BOOL) {
          normalizeBools(part);
        } else if (header.bigEndian()) {
          swapBytes(part, header.type());
        }
        elements.write(part);
      }
    }
  }

  /** NumPy takes any byte but 0 as true; compiled kernels rely on 1. */
  private static void normalizeBools(MemorySegment part) {
    for (int k = 0; k < part.byteSize(); k++) {
      int bits = Byte.toUnsignedInt(part.get(ValueLayout.JAVA_BYTE, k));
      part.set(ValueLayout.JAVA_BYTE, k, (byte) Math.min(bits, 1));
    }
  }

  private static void swapBytes(MemorySegment part, ScalarType type) {
    ValueLayout layout = ElementBytes.layout(type);
    MemorySegment.copy(
        part,
        layout.withOrder(ByteOrder.BIG_ENDIAN),
        0,
        part,
        layout,
        0,
        part.byteSize() / type.bytes());
  }

  private static void fill(ByteBuffer buffer, ReadableByteChannel channel) throws IOException {
    while (buffer.hasRemaining()) {
      if (channel.read(buffer) < 0) {
        throw FileRefusal.changed();
      }
    }
  }

  static void drain(ByteBuffer buffer, WritableByteChannel channel) throws IOException {
    while (buffer.hasRemaining()) {
      channel.write(buffer);
    }
  }
}
