package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.CompilerDirectives.ValueType;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.scalar.ScalarType;
import java.math.BigInteger;

/** An integer of a type that has no Java class of its own here: unsigned, or under 32 bits. */
@ValueType
@ExportLibrary(InteropLibrary.class)
public record OtherInteger(ScalarType type, long bits) implements HeddleValue {
  private static final InteropLibrary NUMBERS = InteropLibrary.getUncached();

  /** A {@code u64} past every {@code long}. */
  private boolean isHuge() {
    return type == ScalarType.U64 && bits < 0;
  }

  @ExportMessage(name = "isNumber")
  @ExportMessage(name = "fitsInBigInteger")
  boolean isInteger() {
    return true;
  }

  @ExportMessage
  @TruffleBoundary
  BigInteger asBigInteger() {
    return isHuge() ? new BigInteger(Long.toUnsignedString(bits)) : BigInteger.valueOf(bits);
  }

  @ExportMessage
  boolean fitsInLong() {
    return !isHuge();
  }

  @ExportMessage
  long asLong() throws UnsupportedMessageException {
    require(fitsInLong());
    return bits;
  }

  @ExportMessage
  @TruffleBoundary
  boolean fitsInByte() {
    return !isHuge() && NUMBERS.fitsInByte(bits);
  }

  @ExportMessage
  @TruffleBoundary
  byte asByte() throws UnsupportedMessageException {
    return NUMBERS.asByte(asLong());
  }

  @ExportMessage
  @TruffleBoundary
  boolean fitsInShort() {
    return !isHuge() && NUMBERS.fitsInShort(bits);
  }

  @ExportMessage
  @TruffleBoundary
  short asShort() throws UnsupportedMessageException {
    return NUMBERS.asShort(asLong());
  }

  @ExportMessage
  @TruffleBoundary
  boolean fitsInInt() {
    return !isHuge() && NUMBERS.fitsInInt(bits);
  }

  @ExportMessage
  @TruffleBoundary
  int asInt() throws UnsupportedMessageException {
    return NUMBERS.asInt(asLong());
  }

  @ExportMessage
  @TruffleBoundary
  boolean fitsInFloat() {
    return hasDigits(Float.PRECISION);
  }

  @ExportMessage
  @TruffleBoundary
  float asFloat() throws UnsupportedMessageException {
    require(fitsInFloat());
    return asBigInteger().floatValue();
  }

  @ExportMessage
  @TruffleBoundary
  boolean fitsInDouble() {
    return hasDigits(Double.PRECISION);
  }

  @ExportMessage
  @TruffleBoundary
  double asDouble() throws UnsupportedMessageException {
    require(fitsInDouble());
    return asBigInteger().doubleValue();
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
  @TruffleBoundary
  Object toDisplayString(boolean allowSideEffects) {
    return asBigInteger().toString();
  }

  private boolean hasDigits(int most) {
    BigInteger size = asBigInteger().abs();
    return size.bitLength() - size.getLowestSetBit() <= most;
  }

  private static void require(boolean fits) throws UnsupportedMessageException {
    if (!fits) {
      throw UnsupportedMessageException.create();
    }
  }
}
