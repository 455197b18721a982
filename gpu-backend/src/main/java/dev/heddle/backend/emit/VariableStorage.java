package dev.heddle.backend.emit;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.ScalarType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * Where the kernel's variables live. One that is assigned once, before and around all its reads, is
 * an LLVM register; any other has a stack slot.
 */
final class VariableStorage {
  private final LlvmBuilder code;
  private final UniformityAnalysis lanes;
  private final int width;
  private final Predicate<Variable> isNarrow;
  private final Map<Variable, LlvmBuilder.Slot> slots = new LinkedHashMap<>();
  private final Map<Variable, Value> registers = new HashMap<>();
  private final Set<Variable> inputs = new HashSet<>();
  private final Set<Variable> assigned = new HashSet<>();

  VariableStorage(
      LlvmBuilder code,
      Kernel kernel,
      UniformityAnalysis lanes,
      int width,
      Predicate<Variable> proved) {
    this.isNarrow = variable -> proved.test(variable) && !lanes.isVarying(variable);
    this.code = code;
    this.lanes = lanes;
    this.width = width;
    findSlots(kernel.body(), new LinkedHashSet<>());
  }

  private void findSlots(List<Statement> body, SequencedSet<Variable> inScope) {
    int outer = inScope.size();
    for (Statement statement : body) {
      for (Operand operand : statement.operands()) {
        if (operand instanceof Variable variable && !inScope.contains(variable)) {
          giveSlot(variable);
        }
      }
      if (statement instanceof Statement.Assign assign) {
        if (!assigned.add(assign.target()) || lanes.blends(assign)) {
          giveSlot(assign.target());
        } else if (isWord(assign)) {
          inputs.add(assign.target());
        }
        inScope.add(assign.target());
      } else if (statement instanceof Statement.Barrier barrier) {
        // A target computes its inputs again when it resumes.
        inScope.stream()
            .filter(
                variable -> lanes.across(barrier).get(variable.id()) && !inputs.contains(variable))
            .forEach(this::giveSlot);
      }
      statement.bodies().forEach(inner -> findSlots(inner, inScope));
    }
    while (inScope.size() > outer) {
      inScope.removeLast();
    }
  }

  /** An input that takes no instruction to read. */
  private static boolean isWord(Statement.Assign assign) {
    return assign.value() instanceof Expression.Input && assign.target().type() == ScalarType.I64;
  }

  private void giveSlot(Variable variable) {
    slots.computeIfAbsent(
        variable,
        _ ->
            code.slot(
                isNarrow.test(variable) ? ScalarType.I32 : variable.type(),
                lanes.isVarying(variable) ? width : 1));
  }

  boolean isRegister(Variable variable) {
    return !slots.containsKey(variable);
  }

  /** So that no value seems to carry over from the work-items before. */
  void clear() {
    slots.values().forEach(slot -> code.set(slot, Value.constant(slot.type(), 0, slot.lanes())));
  }

  List<LlvmBuilder.Slot> slotsOf(BitSet ids) {
    return slots.entrySet().stream()
        .filter(entry -> ids.get(entry.getKey().id()))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** A vector if the operand is varying; else a scalar, its value in lane 0. */
  Value get(Operand operand) {
    if (operand instanceof Constant(ScalarType type, long bits)) {
      return Value.constant(type, bits, 1);
    }
    LlvmBuilder.Slot slot = slots.get(operand);
    if (slot == null) {
      return Objects.requireNonNull(registers.get(operand));
    }
    return slot.type() == operand.type()
        ? code.get(slot)
        : code.cast("sext", code.get(slot), operand.type());
  }

  Value vector(Operand operand) {
    return spread(get(operand), lanes.stride(operand));
  }

  /** The vector that a value stands for, given its stride if it is a scalar. */
  Value spread(Value value, long stride) {
    if (value.lanes() == width) {
      return value;
    }
    Value same = code.splat(value, width);
    return stride == 0 ? same : code.binary("add", same, Value.steps(value.type(), stride, width));
  }

  Value inLane(Operand operand, Value lane) {
    if (lanes.isVarying(operand) || lanes.isUniform(operand)) {
      return code.lane(get(operand), lane);
    }
    return code.binary(
        "add", get(operand), code.binary("mul", lane, Value.i64(lanes.stride(operand))));
  }

  /** Reads lanes back from memory, since a load is cheaper than taking one out of a register. */
  IntFunction<Value> everyLane(Operand operand) {
    if (!lanes.isVarying(operand)) {
      return lane -> inLane(operand, Value.i64(lane));
    }
    ScalarType type = operand.type();
    String spilled = "ptr " + code.slot(get(operand)).pointer();
    return lane ->
        code.let(
            type,
            1,
            "load volatile "
                + Value.llvmType(type, 1)
                + ", "
                + code.element(spilled, type, Value.i64(lane)));
  }

  void set(Variable variable, Value value) {
    LlvmBuilder.Slot slot = slots.get(variable);
    if (slot != null) {
      code.set(slot, isNarrow.test(variable) ? code.cast("trunc", value, ScalarType.I32) : value);
    } else {
      registers.put(
          variable,
          isNarrow.test(variable) && value.known() == null ? Narrowing.known(code, value) : value);
    }
  }
}
