package dev.heddle.backend.emit;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A line's elements in vectors, and what is known of them. */
final class LineElements {
  private final LlvmBuilder code;
  private final Statement.Reduce line;
  private final RowPositions positions;

  /** Gives the elements from a position on. Outside a mask, lanes hold the reduction's identity. */
  interface Source {
    Value get(Value first, int lanes, @Nullable Value mask);
  }

  LineElements(LlvmBuilder code, Statement.Reduce line, RowPositions positions) {
    this.code = code;
    this.line = line;
    this.positions = positions;
  }

  /** How many statements an element takes. */
  int size() {
    return Statement.all(line.body()).size();
  }

  /** A bound on an integer element's absolute value, from the types that it is computed from. */
  double magnitude() {
    Map<Operand, Double> known = new HashMap<>();
    Function<Operand, Double> bound =
        operand ->
            operand instanceof Constant constant
                ? Math.abs((double) constant.bits())
                : known.getOrDefault(
                    operand,
                    Math.scalb(
                        1.0,
                        operand.type() == ScalarType.BOOL
                            ? 0
                            : operand.type().bits() - (operand.type().isSigned() ? 1 : 0)));
    for (Statement statement : line.body()) {
      Statement.assigned(List.of(statement)).forEach(known::remove);
      // A signed result that wraps is only nearer to 0.
      if (statement instanceof Statement.Assign(Variable target, Expression value, var _)
          && target.type().isInteger()
          && target.type().isSigned()
          && value.operands().stream()
              .noneMatch(operand ->
                  operand.type().isFloat()
                      || operand.type() == ScalarType.U64
                      || operand.equals(target))) {
        List<Double> of = value.operands().stream().map(bound).toList();
        Op op =
            value instanceof Expression.Apply apply
                ? apply.operation().op()
                : value instanceof Expression.Copy ? Op.CONVERT : Op.BITCAST;
        switch (op) {
          case CONVERT, ABS, NEG -> known.put(target, of.getFirst());
          case ADD, SUB -> known.put(target, of.getFirst() + of.getLast());
          case MUL -> known.put(target, of.getFirst() * of.getLast());
          default -> {}
        }
      }
    }
    return bound.apply(line.element());
  }

  /** For each array in which the work-items have rows of their own, how far ahead to fetch it. */
  Map<Buffer, Value> aheadOfRows(StridedAccess strided, int width) {
    Map<Operand, Operand> starts = new HashMap<>();
    Map<Buffer, Value> ahead = new HashMap<>();
    for (Statement statement : line.body()) {
      if (statement instanceof Statement.Assign(var _, Expression.Load load, var _)) {
        Value bytes =
            strided.bytesAhead(
                load.buffer(), starts.getOrDefault(load.offset(), load.offset()), width);
        ahead.compute(load.buffer(), (_, earlier) -> bytes != null ? bytes : earlier);
      } else if (statement instanceof Statement.Assign(Variable sum, Expression.Apply apply, var _)
          && apply.operation().op() == Op.ADD) {
        starts.put(sum, apply.operands().getFirst());
      }
    }
    return ahead;
  }

  /**
   * For the work-item whose values {@code operands} gives. Some buffers are fetched so many bytes
   * ahead.
   */
  Source of(Function<Operand, Value> operands, Map<Buffer, Value> ahead) {
    RowPositions.Run run = positions.of(operands, ahead);
    ScalarType type = line.element().type();
    return (first, lanes, mask) -> {
      LlvmBuilder.Slot vector = code.slot(Value.constant(Value.stored(type), 0, lanes));
      run.emit(first, lanes, mask, "ptr " + vector.pointer());
      Value computed = new Arithmetic(code).convert(code.get(vector), type);
      return mask == null
          ? computed
          : code.select(mask, computed, computed.like(line.reduction().identity(type)));
    };
  }
}
