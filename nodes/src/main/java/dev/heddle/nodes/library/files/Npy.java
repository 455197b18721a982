package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import dev.heddle.language.array.ElementBytes;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.Set;

/** NumPy's {@code .npy} files. Elements pass through a buffer that fits the processor's cache. */
final class Npy {
  private static final long BUFFER = 1 << 18;

  private Npy() {}

  static Object read(TruffleFile file) throws IOException {
    try (SeekableByteChannel channel = file.newByteChannel(Set.of(StandardOpenOption.READ))) {
      NpyHeader header = NpyHeader.read(Channels.newInputStream(channel));
      long bytes = channel.size() - channel.position();
      checkSize(header, bytes);
      if (header.isComplex()) {
        return readComplex(channel, header, bytes);
      }
      NdArray array = NdArray.zeros(header.type(), header.shape());
      ElementStream.writing(
          header.fortranOrder() ? array.transposed() : array,
          elements -> readElements(channel, header, bytes, elements));
      return ArrayValue.orElement(array);
    }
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

  /** The parts of a complex array are along its last axis. */
  static void write(NdArray array, boolean isComplex, WritableByteChannel channel)
      throws IOException {
    drain(NpyHeader.of(array, isComplex), channel);
    long bytes = array.size() * array.type().bytes();
    ElementStream.reading(
        array,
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

  private static void checkSize(NpyHeader header, long bytes) throws FileRefusal {
    int comparison = header.dataBytes().compareTo(BigInteger.valueOf(bytes));
    if (comparison != 0) {
      throw new FileRefusal(
          "it is %s: an array of %s with shape %s takes %s bytes, but %s follow the header"
              .formatted(
                  comparison > 0 ? "truncated" : "too long",
                  header.type(),
                  Wording.tuple(header.shape()),
                  header.dataBytes(),
                  bytes),
          comparison > 0 ? null : "if it holds several arrays, save each in a file of its own");
    }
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

  private static void drain(ByteBuffer buffer, WritableByteChannel channel) throws IOException {
    while (buffer.hasRemaining()) {
      channel.write(buffer);
    }
  }
}
