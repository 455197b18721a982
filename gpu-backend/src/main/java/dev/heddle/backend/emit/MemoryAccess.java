package dev.heddle.backend.emit;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.FixStrides;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/** Emits loads and stores: plain for uniform and consecutive offsets, gathers for the rest. */
final class MemoryAccess {
  private static final int CACHE_LINE = 64;

  private final LlvmBuilder code;
  private final Target target;
  private final UniformityAnalysis lanes;
  private final VariableStorage variables;
  private final Arithmetic arithmetic;
  private final StridedAccess strided;

  MemoryAccess(
      LlvmBuilder code,
      Target target,
      UniformityAnalysis lanes,
      VariableStorage variables,
      StridedAccess strided) {
    this.strided = strided;
    this.code = code;
    this.target = target;
    this.lanes = lanes;
    this.variables = variables;
    this.arithmetic = new Arithmetic(code);
  }

  Value load(Buffer buffer, Operand offset, Value mask) {
    return arithmetic.convert(loadStored(buffer, offset, mask), buffer.type());
  }

  private Value loadStored(Buffer buffer, Operand offset, Value mask) {
    ScalarType type = Value.stored(buffer.type());
    int width = mask.lanes();
    if (lanes.isUniform(offset) && target.isSteady(buffer)) {
      return code.let(
          type,
          1,
          "load "
              + Value.llvmType(type, 1)
              + ", "
              + uniformPointer(buffer, offset, width)
              + ", align "
              + type.bytes()
              + ", !invariant.load !{}");
    }
    if (lanes.isUniform(offset)) {
      return code.load(
          type,
          buffer.space() == Buffer.Space.PRIVATE ? width : 1,
          uniformPointer(buffer, offset, width));
    }
    long stride = lanes.stride(offset);
    if (stride > 1
        && stride <= FixStrides.LONGEST
        && width > 1
        && mask.isAllTrue()
        && buffer.space() == Buffer.Space.ARGUMENT
        && !code.isForGpu()) {
      return everyNth(type, pointer(buffer, variables.get(offset), width), (int) stride, width);
    }
    if (!isConsecutive(buffer, offset)) {
      Value byElement = strided.load(buffer, offset, mask);
      return byElement != null
          ? byElement
          : masked("gather", type, pointer(buffer, variables.vector(offset), width), mask);
    }
    String pointer = lowest(buffer, offset, width);
    Value ahead = mask.isAllTrue() ? target.bytesAhead(buffer) : null;
    for (int line = 0; ahead != null && line < width * type.bytes(); line += CACHE_LINE) {
      code.prefetch(
          pointer, code.binary(lanes.stride(offset) > 0 ? "add" : "sub", Value.i64(line), ahead));
    }
    Value inMemoryOrder = ordered(offset, mask);
    if (mask.isAllTrue() || type.bytes() >= 4) {
      return ordered(offset, masked("load", type, pointer, inMemoryOrder));
    }
    // Most processors have no masked load of narrow elements, so skip it when every lane is on.
    LlvmBuilder.Slot result = code.slot(type, width);
    code.ifElse(
        code.all(mask),
        () -> code.set(result, code.load(type, width, pointer)),
        () -> code.set(result, masked("load", type, pointer, inMemoryOrder)));
    return ordered(offset, code.get(result));
  }

  /**
   * The second half is loaded from further down, so that no load passes the last lane's element.
   */
  private Value everyNth(ScalarType type, String first, int stride, int width) {
    int half = width / 2 * stride;
    Value low = code.load(type, half, first);
    Value high =
        code.load(type, half, code.element(first, type, Value.i64((long) half - stride + 1)));
    return code.shuffle(
        low, high, width, lane -> lane * stride + (lane < width / 2 ? 0 : stride - 1));
  }

  /** Stores what {@link AdjacentStores} has found, with every lane on. */
  void storeRows(List<Statement.Store> row) {
    Statement.Store first = row.getFirst();
    ScalarType type = Value.stored(first.buffer().type());
    List<Value> columns =
        row.stream()
            .map(store -> arithmetic.convert(variables.vector(store.value()), type))
            .toList();
    code.store(
        new Shuffles(code).interleaved(columns),
        pointer(first.buffer(), variables.get(first.offset()), columns.getFirst().lanes()));
  }

  private Value masked(String intrinsic, ScalarType type, String pointer, Value mask) {
    Value zero = Value.constant(type, 0, mask.lanes());
    return code.let(
        type,
        mask.lanes(),
        "call "
            + zero.llvmType()
            + " @llvm.masked."
            + intrinsic
            + "("
            + pointer
            + ", i32 "
            + (intrinsic.equals("load") ? target.vectorAlignment(type) : type.bytes())
            + ", "
            + mask.typed()
            + ", "
            + zero.typed()
            + ")");
  }

  void store(Buffer buffer, Operand offset, Operand operand, Value mask) {
    ScalarType type = Value.stored(buffer.type());
    int width = mask.lanes();
    if (lanes.isUniform(offset) && buffer.space() == Buffer.Space.PRIVATE) {
      String pointer = pointer(buffer, variables.get(offset), width);
      Value value = arithmetic.convert(variables.vector(operand), type);
      code.store(
          mask.isAllTrue() ? value : code.select(mask, value, code.load(type, width, pointer)),
          pointer);
    } else if (lanes.isUniform(offset)) {
      // Lanes that store to one element race, and any of them may win.
      Value value =
          lanes.isUniform(operand)
              ? variables.get(operand)
              : variables.inLane(operand, code.firstLane(code.bits(mask)));
      code.store(arithmetic.convert(value, type), uniformPointer(buffer, offset, width));
    } else if (isConsecutive(buffer, offset)) {
      String pointer = lowest(buffer, offset, width);
      Value value = ordered(offset, arithmetic.convert(variables.vector(operand), type));
      // A masked store is slow on many processors even when every lane is on.
      code.ifElse(
          code.all(mask),
          () -> storeWhole(buffer, value, pointer),
          () -> masked("store", value, pointer, ordered(offset, mask)));
    } else {
      Value value = arithmetic.convert(variables.vector(operand), type);
      if (!strided.store(buffer, offset, value, mask)) {
        masked("scatter", value, pointer(buffer, variables.vector(offset), width), mask);
      }
    }
  }

  private void storeWhole(Buffer buffer, Value value, String pointer) {
    String store = "store " + value.typed() + ", " + pointer + ", align ";
    Runnable cached = () -> code.emit(store + target.vectorAlignment(value.type()));
    if (!target.bypassesCache(buffer) || value.lanes() * value.type().bytes() < CACHE_LINE) {
      cached.run();
      return;
    }
    Value address = code.let(ScalarType.I64, 1, "ptrtoint " + pointer + " to i64");
    code.ifElse(
        code.compare("eq", code.binary("and", address, Value.i64(CACHE_LINE - 1)), Value.i64(0)),
        () -> {
          code.emit(store + CACHE_LINE + ", !nontemporal !{i32 1}");
          // Or LLVM would merge the two stores into a plain one.
          code.emit("call void asm sideeffect \"\", \"\"()");
        },
        cached);
  }

  private void masked(String intrinsic, Value value, String pointer, Value mask) {
    code.emit(
        "call void @llvm.masked."
            + intrinsic
            + "("
            + value.typed()
            + ", "
            + pointer
            + ", i32 "
            + value.type().bytes()
            + ", "
            + mask.typed()
            + ")");
  }

  private boolean isConsecutive(Buffer buffer, Operand offset) {
    return buffer.space() != Buffer.Space.PRIVATE && Math.abs(lanes.stride(offset)) == 1;
  }

  private String lowest(Buffer buffer, Operand offset, int width) {
    Value first = variables.get(offset);
    return pointer(
        buffer,
        lanes.stride(offset) > 0 ? first : code.binary("sub", first, Value.i64(width - 1L)),
        width);
  }

  /** Reverses the lanes if the offsets run downwards. */
  private Value ordered(Operand offset, Value vector) {
    return lanes.stride(offset) > 0
        ? vector
        : code.shuffle(vector, vector.lanes() - 1, -1, vector.lanes());
  }

  private String uniformPointer(Buffer buffer, Operand offset, int width) {
    String own = target.address(buffer, offset, variables::get);
    return own != null ? own : pointer(buffer, variables.get(offset), width);
  }

  private String pointer(Buffer buffer, Value offset, int width) {
    Value index = offset;
    if (buffer.space() == Buffer.Space.PRIVATE && width > 1) {
      index = code.binary("mul", offset, offset.like(width));
      index =
          offset.lanes() == 1
              ? index
              : code.binary("add", index, Value.steps(ScalarType.I64, 1, width));
    }
    return code.element(target.base(buffer), buffer.type(), index);
  }
}
