package dev.heddle.arrow;

import java.util.Locale;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The scalar types that Heddle and Arrow both have. */
enum ElementType {
  BOOL(ArrowType.Bool.INSTANCE, 1),
  I8(new ArrowType.Int(8, true), 1),
  I16(new ArrowType.Int(16, true), 2),
  I32(new ArrowType.Int(32, true), 4),
  I64(new ArrowType.Int(64, true), 8),
  U8(new ArrowType.Int(8, false), 1),
  U16(new ArrowType.Int(16, false), 2),
  U32(new ArrowType.Int(32, false), 4),
  U64(new ArrowType.Int(64, false), 8),
  F16(new ArrowType.FloatingPoint(FloatingPointPrecision.HALF), 2),
  F32(new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE), 4),
  F64(new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE), 8);

  @SuppressWarnings("ImmutableEnumChecker") // Arrow's types are immutable, but not marked so.
  final ArrowType arrow;

  /** Of an element in Heddle. Arrow packs eight booleans into a byte. */
  final int bytes;

  ElementType(ArrowType arrow, int bytes) {
    this.arrow = arrow;
    this.bytes = bytes;
  }

  /** Dates and times are the integers that Arrow stores. Null if Heddle has no such type. */
  static @Nullable ElementType of(ArrowType type) {
    return switch (type) {
      case ArrowType.Date date -> date.getUnit() == DateUnit.DAY ? I32 : I64;
      case ArrowType.Time time -> time.getBitWidth() == Integer.SIZE ? I32 : I64;
      case ArrowType.Timestamp _, ArrowType.Duration _ -> I64;
      default -> Stream.of(values()).filter(each -> each.arrow.equals(type)).findAny().orElse(null);
    };
  }

  static ElementType named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  boolean isFloat() {
    return arrow instanceof ArrowType.FloatingPoint;
  }

  /** Its name in Heddle. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
