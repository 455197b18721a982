package dev.heddle.language.scalar;

import dev.heddle.language.diagnostic.HeddleError;
import java.math.BigInteger;

/** A number that has no type yet: it takes the type of the operand beside it. */
public sealed interface Literal extends OperandType {
  /** The type it has when it stands alone. */
  ScalarType ownType();

  /** The type a debugger shows it in: its own, or {@code f64} where no integer type holds it. */
  default ScalarType shownType() {
    return fits(ownType()) ? ownType() : ScalarType.F64;
  }

  /** Whether it can take {@code type} without wrapping. */
  boolean fits(ScalarType type);

  /** Its value in {@code type}, which it must fit. */
  long bitsAs(ScalarType type);

  /** The literal with the value of a number. */
  static Literal of(ScalarType type, long bits) {
    if (type.isFloat()) {
      return new Real(type.decode(bits));
    }
    BigInteger value = BigInteger.valueOf(bits);
    return new Whole(
        type == ScalarType.U64 && bits < 0 ? value.add(BigInteger.ONE.shiftLeft(64)) : value);
  }

  /** An integer, exact at any size. */
  record Whole(BigInteger value) implements Literal {
    @Override
    public boolean isFloat() {
      return false;
    }

    @Override
    public ScalarType ownType() {
      return value.signum() > 0 && !fits(ScalarType.I64) ? ScalarType.U64 : ScalarType.I64;
    }

    @Override
    public boolean fits(ScalarType type) {
      if (type.isSigned()) {
        return value.bitLength() < type.bits();
      }
      return type.isFloat()
          || (type.isUnsigned() && value.signum() >= 0 && value.bitLength() <= type.bits());
    }

    @Override
    public long bitsAs(ScalarType type) {
      if (!fits(type)) {
        throw misfit(type);
      }
      return type.isFloat() && value.bitLength() >= Long.SIZE
          ? type.encode(type.format().parse(value.toString()))
          : Conversions.convert(ScalarType.I64, type, value.longValue());
    }

    /** The error for a type that it does not fit. */
    public HeddleError misfit(ScalarType type) {
      return HeddleError.type("the integer " + value + " does not fit in " + type)
          .withHint(
              fits(ownType())
                  ? "convert the other operand to a wider type"
                  : "write it as a float");
    }
  }

  /** A float, held as an {@code f64}. */
  record Real(double value) implements Literal {
    @Override
    public boolean isFloat() {
      return true;
    }

    @Override
    public ScalarType ownType() {
      return ScalarType.F64;
    }

    @Override
    public boolean fits(ScalarType type) {
      return type.isFloat();
    }

    @Override
    public long bitsAs(ScalarType type) {
      return type.encode(value);
    }
  }
}
