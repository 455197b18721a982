package dev.heddle.backend.routine;

import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Operation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Emits statements for one position, or for a vector of them. All lanes take the same branches: a
 * math function whose lanes would part starts again, one lane at a time.
 */
final class RoutineEmitter {
  /** An {@code Each} of at most this constant length is one vector. */
  private static final int LONGEST_VECTOR = 32;

  /** What the emitters of one function share. {@code byLane} is null but in a math function. */
  record Frame(
      UnitModule module,
      LlvmBuilder code,
      ElementAccess memory,
      @Nullable String byLane,
      boolean hasPositions) {}

  private final Frame frame;
  private final LlvmBuilder code;
  private final Arithmetic arithmetic;
  private final BodyValues variables;
  private final int width;

  /** How many of the first lanes an earlier vector has covered; null if none can have been. */
  private final @Nullable Value finished;

  private final Map<Label, String> blocks = new HashMap<>();
  private final Set<Label> exited = new HashSet<>();

  RoutineEmitter(Frame frame, BodyValues variables, int width, @Nullable Value finished) {
    this.frame = frame;
    this.variables = variables;
    this.width = width;
    this.finished = finished;
    code = frame.code;
    arithmetic = new Arithmetic(code);
  }

  void body(List<Statement> body) {
    for (Statement statement : body) {
      if (code.isReachable()) {
        locate(statement);
        statement(statement);
      }
    }
  }

  private void locate(Statement statement) {
    if (frame.hasPositions) {
      frame.module.locate(code, statement.site());
    }
  }

  private void statement(Statement statement) {
    switch (statement) {
      case Statement.Assign s -> variables.set(s.target(), evaluate(s.value()));
      case Statement.Store s
          when frame.byLane != null
              && !s.operands().stream().allMatch(o -> variables.get(o).isUniform()) ->
          code.jump(frame.byLane);
      case Statement.Store s -> frame.memory.store(s, variables, width, finished);
      case Statement.If s -> branch(s);
      case Statement.For s -> counted(s);
      case Statement.Loop s -> {
        String top = code.label("loop");
        code.begin(top);
        body(s.body());
        code.jump(top);
      }
      case Statement.Block s -> {
        String after = code.label("after");
        blocks.put(s.label(), after);
        body(s.body());
        if (exited.remove(s.label())) {
          code.begin(after);
        }
      }
      case Statement.Exit s -> {
        exited.add(s.label());
        code.jump(Objects.requireNonNull(blocks.get(s.label())));
      }
      case Statement.Each s when s.isVector() -> each(s);
      case Statement.Call s -> {
        List<Value> results =
            new CallEmitter(code, frame.module)
                .call(s, s.arguments().stream().map(variables::scalar).toList());
        for (int i = 0; i < s.results().size(); i++) {
          variables.set(s.results().get(i), results.get(i));
        }
      }
      case Statement.Mark _, Statement.Show _ -> {}
      default -> throw new IllegalStateException("not for a routine: " + statement);
    }
  }

  private Lanes evaluate(Expression expression) {
    return switch (expression) {
      case Expression.Copy(Operand source) -> variables.get(source);
      case Expression.Load load -> Lanes.of(frame.memory.load(load, variables, width));
      case Expression.Apply(Operation operation, List<Operand> operands) ->
          apply(operation, operands.stream().map(variables::get).toList());
      default -> throw new IllegalStateException("not for a routine: " + expression);
    };
  }

  private Lanes apply(Operation operation, List<Lanes> operands) {
    int lanes = operands.stream().allMatch(Lanes::isUniform) ? 1 : width;
    Lanes affine =
        lanes > 1 && operands.size() == 2
            ? operands.getFirst().combine(code, operation.op(), operands.getLast())
            : null;
    if (affine != null) {
      return affine;
    }
    List<Value> values = operands.stream().map(operand -> operand.vector(code, lanes)).toList();
    String function = frame.module.math(operation, lanes);
    return Lanes.of(
        function == null
            ? arithmetic.apply(operation, values, false)
            : code.call(operation.result(), lanes, function, values.toArray(Value[]::new)));
  }

  private void branch(Statement.If branch) {
    Value condition = variables.scalar(branch.condition());
    String otherwise = code.label("else");
    String done = code.label("endif");
    if (condition.lanes() > 1) {
      String byLane = Objects.requireNonNull(frame.byLane, "the lanes of an array loop part");
      Value any = code.any(condition);
      // A branch that fills a table is rare, and not worth its code.
      if (Statement.all(branch.then()).stream().anyMatch(Statement.Store.class::isInstance)) {
        code.require(code.not(any), byLane);
        body(branch.otherwise());
        return;
      }
      code.require(code.compare("eq", any, code.all(condition)), byLane);
      condition = any;
    }
    code.require(condition, otherwise);
    body(branch.then());
    boolean goesOn = code.isReachable();
    code.jump(done);
    code.begin(otherwise);
    body(branch.otherwise());
    if (goesOn) {
      code.begin(done);
    }
  }

  private void counted(Statement.For loop) {
    if (!variables.get(loop.start()).isUniform() || !variables.get(loop.end()).isUniform()) {
      code.jump(Objects.requireNonNull(frame.byLane, "the lanes of an array loop part"));
      return;
    }
    String top = code.label("loop");
    String finish = code.label("finish");
    Value end = variables.scalar(loop.end());
    variables.set(loop.counter(), variables.get(loop.start()));
    code.begin(top);
    Value counter = variables.scalar(loop.counter());
    code.require(code.compare("slt", counter, end), finish);
    body(loop.body());
    if (code.isReachable()) {
      locate(loop);
      variables.set(loop.counter(), code.binary("add nuw nsw", counter, Value.i64(1)));
      code.jump(top);
    }
    code.begin(finish);
    body(loop.finish());
  }

  /**
   * The last vector ends where the range does, and so overlaps the one before. That needs no second
   * copy of the body. A range that is shorter than one vector takes scalar code.
   */
  private void each(Statement.Each each) {
    Value count = variables.scalar(each.shape().getFirst());
    int columns = columns(each);
    Long known = count.known();
    if (known != null && known * columns <= LONGEST_VECTOR) {
      if (known > 0) {
        positions(each, Value.i64(0), 0, known.intValue() * columns, null);
      }
      return;
    }
    int rows = rowsPerStep(each, columns);
    Value step = Value.i64(rows);
    code.ifElse(
        code.compare("sge", count, step),
        () -> {
          Value last = code.binary("sub nsw", count, step);
          LlvmBuilder.Slot next = code.slot(Value.i64(0));
          LlvmBuilder.Slot covered = code.slot(Value.i64(0));
          String again = code.label("vectors");
          String top = code.label("vector");
          code.begin(again);
          Value overlap = code.get(covered);
          code.begin(top);
          Value first = code.get(next);
          // LLVM takes a vector apart unless its length is a power of two, so there is one for each
          // column.
          for (int part = 0; part < columns; part++) {
            Value ahead = code.binary("sub", overlap, Value.i64((long) part * rows));
            positions(
                each,
                first,
                part * rows,
                rows,
                columns == 1
                    ? overlap
                    : code.call("llvm.smin", code.call("llvm.smax", ahead, Value.i64(0)), step));
          }
          Value after = code.binary("add nuw nsw", first, step);
          code.set(next, after);
          code.require(code.compare("sgt", after, last), top);
          code.set(next, last);
          code.set(
              covered, code.binary("mul", code.binary("sub", after, last), Value.i64(columns)));
          code.require(code.compare("sge", after, count), again);
        },
        () -> code.count(Value.i64(0), count, Value.i64(1), row -> inOrder(each, row)));
  }

  private void inOrder(Statement.Each each, Value row) {
    if (columns(each) == 1) {
      positions(each, row, 0, 1, null);
    } else {
      code.count(
          Value.i64(0),
          Value.i64(columns(each)),
          Value.i64(1),
          column -> emit(each, List.of(Lanes.of(row), Lanes.of(column)), 1, null));
    }
  }

  /** Two registers hide most latencies. A loop's sums wait for each other, and need four. */
  private int rowsPerStep(Statement.Each each, int columns) {
    int widest = 1;
    boolean loops = false;
    for (Statement statement : Statement.all(each.body())) {
      loops |= statement.isLoop();
      if (statement instanceof Statement.Store store) {
        widest = Math.max(widest, store.buffer().type().bytes());
      } else if (statement instanceof Statement.Assign(Variable target, Expression value, var _)
          && (target.type().isFloat() || value instanceof Expression.Load)) {
        widest = Math.max(widest, target.type().bytes());
      }
    }
    int registers = columns > 1 ? 1 : loops ? 4 : 2;
    return Math.min(Long.SIZE, registers * frame.module.machine().vectorBytes() / widest);
  }

  private static int columns(Statement.Each each) {
    return each.shape().size() == 1 ? 1 : (int) ((Constant) each.shape().getLast()).bits();
  }

  /** So many positions in row-major order, after the first {@code skipped} from a row on. */
  private void positions(
      Statement.Each each, Value row, int skipped, int lanes, @Nullable Value overlap) {
    int columns = columns(each);
    emit(
        each,
        List.of(
            Lanes.affine(row, lanes, lane -> (skipped + lane) / columns),
            Lanes.affine(Value.i64(0), lanes, lane -> (skipped + lane) % columns)),
        lanes,
        overlap);
  }

  private void emit(Statement.Each each, List<Lanes> position, int lanes, @Nullable Value overlap) {
    BodyValues inner = new BodyValues(code, variables, each.indices(), each.body(), lanes);
    for (int axis = 0; axis < each.indices().size(); axis++) {
      inner.set(each.indices().get(axis), position.get(axis));
    }
    new RoutineEmitter(frame, inner, lanes, overlap).body(each.body());
  }
}
