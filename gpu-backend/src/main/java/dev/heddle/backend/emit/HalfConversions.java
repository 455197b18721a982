package dev.heddle.backend.emit;

import static dev.heddle.language.scalar.ScalarType.F32;
import static dev.heddle.language.scalar.ScalarType.F64;
import static dev.heddle.language.scalar.ScalarType.U16;
import static dev.heddle.language.scalar.ScalarType.U32;

import dev.heddle.language.scalar.ScalarType;

/**
 * Converts to and from {@code f16} and {@code bf16}, as {@code scalar/Halves} does. LLVM sees them
 * as integers, since with its own types it would call a library where instructions are missing.
 * x86's instruction for {@code bf16} flushes subnormals, so that type always takes integer code.
 */
final class HalfConversions {
  private final LlvmBuilder code;
  private final Arithmetic arithmetic;

  HalfConversions(LlvmBuilder code, Arithmetic arithmetic) {
    this.code = code;
    this.arithmetic = arithmetic;
  }

  /** To {@code f32}, which is exact. */
  Value widen(Value half) {
    if (half.type() == ScalarType.F16 && code.hasF16Instructions()) {
      return code.isForGpu()
          ? onGpu(half, F32, "cvt.f32.f16", "=f,h")
          : code.fence(
              code.let(
                  F32,
                  half.lanes(),
                  "fpext "
                      + halves(half)
                      + " "
                      + code.let("bitcast " + half.typed() + " to " + halves(half))
                      + " to "
                      + Value.llvmType(F32, half.lanes())));
    }
    Value bits = code.cast("zext", half, U32);
    if (half.type() == ScalarType.BF16) {
      return asFloat(with("shl", bits, 16));
    }
    Value magnitude = with("shl", with("and", bits, 0x7fff), 13);
    Value scaled =
        bitsOf(
            code.binary(
                "fmul",
                asFloat(magnitude),
                Value.constant(F32, F32.encode(0x1p112), half.lanes())));
    Value isFinite = code.compare("ult", magnitude, bits.like(0x7c00 << 13));
    return asFloat(
        code.binary(
            "or",
            code.select(isFinite, scaled, with("or", magnitude, 0x7f800000)),
            with("shl", with("and", bits, 0x8000), 16)));
  }

  /** From any type but a half. */
  Value round(Value value, ScalarType to) {
    ScalarType from = value.type();
    // Any integer that f32 rounds is too large for f16.
    boolean isFloatEnough =
        from == F32 || (!from.isFloat() && (to == ScalarType.F16 || from.bytes() <= 2));
    Value single =
        isFloatEnough
            ? arithmetic.convert(value, F32)
            : toOddFloat(
                arithmetic.convert(
                    from.isInteger() && from.bytes() == 8 ? toOddMultiple(value) : value, F64));
    if (to == ScalarType.F16 && code.hasF16Instructions()) {
      // LLVM 20 takes an integer of few significant bits to be exact in a half, however large.
      return code.isForGpu()
          ? onGpu(single, to, "cvt.rn.f16.f32", "=h,f")
          : code.let(
              to,
              single.lanes(),
              "bitcast "
                  + halves(single)
                  + " "
                  + code.let("fptrunc " + code.fence(single).typed() + " to " + halves(single))
                  + " to "
                  + Value.llvmType(U16, single.lanes()));
    }
    return code.cast("trunc", to == ScalarType.F16 ? toBinary16(single) : toBfloat(single), to);
  }

  /** Keeps at most 53 bits, of which the last is set if any was lost. */
  private Value toOddMultiple(Value whole) {
    Value top =
        whole.type().isSigned()
            ? with("lshr", with("add", whole, 1L << 53), 54)
            : with("lshr", whole, 53);
    Value loses =
        code.binary(
            "and",
            code.compare("ne", top, whole.like(0)),
            code.compare("ne", with("and", whole, 0x7ff), whole.like(0)));
    return code.select(loses, with("or", with("and", whole, ~0x7ff), 0x800), whole);
  }

  private Value toOddFloat(Value value) {
    Value nearest = code.cast("fptrunc", value, F32);
    Value back = code.cast("fpext", nearest, F64);
    Value wentOut = code.compare("ogt", code.abs(back), code.abs(value));
    Value towardsZero = code.binary("sub", bitsOf(nearest), code.cast("zext", wentOut, U32));
    return asFloat(
        code.binary("or", towardsZero, code.cast("zext", code.compare("one", back, value), U32)));
  }

  private Value toBfloat(Value single) {
    Value bits = bitsOf(single);
    return code.select(
        code.compare("uno", single, single),
        with("or", with("lshr", bits, 16), 0x40),
        toEven(bits, 16));
  }

  private Value toBinary16(Value single) {
    Value bits = bitsOf(single);
    Value magnitude = with("and", bits, 0x7fffffff);
    // Adding a half leaves a subnormal's bits at the low end, rounded.
    Value half = single.like(F32.encode(0.5));
    Value subnormal =
        with("sub", bitsOf(code.binary("fadd", asFloat(magnitude), half)), F32.encode(0.5));
    Value normal =
        code.call("llvm.umin", toEven(with("sub", magnitude, 112L << 23), 13), bits.like(0x7c00));
    Value number =
        code.select(code.compare("ult", magnitude, bits.like(113L << 23)), subnormal, normal);
    Value nan = with("or", with("and", with("lshr", bits, 13), 0x3ff), 0x7e00);
    return code.binary(
        "or",
        code.select(code.compare("uno", single, single), nan, number),
        with("and", with("lshr", bits, 16), 0x8000));
  }

  /** Drops so many bits, with ties going to an even result. */
  private Value toEven(Value bits, int dropped) {
    Value odd = with("and", with("lshr", bits, dropped), 1);
    return with(
        "lshr", code.binary("add", with("add", bits, (1L << (dropped - 1)) - 1), odd), dropped);
  }

  /** As assembly, so that LLVM does not go on to do arithmetic in halves. */
  private Value onGpu(Value value, ScalarType to, String instruction, String registers) {
    Value result = new Value("poison", to, value.lanes());
    for (int lane = 0; lane < value.lanes(); lane++) {
      Value one =
          code.let(
              to,
              1,
              "call "
                  + Value.llvmType(to, 1)
                  + " asm \""
                  + instruction
                  + " $0, $1;\", \""
                  + registers
                  + "\"("
                  + (value.lanes() == 1 ? value : code.lane(value, Value.i64(lane))).typed()
                  + ") nounwind memory(none) willreturn");
      result = code.insert(result, one, Value.i64(lane));
    }
    return result;
  }

  private static String halves(Value like) {
    return like.lanes() == 1 ? "half" : "<" + like.lanes() + " x half>";
  }

  private Value with(String instruction, Value value, long constant) {
    return code.binary(instruction, value, value.like(constant));
  }

  private Value bitsOf(Value single) {
    return code.cast("bitcast", single, U32);
  }

  private Value asFloat(Value bits) {
    return code.cast("bitcast", bits, F32);
  }
}
