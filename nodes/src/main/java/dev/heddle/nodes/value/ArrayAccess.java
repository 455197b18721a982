package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.InvalidArrayIndexException;
import com.oracle.truffle.api.interop.InvalidBufferOffsetException;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;

/** The host's reads and writes of a Heddle array, by element or by byte. */
final class ArrayAccess {
  private ArrayAccess() {}

  @TruffleBoundary
  static Object read(NdArray array, long index) throws InvalidArrayIndexException {
    NdArray item = item(array, index);
    return CurrentHost.get().enter(() -> ArrayValue.orElement(item));
  }

  @TruffleBoundary
  static void write(NdArray array, long index, Object value) throws InvalidArrayIndexException {
    NdArray item = item(array, index);
    CurrentHost.get().store(item, array.type().isInteger() ? whole(value) : value);
  }

  /** JavaScript cannot say whether its 5 is an integer, and often holds it as a double. */
  private static Object whole(Object value) {
    return value instanceof Double number && InteropLibrary.getUncached().fitsInLong(number)
        ? (Object) number.longValue()
        : value;
  }

  private static NdArray item(NdArray array, long index) throws InvalidArrayIndexException {
    if (index < 0 || index >= array.length(0)) {
      throw InvalidArrayIndexException.create(index);
    }
    return array.select(0, index);
  }

  @TruffleBoundary
  static long bytes(NdArray array) throws UnsupportedMessageException {
    if (!array.isContiguous()) {
      throw UnsupportedMessageException.create();
    }
    return array.size() * array.type().bytes();
  }

  /** Compiled code takes a bool's byte to be 0 or 1. */
  @TruffleBoundary
  static boolean takesBytes(NdArray array) throws UnsupportedMessageException {
    bytes(array);
    return array.type() != ScalarType.BOOL && !array.storage().isReadOnly();
  }

  @TruffleBoundary
  static void readBytes(NdArray array, long at, byte[] target, int start, int length)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    access(
        array,
        at,
        length,
        false,
        memory -> MemorySegment.copy(memory, ValueLayout.JAVA_BYTE, 0, target, start, length));
  }

  /** The number of {@code width} bytes at a byte offset. */
  @TruffleBoundary
  static long readBits(NdArray array, ByteOrder order, long at, int width)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    byte[] bytes = new byte[Long.BYTES];
    readBytes(array, at, bytes, lowest(order, width), width);
    return ByteBuffer.wrap(bytes).order(order).getLong();
  }

  @TruffleBoundary
  static void writeBits(NdArray array, ByteOrder order, long at, int width, long bits)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    if (!takesBytes(array)) {
      throw UnsupportedMessageException.create();
    }
    byte[] bytes = ByteBuffer.allocate(Long.BYTES).order(order).putLong(bits).array();
    access(
        array,
        at,
        width,
        true,
        memory ->
            MemorySegment.copy(
                bytes, lowest(order, width), memory, ValueLayout.JAVA_BYTE, 0, width));
  }

  /** Where the low {@code width} bytes of a long start. */
  private static int lowest(ByteOrder order, int width) {
    return order.equals(ByteOrder.LITTLE_ENDIAN) ? 0 : Long.BYTES - width;
  }

  private static void access(
      NdArray array, long at, int length, boolean writes, Consumer<MemorySegment> user)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    if (at > bytes(array) - length || at < 0 || length < 0) {
      throw InvalidBufferOffsetException.create(at, length);
    }
    long from = array.firstByte() + at;
    CurrentHost.get()
        .enter(() -> {
          array.storage().access(from, from + length, writes, user);
          return None.VALUE;
        });
  }
}
