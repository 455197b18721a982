package dev.heddle.backend.emit;

import static dev.heddle.language.scalar.ScalarType.BOOL;

import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The primitive operations in LLVM, on scalars or vectors. Each is defined for every input, since
 * lanes that are switched off compute too.
 */
public final class Arithmetic {
  /** Not {@code nnan} or {@code ninf}: those make poison, which could get past a bounds check. */
  private static final String FAST_MATH = " reassoc contract arcp afn nsz";

  private static final long EXACT_IN_F64 = 1L << 52;

  private final LlvmBuilder code;

  public Arithmetic(LlvmBuilder code) {
    this.code = code;
  }

  public Value apply(Op op, Value a, Value b) {
    return apply(Operation.of(op, a.type()), List.of(a, b), false);
  }

  public Value apply(Operation operation, List<Value> operands, boolean fast) {
    if (operation.isOnHalves()) {
      return convert(
          apply(
              operation.widened(),
              operands.stream().map(each -> convert(each, each.type().computedIn())).toList(),
              fast),
          operation.result());
    }
    Op op = operation.op();
    Value a = operands.getFirst();
    Value b = operands.get(Math.min(1, operands.size() - 1));
    return switch (op) {
      case CONVERT -> convert(a, operation.result());
      case BITCAST -> code.cast("bitcast", a, operation.result());
      case WHERE -> code.select(a, b, operands.getLast());
      default ->
          a.type().isFloat()
              ? onFloats(op, a, b, operands.getLast(), fast ? FAST_MATH : "")
              : onIntegers(op, a, b);
    };
  }

  private Value onFloats(Op op, Value a, Value b, Value c, String flags) {
    Value zero = a.like(0);
    Value infinity = a.like(a.type().encode(Double.POSITIVE_INFINITY));
    return switch (op) {
      case ADD -> code.binary("fadd" + flags, a, b);
      case SUB -> code.binary("fsub" + flags, a, b);
      case MUL -> code.binary("fmul" + flags, a, b);
      case DIV -> code.binary("fdiv" + flags, a, b);
      case NEG -> code.let(a.type(), a.lanes(), "fneg " + a.typed());
      case EQ, LT, LE, GT, GE -> code.compare("o" + word(op), a, b);
      case NE -> code.compare("une", a, b);
      case ABS -> code.abs(a);
      case SIGN ->
          code.select(
              code.compare("one", a, zero),
              code.call("llvm.copysign", a.like(a.type().encode(1)), a),
              code.binary("fadd", a, zero));
      case MIN, MAX -> extremum(op, a, b);
      case FLOOR, CEIL, TRUNC -> code.call("llvm." + word(op), a);
      case SQRT ->
          code.let(
              a.type(),
              a.lanes(),
              "call" + flags + " " + a.llvmType() + " @llvm.sqrt(" + a.typed() + ")");
      case ROUND -> code.call("llvm.rint", a);
      case FMA -> code.call("llvm.fma", a, b, c);
      case COPYSIGN -> code.call("llvm.copysign", a, b);
      case ISNAN -> code.compare("uno", a, a);
      case ISINF -> code.compare("oeq", code.call("llvm.fabs", a), infinity);
      case ISFINITE -> code.compare("olt", code.call("llvm.fabs", a), infinity);
      default -> throw new IllegalStateException(op + " on floats is the prelude's");
    };
  }

  /**
   * A compare and select gives its second operand for NaN and for zeros. Of both orders, one is
   * thus NaN if either operand is, and one has each zero. Their bits ORed are the minimum.
   */
  private Value extremum(Op op, Value a, Value b) {
    boolean isMin = op == Op.MIN;
    Value constant = b.known() != null ? b : a;
    if (constant.known() != null && Math.abs(a.type().decode(constant.known())) > 0) {
      Value other = b.known() != null ? a : b;
      return code.select(code.compare(isMin ? "olt" : "ogt", constant, other), constant, other);
    }
    if (!isMin) {
      return negate(extremum(Op.MIN, negate(a), negate(b)));
    }
    ScalarType bits = ScalarType.signed(a.type().bytes());
    Value first = code.cast("bitcast", code.select(code.compare("olt", a, b), a, b), bits);
    Value second = code.cast("bitcast", code.select(code.compare("olt", b, a), b, a), bits);
    return code.cast("bitcast", code.binary("or", first, second), a.type());
  }

  private Value negate(Value value) {
    return code.let(value.type(), value.lanes(), "fneg " + value.typed());
  }

  private Value onIntegers(Op op, Value a, Value b) {
    boolean signed = a.type().isSigned();
    Value no = Value.constant(BOOL, 0, 1);
    return switch (op) {
      case ADD, SUB, MUL, AND, OR, XOR -> code.binary(word(op), a, b);
      case FLOOR_DIV, MOD -> divide(op == Op.MOD, a, b);
      case SHL, SHR -> shift(op, a, b);
      case EQ, NE, LT, LE, GT, GE -> compare(op, a, b);
      case NEG -> code.binary("sub", a.like(0), a);
      case INVERT -> code.not(a);
      case ABS -> signed ? code.call("llvm.abs", a, no) : a;
      case SIGN ->
          signed
              ? code.call("llvm.smax", code.call("llvm.smin", a, a.like(1)), a.like(-1))
              : code.call("llvm.umin", a, a.like(1));
      case MIN, MAX -> code.call("llvm." + (signed ? "s" : "u") + word(op), a, b);
      case POPCOUNT -> code.call("llvm.ctpop", a);
      case CLZ -> code.call("llvm.ctlz", a, no);
      case FLOOR, CEIL, TRUNC, ROUND -> a;
      default -> throw new IllegalStateException(op + " on integers is the prelude's");
    };
  }

  private Value compare(Op op, Value a, Value b) {
    boolean mixed = a.type() != b.type();
    Value plain =
        code.compare(
            (op == Op.EQ || op == Op.NE ? "" : a.type().isSigned() && !mixed ? "s" : "u")
                + word(op),
            a,
            b);
    if (!mixed) {
      return plain;
    }
    // An i64 against a u64: a negative one is less, and any other compares as unsigned.
    Value signed = a.type().isSigned() ? a : b;
    return code.select(
        code.compare("slt", signed, signed.like(0)),
        plain.like(op.holdsFor(a.type().isSigned() ? -1 : 1) ? 1 : 0),
        plain);
  }

  private Value divide(boolean remainder, Value a, Value b) {
    boolean signed = a.type().isSigned();
    Long known = b.known();
    if (known != null && known > 0 && Long.bitCount(known) == 1) {
      return remainder
          ? code.binary("and", a, a.like(known - 1))
          : code.binary(signed ? "ashr" : "lshr", a, a.like(Long.numberOfTrailingZeros(known)));
    }
    // Only a CPU has vectors, and it divides integers one lane at a time.
    if (a.lanes() > 1 && (known == null || a.type().bytes() == Long.BYTES) && !code.isForGpu()) {
      return divideAsFloats(remainder, a, b);
    }
    return divideAsIntegers(remainder, a, b);
  }

  /** Below 2^53, a quotient cannot round up to the next integer, so its floor is exact. */
  private Value divideAsFloats(boolean remainder, Value a, Value b) {
    Value divisor = code.select(code.compare("eq", b, b.like(0)), b.like(1), b);
    Supplier<Value> inFloats =
        () -> {
          boolean isWide = a.type().bytes() == Long.BYTES;
          UnaryOperator<Value> toFloat =
              value ->
                  code.cast(
                      isWide || a.type().isSigned() ? "sitofp" : "uitofp", value, ScalarType.F64);
          Value floor =
              code.call(
                  "llvm.floor", code.binary("fdiv", toFloat.apply(a), toFloat.apply(divisor)));
          Value quotient = convert(code.cast("fptosi", floor, ScalarType.I64), a.type());
          return remainder
              ? code.binary("sub", a, code.binary("mul", quotient, divisor))
              : quotient;
        };
    if (a.type().bytes() < Long.BYTES) {
      return inFloats.get();
    }
    Value bias = a.like(a.type().isSigned() ? EXACT_IN_F64 / 2 : 0);
    Value both = code.binary("or", code.binary("add", a, bias), code.binary("add", divisor, bias));
    LlvmBuilder.Slot result = code.slot(a.like(0));
    // The rare path is a loop whose length LLVM cannot see, so that it is quick to compile.
    code.ifElse(
        code.all(code.freeze(code.compare("ult", both, both.like(EXACT_IN_F64)))),
        () -> code.set(result, inFloats.get()),
        () ->
            code.count(
                Value.i64(0),
                code.opaque(Value.i64(a.lanes())),
                Value.i64(1),
                lane -> {
                  Value each =
                      divideAsIntegers(
                          remainder,
                          code.lane(a, lane),
                          b.known() != null
                              ? Value.constant(b.type(), b.known(), 1)
                              : code.lane(b, lane));
                  code.set(result, code.insert(code.get(result), each, lane));
                }));
    return code.get(result);
  }

  private Value divideAsIntegers(boolean remainder, Value a, Value b) {
    if (!a.type().isSigned()) {
      return code.binary(remainder ? "urem" : "udiv", a, code.call("llvm.umax", b, b.like(1)));
    }
    // Hardware traps on a divisor of 0, and of -1 under the least integer.
    Value minusOne = code.compare("eq", b, b.like(-1));
    Value divisor =
        code.select(code.binary("or", minusOne, code.compare("eq", b, b.like(0))), b.like(1), b);
    Value rest = code.binary("srem", a, divisor);
    Value signsDiffer =
        code.binary(
            "and",
            code.compare("ne", rest, a.like(0)),
            code.compare("slt", code.binary("xor", rest, b), a.like(0)));
    if (remainder) {
      return code.select(signsDiffer, code.binary("add", rest, b), rest);
    }
    Value quotient =
        code.binary(
            "add", code.binary("sdiv", a, divisor), code.cast("sext", signsDiffer, a.type()));
    return code.select(minusOne, code.binary("sub", a.like(0), a), quotient);
  }

  private Value shift(Op op, Value a, Value count) {
    long bits = a.type().bits();
    Value limited = convert(code.call("llvm.umin", count, count.like(bits - 1)), a.type());
    if (op == Op.SHR && a.type().isSigned()) {
      return code.binary("ashr", a, limited);
    }
    return code.select(
        code.compare("ult", count, count.like(bits)),
        code.binary(op == Op.SHL ? "shl" : "lshr", a, limited),
        a.like(0));
  }

  public Value convert(Value value, ScalarType to) {
    ScalarType from = value.type();
    if (from == to) {
      return value;
    }
    if (from.isHalf()) {
      return convert(new HalfConversions(code, this).widen(value), to);
    }
    if (to.isHalf()) {
      return new HalfConversions(code, this).round(value, to);
    }
    if (to == BOOL) {
      return code.compare(from.isFloat() ? "une" : "ne", value, value.like(0));
    }
    if (from.isFloat()) {
      return to.isFloat() ? code.resizeFloat(value, to) : saturate(value, to);
    }
    if (to.isFloat()) {
      return code.cast(from.isSigned() ? "sitofp" : "uitofp", value, to);
    }
    if (from != BOOL && from.bytes() >= to.bytes()) {
      return from.bytes() == to.bytes()
          ? new Value(value.text(), to, value.lanes())
          : code.cast("trunc", value, to);
    }
    return code.cast(from.isSigned() ? "sext" : "zext", value, to);
  }

  /** LLVM's own saturating conversion is done one lane at a time on x86. */
  private Value saturate(Value value, ScalarType to) {
    ScalarType from = value.type();
    Value high =
        code.compare(
            "oge",
            value,
            value.like(from.encode(Math.scalb(1.0, to.bits() - (to.isSigned() ? 1 : 0)))));
    Value low = value.like(from.encode(Math.max((double) to.min(), -from.format().max())));
    Value inside = code.binary("and", code.compare("oge", value, low), code.not(high));
    Value whole =
        code.cast(
            to.isSigned() ? "fptosi" : "fptoui", code.select(inside, value, value.like(0)), to);
    return code.select(
        high,
        whole.like(to.max()),
        code.select(code.compare("olt", value, low), whole.like(to.min()), whole));
  }

  /** A scalar in the 64-bit form that the host reads. */
  public Value toWord(Value value) {
    return convert(
        value.type().isFloat()
            ? code.cast("bitcast", value, ScalarType.unsigned(value.type().bytes()))
            : value,
        ScalarType.I64);
  }

  public Value fromWord(Value word, ScalarType type) {
    return type.isFloat()
        ? code.cast("bitcast", convert(word, ScalarType.unsigned(type.bytes())), type)
        : convert(word, type);
  }

  private static String word(Op op) {
    return op.name().toLowerCase(Locale.ROOT);
  }
}
