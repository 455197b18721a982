package dev.heddle.language.scalar;

import static dev.heddle.language.scalar.ScalarType.BOOL;
import static dev.heddle.language.scalar.ScalarType.F64;
import static dev.heddle.language.scalar.ScalarType.I64;
import static dev.heddle.language.scalar.ScalarType.U64;

import dev.heddle.language.diagnostic.ForeignSpellings;
import dev.heddle.language.diagnostic.HeddleError;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The type rules: which typed operation an operator or scalar function is for given operands. */
public final class Typing {
  private Typing() {}

  /** Throws a type error for operands that the operation does not take. */
  public static Operation resolve(Op op, List<? extends OperandType> operands) {
    boolean takesBool = op.rule() == Op.Rule.BITWISE || op == Op.EQ || op == Op.NE;
    if (op != Op.WHERE
        && operands.contains(BOOL)
        && !(takesBool && operands.stream().allMatch(t -> t == BOOL))) {
      throw misfit(op, operands).withHint("bool is not a number: convert it, as in `i64(...)`");
    }
    return switch (op.rule()) {
      case ARITHMETIC -> Operation.of(op, common(operands));
      case FLOAT, MATH -> Operation.of(op, commonFloat(operands));
      case FLOAT_TEST -> {
        ScalarType type = commonFloat(operands);
        yield new Operation(op, type, type, type, BOOL);
      }
      case POWER -> power(operands);
      case BITWISE, INTEGER -> Operation.of(op, common(withoutFloats(op, operands)));
      case SHIFT -> {
        ScalarType type = alone(withoutFloats(op, operands).getFirst());
        yield new Operation(op, type, wide(operands.getLast()), type, type);
      }
      case RANDOM ->
          new Operation(
              op, wide(withoutFloats(op, operands).getFirst()), wide(operands.getLast()), I64, F64);
      case COMPARISON -> comparison(op, operands);
      case SELECT -> {
        if (operands.getFirst() != BOOL) {
          throw HeddleError.type(
              "the condition of `where` must be bool, not " + alone(operands.getFirst()));
        }
        yield Operation.select(common(operands.subList(1, 3)));
      }
      case CAST -> throw new IllegalArgumentException("a cast names its result type");
    };
  }

  /** The type that values share in an operation or an array. Literals adapt to the others. */
  public static ScalarType common(List<? extends OperandType> operands) {
    if (operands.contains(BOOL) && !operands.stream().allMatch(t -> t == BOOL)) {
      throw HeddleError.type("bool and numbers have no common type")
          .withHint("convert the bool, as in `i64(...)`");
    }
    if (operands.stream().anyMatch(OperandType::isFloat)) {
      return commonFloat(operands);
    }
    ScalarType result = null;
    for (OperandType operand : operands) {
      if (operand instanceof ScalarType type) {
        result = result == null ? type : promote(result, type);
      }
    }
    return result != null ? result : operands.stream().anyMatch(t -> alone(t) == U64) ? U64 : I64;
  }

  private static ScalarType commonFloat(List<? extends OperandType> operands) {
    ScalarType result = null;
    for (OperandType operand : operands) {
      if (operand instanceof ScalarType type && type.isFloat()) {
        result = result == null || result == type ? type : promoteFloats(result, type);
      }
    }
    return result != null ? result : F64;
  }

  /** The smallest float type that holds both. */
  private static ScalarType promoteFloats(ScalarType a, ScalarType b) {
    return Stream.of(ScalarType.values())
        .filter(t -> t.isFloat() && t.format().holds(a.format()) && t.format().holds(b.format()))
        .min(Comparator.comparingInt(ScalarType::bytes))
        .orElseThrow();
  }

  private static ScalarType promote(ScalarType a, ScalarType b) {
    if (a.isSigned() == b.isSigned()) {
      return a.bytes() >= b.bytes() ? a : b;
    }
    if (a == U64 || b == U64) {
      throw HeddleError.type("no integer type holds both " + a + " and " + b)
          .withHint("convert one of them: `i64(...)` or `u64(...)`");
    }
    ScalarType signed = a.isSigned() ? a : b;
    ScalarType unsigned = a.isSigned() ? b : a;
    return ScalarType.signed(Math.max(signed.bytes(), 2 * unsigned.bytes()));
  }

  private static Operation power(List<? extends OperandType> operands) {
    OperandType base = operands.getFirst();
    OperandType exponent = operands.getLast();
    if (base.isFloat() && !exponent.isFloat()) {
      return new Operation(Op.POWER, alone(base), wide(exponent), I64, alone(base));
    }
    return Operation.of(exponent.isFloat() ? Op.POW : Op.POWER, common(operands));
  }

  /** Integers compare exactly, so a pair without a common type keeps one of each. */
  private static Operation comparison(Op op, List<? extends OperandType> operands) {
    OperandType a = operands.getFirst();
    OperandType b = operands.getLast();
    if (a.isFloat() || b.isFloat()) {
      return Operation.of(op, commonFloat(operands));
    }
    if (a instanceof Literal || b instanceof Literal) {
      Literal literal = (Literal) (a instanceof Literal ? a : b);
      ScalarType other = alone(a instanceof Literal ? b : a);
      if (literal.fits(other)) {
        return Operation.of(op, other);
      }
    }
    ScalarType left = alone(a);
    ScalarType right = alone(b);
    if (left.isSigned() != right.isSigned() && (left == U64 || right == U64)) {
      return new Operation(op, wide(left), wide(right), I64, BOOL);
    }
    return Operation.of(op, promote(left, right));
  }

  /**
   * The answer of a comparison between an integer and a literal past 64 bits, which no operation
   * can take; null for any other operands.
   */
  public static @Nullable Boolean decided(Op op, List<? extends OperandType> operands) {
    for (int side = 0; side < 2 && op.isComparison(); side++) {
      if (operands.get(side) instanceof Literal.Whole whole
          && !whole.fits(whole.ownType())
          && operands.get(1 - side) instanceof ScalarType other
          && other.isInteger()) {
        return op.holdsFor(side == 0 ? whole.value().signum() : -whole.value().signum());
      }
    }
    return null;
  }

  private static ScalarType alone(OperandType operand) {
    return operand instanceof Literal literal ? literal.ownType() : (ScalarType) operand;
  }

  private static ScalarType wide(OperandType integer) {
    return alone(integer) == U64 ? U64 : I64;
  }

  private static List<? extends OperandType> withoutFloats(
      Op op, List<? extends OperandType> operands) {
    if (operands.stream().anyMatch(OperandType::isFloat)) {
      throw misfit(op, operands).withHint(op == Op.XOR ? ForeignSpellings.ofName("power") : null);
    }
    return operands;
  }

  private static HeddleError misfit(Op op, List<? extends OperandType> operands) {
    return misfit(op.spelling(), operands.stream().map(t -> alone(t).toString()).toList());
  }

  /** The error for an operator or function that does not take operands of these kinds. */
  public static HeddleError misfit(String spelling, List<String> kinds) {
    return HeddleError.type("`" + spelling + "` cannot take " + String.join(" and ", kinds));
  }
}
