package dev.heddle.backend.emit;

import dev.heddle.language.array.Access;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.Locale;

/** Emits the update of one element. */
public final class AtomicUpdate {
  /**
   * Adding an {@code f32} of greater magnitude, no flushed subnormal shows; see {@code
   * docs/ptx.md}.
   */
  private static final double LARGEST_FLUSHED = 0x1p-102;

  private final LlvmBuilder code;
  private final Arithmetic arithmetic;

  public AtomicUpdate(LlvmBuilder code) {
    this.code = code;
    this.arithmetic = new Arithmetic(code);
  }

  /** The update of an accumulating access. */
  public static AtomicOp of(Access access) {
    return access == Access.INC ? AtomicOp.ADD : access == Access.MIN ? AtomicOp.MIN : AtomicOp.MAX;
  }

  /** A GPU's own float addition keeps subnormals, except for {@code f32} in global memory. */
  private static boolean addsExactly(ScalarType type, String pointer) {
    boolean isShared = pointer.contains("addrspace(3)");
    return switch (type.format()) {
      case BINARY16, BFLOAT16 -> false;
      case BINARY32 -> isShared;
      case BINARY64 -> isShared || pointer.contains("addrspace(1)");
    };
  }

  /** What the element becomes. */
  Value next(AtomicOp op, Value old, List<Value> values) {
    Op combiner = op.combiner();
    if (combiner != null) {
      return arithmetic.apply(combiner, old, values.getFirst());
    }
    if (op == AtomicOp.CAS) {
      return code.select(
          code.compare("eq", bits(old), bits(values.getFirst())), values.getLast(), old);
    }
    return op == AtomicOp.SWAP ? values.getFirst() : old;
  }

  /** Gives the element's old value. */
  public Value emit(
      AtomicOp op, ScalarType type, String pointer, List<Value> values, String ordering) {
    ScalarType integer = ScalarType.signed(type.bytes());

    Value old;
    if (op == AtomicOp.LOAD) {
      old = load(type, pointer, ordering);
    } else if (op == AtomicOp.CAS) {
      old = exchange(pointer, bits(values.getFirst()), bits(values.getLast()), ordering);
    } else if (op == AtomicOp.SWAP || !type.isFloat()) {
      String unsigned = type.isUnsigned() && (op == AtomicOp.MIN || op == AtomicOp.MAX) ? "u" : "";
      String name = op == AtomicOp.SWAP ? "xchg" : unsigned + op.name().toLowerCase(Locale.ROOT);
      old =
          code.let(
              integer,
              1,
              "atomicrmw "
                  + name
                  + " "
                  + pointer
                  + ", "
                  + bits(values.getFirst()).typed()
                  + " "
                  + ordering);
    } else if (op == AtomicOp.ADD && addsExactly(type, pointer)) {
      return add(pointer, values.getFirst(), ordering);
    } else if (op == AtomicOp.ADD && type == ScalarType.F32 && pointer.contains("addrspace(1)")) {
      return addUnlessTiny(pointer, values.getFirst(), ordering);
    } else {
      // Hardware's own float atomics flush subnormals, or order NaN and zeros differently.
      return byExchange(op, pointer, values.getFirst(), ordering);
    }
    return code.cast("bitcast", old, type);
  }

  private Value addUnlessTiny(String pointer, Value value, String ordering) {
    LlvmBuilder.Slot old = code.slot(value.type(), 1);
    code.ifElse(
        code.compare("ugt", code.abs(value), value.like(value.type().encode(LARGEST_FLUSHED))),
        () -> code.set(old, add(pointer, value, ordering)),
        () -> code.set(old, byExchange(AtomicOp.ADD, pointer, value, ordering)));
    return code.get(old);
  }

  private Value add(String pointer, Value value, String ordering) {
    return code.let(
        value.type(), 1, "atomicrmw fadd " + pointer + ", " + value.typed() + " " + ordering);
  }

  private Value byExchange(AtomicOp op, String pointer, Value value, String ordering) {
    LlvmBuilder.Slot seen = code.slot(load(value.type(), pointer, ordering));
    String retry = code.label("retry");
    String done = code.label("updated");
    code.begin(retry);
    Value old = code.get(seen);
    Value next = bits(next(op, code.cast("bitcast", old, value.type()), List.of(value)));
    if (code.isForGpu()) {
      // An update that changes nothing, as adding zero does, need not contend with the others.
      code.require(code.compare("ne", next, old), done);
    }
    Value found = exchange(pointer, old, next, ordering);
    code.set(seen, found);
    code.require(code.compare("eq", found, old), retry);
    code.begin(done);
    return code.cast("bitcast", old, value.type());
  }

  /** Gives the element's bits. */
  private Value load(ScalarType type, String pointer, String ordering) {
    return code.let(
        ScalarType.signed(type.bytes()),
        1,
        "load atomic i"
            + type.bits()
            + ", "
            + pointer
            + " "
            + ordering
            + ", align "
            + type.bytes());
  }

  private Value exchange(String pointer, Value expected, Value replacement, String ordering) {
    String pair =
        code.let(
            "cmpxchg "
                + pointer
                + ", "
                + expected.typed()
                + ", "
                + replacement.typed()
                + " "
                + ordering
                + " "
                + ordering);
    return code.let(
        expected.type(), 1, "extractvalue { " + expected.llvmType() + ", i1 } " + pair + ", 0");
  }

  private Value bits(Value value) {
    return code.cast("bitcast", value, ScalarType.signed(value.type().bytes()));
  }
}
