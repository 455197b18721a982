package dev.heddle.backend.emit;

import dev.heddle.language.scalar.ScalarType;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An LLVM value: a scalar if it has one lane, else a vector. {@code known} is a constant's bits. A
 * half is an {@code i16}: see {@link HalfConversions}.
 */
public record Value(String text, ScalarType type, int lanes, @Nullable Long known) {
  public Value(String text, ScalarType type, int lanes) {
    this(text, type, lanes, null);
  }

  public static Value constant(ScalarType type, long bits, int lanes) {
    String scalar =
        type.isFloat() && !type.isHalf()
            ? "0x" + HexFormat.of().toHexDigits(Double.doubleToRawLongBits(type.decode(bits)))
            : type == ScalarType.BOOL
                ? Boolean.toString(bits != 0)
                : Long.toString(ScalarType.signed(type.bytes()).wrap(bits));
    return new Value(
        lanes == 1 ? scalar : "splat (" + llvmType(type, 1) + " " + scalar + ")",
        type,
        lanes,
        bits);
  }

  public static Value i64(long value) {
    return constant(ScalarType.I64, value, 1);
  }

  /** The vector 0, step, 2 * step and so on. */
  public static Value steps(ScalarType type, long step, int lanes) {
    return new Value(
        LongStream.range(0, lanes)
            .mapToObj(lane -> constant(type, lane * step, 1).typed())
            .collect(Collectors.joining(", ", "<", ">")),
        type,
        lanes);
  }

  public static String llvmType(ScalarType type, int lanes) {
    String scalar =
        switch (type) {
          case BOOL -> "i1";
          case I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16 -> "i" + type.bits();
          case F32 -> "float";
          case F64 -> "double";
        };
    return lanes == 1 ? scalar : "<" + lanes + " x " + scalar + ">";
  }

  public String llvmType() {
    return llvmType(type, lanes);
  }

  /** As an instruction's operand: the type, then the value. */
  public String typed() {
    return llvmType() + " " + text;
  }

  /** A constant of this value's type and lanes. */
  public Value like(long bits) {
    return constant(type, bits, lanes);
  }

  boolean isAllTrue() {
    return type == ScalarType.BOOL && Long.valueOf(1).equals(known);
  }

  /** The type that holds a {@code type} in memory, where a bool takes a byte. */
  public static ScalarType stored(ScalarType type) {
    return type == ScalarType.BOOL ? ScalarType.U8 : type;
  }
}
