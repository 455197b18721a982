package dev.heddle.language.array;

import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;

/**
 * Reads and writes one element at a byte offset. Only the size of its type matters. Graal compiles
 * a buffer's accesses into guest code, and folds the choice of size where the type is a constant.
 */
public final class ElementBytes {
  private ElementBytes() {}

  public static ValueLayout layout(ScalarType type) {
    return switch (type.bytes()) {
      case 1 -> ValueLayout.JAVA_BYTE;
      case 2 -> ValueLayout.JAVA_SHORT;
      case 4 -> ValueLayout.JAVA_INT;
      case 8 -> ValueLayout.JAVA_LONG;
      default -> throw unknownSize();
    };
  }

  public static long get(MemorySegment memory, ScalarType type, long at) {
    return type.wrap(
        switch (type.bytes()) {
          case 1 -> memory.get(ValueLayout.JAVA_BYTE, at);
          case 2 -> memory.get(ValueLayout.JAVA_SHORT_UNALIGNED, at);
          case 4 -> memory.get(ValueLayout.JAVA_INT_UNALIGNED, at);
          case 8 -> memory.get(ValueLayout.JAVA_LONG_UNALIGNED, at);
          default -> throw unknownSize();
        });
  }

  public static long get(ByteBuffer memory, ScalarType type, int at) {
    return type.wrap(
        switch (type.bytes()) {
          case 1 -> memory.get(at);
          case 2 -> memory.getShort(at);
          case 4 -> memory.getInt(at);
          case 8 -> memory.getLong(at);
          default -> throw unknownSize();
        });
  }

  public static void set(MemorySegment memory, ScalarType type, long at, long bits) {
    switch (type.bytes()) {
      case 1 -> memory.set(ValueLayout.JAVA_BYTE, at, (byte) bits);
      case 2 -> memory.set(ValueLayout.JAVA_SHORT_UNALIGNED, at, (short) bits);
      case 4 -> memory.set(ValueLayout.JAVA_INT_UNALIGNED, at, (int) bits);
      case 8 -> memory.set(ValueLayout.JAVA_LONG_UNALIGNED, at, bits);
      default -> throw unknownSize();
    }
  }

  public static void set(ByteBuffer memory, ScalarType type, int at, long bits) {
    switch (type.bytes()) {
      case 1 -> memory.put(at, (byte) bits);
      case 2 -> memory.putShort(at, (short) bits);
      case 4 -> memory.putInt(at, (int) bits);
      case 8 -> memory.putLong(at, bits);
      default -> throw unknownSize();
    }
  }

  private static IllegalArgumentException unknownSize() {
    return new IllegalArgumentException("an element takes 1, 2, 4 or 8 bytes");
  }
}
