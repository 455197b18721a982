package dev.heddle.backend.emit;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.IntFunction;

/** Emits atomics, and the updates of {@code inc}, {@code min} and {@code max} arrays. */
final class AtomicEmitter {
  private final LlvmBuilder code;
  private final Target target;
  private final UniformityAnalysis lanes;
  private final VariableStorage variables;
  private final Arithmetic arithmetic;
  private final AtomicUpdate updates;

  AtomicEmitter(
      LlvmBuilder code, Target target, UniformityAnalysis lanes, VariableStorage variables) {
    this.code = code;
    this.target = target;
    this.lanes = lanes;
    this.variables = variables;
    this.arithmetic = new Arithmetic(code);
    this.updates = new AtomicUpdate(code);
  }

  Value atomic(Expression.Atomic atomic, Value mask) {
    LlvmBuilder.Slot results = code.slot(Value.constant(atomic.type(), 0, mask.lanes()));
    code.eachLane(
        mask,
        lane -> {
          List<Value> operands =
              atomic.operands().stream().map(operand -> variables.inLane(operand, lane)).toList();
          Value old =
              update(
                  atomic.op(),
                  atomic.buffer(),
                  operands.getFirst(),
                  operands.subList(1, operands.size()),
                  target.atomicOrdering());
          code.set(results, code.insert(code.get(results), old, lane));
        });
    return code.get(results);
  }

  void accumulate(Statement.Store store, Value mask) {
    Buffer buffer = store.buffer();
    AtomicOp op = AtomicUpdate.of(buffer.access());
    if (!lanes.isUniform(store.offset())) {
      Runnable eachLane =
          () ->
              code.eachLane(
                  mask,
                  lane ->
                      update(
                          op,
                          buffer,
                          variables.inLane(store.offset(), lane),
                          List.of(variables.inLane(store.value(), lane)),
                          "monotonic"));
      if (mask.isAllTrue() && mask.lanes() > 1 && target.isExclusive(buffer)) {
        updateEveryLane(op, store, mask.lanes());
      } else {
        eachLane.run();
      }
      return;
    }
    // All lanes update one element, so combine them first.
    Value values = variables.vector(store.value());
    values = code.select(mask, values, values.like(buffer.access().identity(buffer.type())));
    for (int half = mask.lanes() / 2; half >= 1; half /= 2) {
      values =
          arithmetic.apply(
              buffer.access().combiner(),
              code.shuffle(values, 0, 1, half),
              code.shuffle(values, half, 1, half));
    }
    update(op, buffer, variables.get(store.offset()), List.of(values), "monotonic");
  }

  /** Two lanes may name one element, so these are scalar updates, but with no loop around them. */
  private void updateEveryLane(AtomicOp op, Statement.Store store, int width) {
    Buffer buffer = store.buffer();
    IntFunction<Value> offsets = variables.everyLane(store.offset());
    IntFunction<Value> values = variables.everyLane(store.value());
    for (int lane = 0; lane < width; lane++) {
      String pointer = code.element(target.bank(buffer, lane), buffer.type(), offsets.apply(lane));
      code.store(
          updates.next(op, code.load(buffer.type(), 1, pointer), List.of(values.apply(lane))),
          pointer);
    }
  }

  /** Gives the element's old value. */
  private Value update(
      AtomicOp op, Buffer buffer, Value offset, List<Value> values, String ordering) {
    ScalarType type = buffer.type();
    String pointer = code.element(target.bank(buffer, 0), type, offset);
    if (!target.isExclusive(buffer)) {
      return updates.emit(op, type, pointer, values, ordering);
    }
    Value old = code.load(type, 1, pointer);
    code.store(updates.next(op, old, values), pointer);
    return old;
  }
}
