package dev.heddle.backend.emit;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Computes a line's elements in vectors, as a small kernel whose work-items are those elements. */
final class LineElements {
  private final LlvmBuilder code;
  private final Target outer;
  private final DebugInfo debugInfo;
  private final Statement.Reduce line;
  private final List<Variable> captured;
  private final Buffer results;
  private final Kernel kernel;

  /** Gives the elements from a position on. Outside a mask, lanes hold the reduction's identity. */
  interface Source {
    Value get(Value first, int lanes, @Nullable Value mask);
  }

  LineElements(
      LlvmBuilder code, Target outer, Kernel around, DebugInfo debugInfo, Statement.Reduce line) {
    this.code = code;
    this.outer = outer;
    this.debugInfo = debugInfo;
    this.line = line;
    Set<Variable> own = new HashSet<>(Statement.assigned(List.of(line)));
    captured =
        Statement.all(line.body()).stream()
            .flatMap(statement -> statement.operands().stream())
            .flatMap(operand ->
                operand instanceof Variable v && !own.contains(v) ? Stream.of(v) : Stream.empty())
            .distinct()
            .toList();
    results =
        new Buffer(-1, "elements", line.element().type(), Buffer.Space.SHARED, 0, Access.WRITE);
    IrBuilder ir = new IrBuilder(line.site(), around.variableLimit());
    List<Statement> body =
        ir.capture(() -> {
          for (int word = 0; word < captured.size(); word++) {
            Variable variable = captured.get(word);
            ir.assign(
                variable,
                ir.temporary(
                    new Expression.Input(Expression.Input.Source.ARGUMENT, word, variable.type())));
          }
          ir.assign(
              line.indices().getFirst(),
              ir.input(Expression.Input.Source.INDEX, around.rank() - 1));
          line.body().forEach(ir::emit);
          ir.store(results, ir.input(Expression.Input.Source.LANE, 0), line.element());
        });
    kernel = around.withBody(body);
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
    Arithmetic arithmetic = new Arithmetic(code);
    List<Value> words = captured.stream().map(operands).map(arithmetic::toWord).toList();
    ScalarType type = results.type();
    return (first, lanes, mask) -> {
      LlvmBuilder.Slot vector = code.slot(Value.constant(Value.stored(type), 0, lanes));
      new BodyEmitter(
              code,
              new ElementTarget(words, ahead, first, "ptr " + vector.pointer()),
              kernel,
              lanes,
              debugInfo)
          .emit(mask);
      code.at(debugInfo.location(line.site()));
      Value computed = arithmetic.convert(code.get(vector), type);
      return mask == null
          ? computed
          : code.select(mask, computed, computed.like(line.reduction().identity(type)));
    };
  }

  /** An element only loads and computes, so it needs little of a target. */
  private final class ElementTarget implements Target {
    private final List<Value> words;
    private final Value first;
    private final String vector;

    private final Map<Buffer, Value> ahead;

    ElementTarget(List<Value> words, Map<Buffer, Value> ahead, Value first, String vector) {
      this.ahead = ahead;
      this.words = words;
      this.first = first;
      this.vector = vector;
    }

    @Override
    public Value input(Expression.Input input) {
      return switch (input.source()) {
        case ARGUMENT -> words.get(input.index());
        case INDEX -> first;
        case LANE -> Value.i64(0);
        case LOCAL_ID, GROUP_ID, RANGE_SIZE ->
            throw new IllegalStateException("a line has no group");
      };
    }

    @Override
    public String base(Buffer buffer) {
      return buffer.equals(results) ? vector : outer.base(buffer);
    }

    @Override
    public @Nullable Value bytesAhead(Buffer buffer) {
      return ahead.get(buffer);
    }

    @Override
    public Value workItem() {
      return outer.workItem();
    }

    @Override
    public String status() {
      return outer.status();
    }

    @Override
    public boolean isExclusive(Buffer buffer) {
      return outer.isExclusive(buffer);
    }

    @Override
    public String atomicOrdering() {
      return outer.atomicOrdering();
    }

    @Override
    public boolean polls(Statement.Loop loop) {
      return outer.polls(loop);
    }

    @Override
    public void count(int counter, Value amount) {
      outer.count(counter, amount);
    }

    @Override
    public void barrier(List<LlvmBuilder.Slot> live) {
      throw new IllegalStateException("a line has no barrier");
    }
  }
}
