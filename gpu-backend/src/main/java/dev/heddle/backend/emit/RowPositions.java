package dev.heddle.backend.emit;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Emits the body of a reduction or of an array loop as a small kernel, whose work-items are the
 * positions along one work-item's row.
 */
final class RowPositions {
  /** The id of the buffer that takes a reduction's elements. */
  private static final int RESULTS = -1;

  /** So many positions come between two polls. */
  static final int STRIP = 1 << 14;

  private final LlvmBuilder code;
  private final Target outer;
  private final DebugInfo debugInfo;
  private final Statement loop;
  private final List<Variable> captured;
  private final Kernel kernel;

  /**
   * Emits the positions from {@code first} on. A reduction's elements are stored at {@code
   * results}.
   */
  interface Run {
    void emit(Value first, int lanes, @Nullable Value mask, String results);
  }

  RowPositions(LlvmBuilder code, Target outer, Kernel around, DebugInfo debugInfo, Statement loop) {
    this.code = code;
    this.outer = outer;
    this.debugInfo = debugInfo;
    this.loop = loop;
    List<Statement> own = loop.bodies().getFirst();
    Set<Variable> assigned = new HashSet<>(Statement.assigned(List.of(loop)));
    captured =
        Statement.all(own).stream()
            .flatMap(statement -> statement.operands().stream())
            .flatMap(operand ->
                operand instanceof Variable v && !assigned.contains(v)
                    ? Stream.of(v)
                    : Stream.empty())
            .distinct()
            .toList();
    IrBuilder ir = new IrBuilder(loop.site(), around.variableLimit());
    kernel =
        around.withBody(
            ir.capture(() -> {
              for (int word = 0; word < captured.size(); word++) {
                Variable variable = captured.get(word);
                ir.assign(
                    variable,
                    ir.temporary(
                        new Expression.Input(
                            Expression.Input.Source.ARGUMENT, word, variable.type())));
              }
              ir.assign(
                  loop.defined().getLast(),
                  ir.input(Expression.Input.Source.INDEX, around.rank() - 1));
              own.forEach(ir::emit);
              if (loop instanceof Statement.Reduce line) {
                Buffer results =
                    new Buffer(
                        RESULTS,
                        "elements",
                        line.element().type(),
                        Buffer.Space.SHARED,
                        0,
                        Access.WRITE);
                ir.store(results, ir.input(Expression.Input.Source.LANE, 0), line.element());
              }
            }));
  }

  /**
   * For the work-item whose values {@code operands} gives. Some buffers are fetched so many bytes
   * ahead.
   */
  Run of(Function<Operand, Value> operands, Map<Buffer, Value> ahead) {
    List<Value> words = captured.stream().map(operands).map(new Arithmetic(code)::toWord).toList();
    return (first, lanes, mask, results) -> {
      new BodyEmitter(
              code, new PositionTarget(words, ahead, first, results), kernel, lanes, debugInfo)
          .emit(mask);
      code.at(debugInfo.location(loop.site()));
    };
  }

  /** Emits an array loop for each work-item in turn. */
  void emitEach(Value mask, StridedAccess strided, Runnable poll) {
    int widest =
        kernel.arrays().stream()
            .filter(kernel.changed()::contains)
            .mapToInt(array -> array.type().bytes())
            .max()
            .orElseThrow();
    int lanes = widest == Long.BYTES ? 16 : 32;
    code.eachLane(
        mask,
        lane -> {
          Run run = of(operand -> strided.inLane(operand, lane), Map.of());
          code.pieces(
              Value.i64(0),
              strided.inLane(loop.operands().getFirst(), lane),
              Value.i64(STRIP),
              (first, end) -> {
                code.sweep(first, end, lanes, (at, partial) -> run.emit(at, lanes, partial, ""));
                poll.run();
              });
        });
  }

  /** A position only loads, computes and stores, so it needs little of a target. */
  private final class PositionTarget implements Target {
    private final List<Value> words;
    private final Value first;
    private final String vector;

    private final Map<Buffer, Value> ahead;

    PositionTarget(List<Value> words, Map<Buffer, Value> ahead, Value first, String vector) {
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
        case LOCAL_ID, GROUP_ID, SUBGROUP_ID, RANGE_SIZE, ADDRESS ->
            throw new IllegalStateException("inputs are read before a line");
      };
    }

    @Override
    public String base(Buffer buffer) {
      return buffer.id() == RESULTS ? vector : outer.base(buffer);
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
    public void barrier(ExecutionScope scope, List<LlvmBuilder.Slot> live) {
      throw new IllegalStateException("a line has no barrier");
    }
  }
}
