package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.InvalidArrayIndexException;
import com.oracle.truffle.api.interop.InvalidBufferOffsetException;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import com.oracle.truffle.api.utilities.TriState;
import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * An array. In an interpreted kernel, an {@code inc}, {@code min} or {@code max} argument and its
 * views carry that access, because updates to them convert their value first.
 */
@ExportLibrary(InteropLibrary.class)
public record ArrayValue(NdArray data, @Nullable Access accumulation) implements HeddleValue {
  public ArrayValue(NdArray data) {
    this(data, null);
  }

  /** An array, or for rank 0 its one element. */
  public static Object orElement(NdArray data) {
    if (data.rank() == 0 && data.storage().isTraced()) {
      return CurrentHost.get().element(data);
    }
    return data.rank() == 0
        ? Scalars.box(data.type(), data.load(data.offset()))
        : new ArrayValue(data);
  }

  public ArrayValue with(NdArray view) {
    return new ArrayValue(view, accumulation);
  }

  @ExportMessage
  boolean hasArrayElements() {
    return true;
  }

  @ExportMessage
  long getArraySize() {
    return data.length(0);
  }

  @ExportMessage
  boolean isArrayElementReadable(long index) {
    return index >= 0 && index < data.length(0);
  }

  @ExportMessage
  Object readArrayElement(long index) throws InvalidArrayIndexException {
    return ArrayAccess.read(data, index);
  }

  @ExportMessage
  TriState isIdenticalOrUndefined(Object other) {
    return Identity.compare(this, other);
  }

  @ExportMessage
  int identityHashCode() {
    return Identity.hash(this);
  }

  @ExportMessage
  boolean hasMetaObject() {
    return true;
  }

  @ExportMessage
  Object getMetaObject() {
    return MetaType.known(this);
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(this);
  }

  @ExportMessage
  @TruffleBoundary
  boolean isArrayElementModifiable(long index) {
    return isArrayElementReadable(index) && !data.storage().isReadOnly();
  }

  @ExportMessage
  boolean isArrayElementInsertable(long index) {
    return false;
  }

  @ExportMessage
  @TruffleBoundary
  void writeArrayElement(long index, Object value)
      throws InvalidArrayIndexException, UnsupportedMessageException {
    if (data.storage().isReadOnly()) {
      throw UnsupportedMessageException.create();
    }
    ArrayAccess.write(data, index, value);
  }

  @ExportMessage
  @TruffleBoundary
  boolean hasBufferElements() {
    return data.isContiguous();
  }

  @ExportMessage
  boolean isBufferWritable() throws UnsupportedMessageException {
    return ArrayAccess.takesBytes(data);
  }

  @ExportMessage
  long getBufferSize() throws UnsupportedMessageException {
    return ArrayAccess.bytes(data);
  }

  @ExportMessage
  void readBuffer(long at, byte[] target, int start, int length)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    ArrayAccess.readBytes(data, at, target, start, length);
  }

  @ExportMessage
  byte readBufferByte(long at) throws UnsupportedMessageException, InvalidBufferOffsetException {
    return (byte) ArrayAccess.readBits(data, ByteOrder.LITTLE_ENDIAN, at, Byte.BYTES);
  }

  @ExportMessage
  void writeBufferByte(long at, byte value)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    ArrayAccess.writeBits(data, ByteOrder.LITTLE_ENDIAN, at, Byte.BYTES, value);
  }

  @ExportMessage
  short readBufferShort(ByteOrder order, long at)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    return (short) ArrayAccess.readBits(data, order, at, Short.BYTES);
  }

  @ExportMessage
  void writeBufferShort(ByteOrder order, long at, short value)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    ArrayAccess.writeBits(data, order, at, Short.BYTES, value);
  }

  @ExportMessage
  int readBufferInt(ByteOrder order, long at)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    return (int) ArrayAccess.readBits(data, order, at, Integer.BYTES);
  }

  @ExportMessage
  void writeBufferInt(ByteOrder order, long at, int value)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    ArrayAccess.writeBits(data, order, at, Integer.BYTES, value);
  }

  @ExportMessage
  long readBufferLong(ByteOrder order, long at)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    return ArrayAccess.readBits(data, order, at, Long.BYTES);
  }

  @ExportMessage
  void writeBufferLong(ByteOrder order, long at, long value)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    ArrayAccess.writeBits(data, order, at, Long.BYTES, value);
  }

  @ExportMessage
  float readBufferFloat(ByteOrder order, long at)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    return Float.intBitsToFloat((int) ArrayAccess.readBits(data, order, at, Float.BYTES));
  }

  @ExportMessage
  void writeBufferFloat(ByteOrder order, long at, float value)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    ArrayAccess.writeBits(data, order, at, Float.BYTES, Float.floatToRawIntBits(value));
  }

  @ExportMessage
  double readBufferDouble(ByteOrder order, long at)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    return Double.longBitsToDouble(ArrayAccess.readBits(data, order, at, Double.BYTES));
  }

  @ExportMessage
  void writeBufferDouble(ByteOrder order, long at, double value)
      throws UnsupportedMessageException, InvalidBufferOffsetException {
    ArrayAccess.writeBits(data, order, at, Double.BYTES, Double.doubleToRawLongBits(value));
  }
}
