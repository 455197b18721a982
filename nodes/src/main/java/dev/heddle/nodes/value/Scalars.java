package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.ScalarType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Moves between boxed scalars and the 64-bit form that operations take. */
public final class Scalars {
  private Scalars() {}

  /** Null for anything but a typed scalar. */
  @SuppressWarnings("IfChainToSwitch") // Graal does not fold a pattern switch.
  public static @Nullable ScalarType typeOf(@Nullable Object value) {
    if (value instanceof Long) {
      return ScalarType.I64;
    } else if (value instanceof Double) {
      return ScalarType.F64;
    } else if (value instanceof Float) {
      return ScalarType.F32;
    } else if (value instanceof Integer) {
      return ScalarType.I32;
    } else if (value instanceof Boolean) {
      return ScalarType.BOOL;
    }
    return value instanceof OtherInteger other
        ? other.type()
        : value instanceof HalfFloat half ? half.type() : null;
  }

  /** Null for anything but a scalar or a literal. */
  public static @Nullable OperandType operandType(@Nullable Object value) {
    return value instanceof Literal literal ? literal : typeOf(value);
  }

  /** For a constant {@code type}, compiles to one class check. */
  public static boolean is(@Nullable Object value, ScalarType type) {
    return switch (type) {
      case I64 -> value instanceof Long;
      case F64 -> value instanceof Double;
      case F32 -> value instanceof Float;
      case I32 -> value instanceof Integer;
      case BOOL -> value instanceof Boolean;
      case F16, BF16 -> value instanceof HalfFloat half && half.type() == type;
      case I8, I16, U8, U16, U32, U64 ->
          value instanceof OtherInteger other && other.type() == type;
    };
  }

  public static long bits(Object value, ScalarType type) {
    return switch (type) {
      case I64 -> (Long) value;
      case F64 -> Double.doubleToRawLongBits((Double) value);
      case F32 -> ScalarType.encodeFloat((Float) value);
      case I32 -> (Integer) value;
      case BOOL -> (Boolean) value ? 1 : 0;
      case F16, BF16 -> ((HalfFloat) value).bits();
      case I8, I16, U8, U16, U32, U64 -> ((OtherInteger) value).bits();
    };
  }

  public static Object box(ScalarType type, long bits) {
    return switch (type) {
      case I64 -> Long.valueOf(bits);
      case F64 -> Double.valueOf(Double.longBitsToDouble(bits));
      case F32 -> Float.valueOf(Float.intBitsToFloat((int) bits));
      case I32 -> Integer.valueOf((int) bits);
      case BOOL -> Boolean.valueOf(bits != 0);
      case F16, BF16 -> new HalfFloat(type, bits);
      case I8, I16, U8, U16, U32, U64 -> new OtherInteger(type, bits);
    };
  }

  /** A typed scalar in the type {@code to}. */
  public static long convert(Object value, ScalarType to) {
    ScalarType from = Objects.requireNonNull(typeOf(value));
    return Conversions.convert(from, to, bits(value, from));
  }

  /** Gives a literal the type it has alone, and leaves other values as they are. */
  public static Object withDefaultType(Object value) {
    if (value instanceof ComplexValue complex && complex.real() instanceof Literal) {
      return complex.map(Scalars::withDefaultType);
    }
    return value instanceof Literal literal ? withDefaultType(literal) : value;
  }

  @TruffleBoundary
  private static Object withDefaultType(Literal literal) {
    return box(literal.ownType(), literal.bitsAs(literal.ownType()));
  }

  public static boolean isInteger(@Nullable Object value) {
    return value instanceof Long || value instanceof Integer || value instanceof OtherInteger;
  }

  /** An index, length or bound. A {@code u64} past every {@code i64} counts as the greatest. */
  public static long integer(Object value, String what) {
    if (value instanceof Long wide) {
      return wide;
    } else if (value instanceof Integer narrow) {
      return narrow;
    } else if (value instanceof OtherInteger other) {
      return other.type() == ScalarType.U64 && other.bits() < 0 ? Long.MAX_VALUE : other.bits();
    }
    CompilerDirectives.transferToInterpreter();
    throw ValueKinds.notInteger(what, ValueKinds.of(value));
  }
}
