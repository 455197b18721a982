package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A loop that keeps on tapes what each iteration starts from, so that the iterations can run again
 * from the last.
 */
final class TapedLoop {
  private final ReverseMode mode;
  private final IrBuilder ir;
  private final Replay replay;
  private final ForwardSweep around;
  private final Statement loop;
  private final Map<Variable, Operand> invariants = new LinkedHashMap<>();
  private final Map<Variable, Buffer> carried = new LinkedHashMap<>();
  private final Map<Buffer, Buffer> copies = new LinkedHashMap<>();
  private final Map<Buffer, Buffer> saved = new LinkedHashMap<>();
  private final IdentityHashMap<Statement, Log> logs = new IdentityHashMap<>();
  private final Variable begun;
  private Operand iteration = Constant.i64(0);

  /** A statement directly in the loop has the iteration's number for its place, and no counter. */
  private record Log(Buffer tape, @Nullable Variable counter) {}

  TapedLoop(ReverseMode mode, ForwardSweep around, Statement loop) {
    this.mode = mode;
    this.around = around;
    this.loop = loop;
    ir = mode.context.ir();
    replay = mode.replay;
    begun = around.slot(ScalarType.I64);
  }

  Statement statement() {
    return loop;
  }

  void forward() {
    Set<Variable> assigned = new HashSet<>(Statement.assigned(Nesting.bodyOf(loop)));
    for (Variable variable : replay.readFirst(loop)) {
      if (assigned.contains(variable)) {
        carry(variable);
      } else {
        Variable atStart = around.slot(variable.type());
        ir.assign(atStart, around.read(variable));
        invariants.put(variable, atStart);
      }
    }
    replay.nesting().within(loop).forEach(this::prepareLog);
    buffers().forEach(this::prepare);
    Statement head = around.head(loop);
    List<Statement> body =
        ir.capture(() -> {
          begin(head);
          around.copy(Nesting.bodyOf(loop));
        });
    ir.emit(around.withBody(head, body));
  }

  private Stream<Buffer> buffers() {
    return Statement.all(List.of(loop)).stream()
        .flatMap(statement -> statement.buffers().stream())
        .distinct();
  }

  private void carry(Variable variable) {
    carried.put(variable, mode.tape(variable.type(), loop, null, 1));
  }

  private void prepareLog(Statement statement) {
    TapedLoop owner = around.logOf(statement);
    if (owner == null && Nesting.isSame(replay.loggingLoop(statement), loop)) {
      owner = this;
      boolean isDirect = Nesting.isSame(replay.nesting().scope(statement), loop);
      Variable counter = isDirect ? null : ir.variable("", ScalarType.I64, Variable.Role.SLOT);
      logs.put(
          statement,
          new Log(
              mode.tape(
                  statement.defined().getFirst().type(), loop, isDirect ? null : statement, 1),
              counter));
      if (counter != null) {
        ir.assign(around.define(counter), Constant.i64(0));
      }
    }
    Variable counter = owner == null ? null : owner.logOf(statement).counter;
    if (counter != null) {
      carry(counter);
    }
  }

  private void prepare(Buffer buffer) {
    switch (replay.treatment(buffer, loop)) {
      case COPIED -> {
        Buffer copy = mode.context.allocateLike(buffer, Access.RW);
        mode.context.forEach(buffer, at -> ir.store(copy, at, ir.load(around.buffer(buffer), at)));
        copies.put(buffer, copy);
      }
      case SAVED -> saved.put(buffer, mode.tape(buffer.type(), loop, null, buffer.size()));
      case LOCAL, STABLE, LOGGED -> {}
    }
  }

  private void begin(Statement head) {
    iteration =
        head instanceof Statement.For s
            ? ir.apply(Op.SUB, s.counter(), s.start())
            : ir.snapshot(begun);
    ir.assign(begun, ir.apply(Op.ADD, iteration, Constant.i64(1)));
    carried.forEach((variable, tape) -> ir.store(tape, iteration, around.read(variable)));
    saved.forEach((buffer, tape) ->
        mode.context.forEach(
            buffer,
            at ->
                ir.store(tape, place(buffer, iteration, at), ir.load(around.buffer(buffer), at))));
  }

  private Operand place(Buffer buffer, Operand number, Operand at) {
    return ir.apply(Op.ADD, ir.apply(Op.MUL, number, Constant.i64(buffer.size())), at);
  }

  /** Comes after the copy of the statement. */
  void log(Statement statement) {
    ir.store(
        logOf(statement).tape,
        next(statement, around, iteration),
        around.read(statement.defined().getFirst()));
  }

  /** Stands for the statement in an iteration that runs again. */
  Operand lookUp(Statement statement, ForwardSweep sweep, Operand number) {
    return ir.load(logOf(statement).tape, next(statement, sweep, number));
  }

  private Log logOf(Statement statement) {
    return Objects.requireNonNull(logs.get(statement));
  }

  private Operand next(Statement statement, ForwardSweep sweep, Operand number) {
    Variable counter = logOf(statement).counter;
    if (counter == null) {
      return number;
    }
    Operand place = ir.snapshot(sweep.read(counter));
    ir.assign(sweep.define(counter), ir.apply(Op.ADD, place, Constant.i64(1)));
    return place;
  }

  /** Runs the iterations again from the last, and after each what {@code reverse} emits. */
  void reverse(Consumer<ForwardSweep> reverse) {
    Operand start = loop instanceof Statement.For s ? around.value(s.start()) : Constant.i64(0);
    Operand count =
        loop instanceof Statement.For s && replay.nesting().runsToEnd(loop)
            ? ir.apply(Op.SUB, around.value(s.end()), start)
            : ir.snapshot(begun);
    Operand last = ir.apply(Op.SUB, count, Constant.i64(1));
    ir.repeat(
        count,
        back -> {
          Operand number = ir.apply(Op.SUB, last, back);
          ForwardSweep sweep = new ForwardSweep(mode, around, this, number);
          loop.defined()
              .forEach(counter -> sweep.names.put(counter, ir.apply(Op.ADD, start, number)));
          sweep.names.putAll(invariants);
          carried.forEach(
              (variable, tape) -> ir.assign(sweep.define(variable), ir.load(tape, number)));
          restoreBuffers(sweep, number);
          sweep.run(Nesting.bodyOf(loop));
          reverse.accept(sweep);
        });
  }

  private void restoreBuffers(ForwardSweep sweep, Operand number) {
    sweep.buffers.putAll(copies);
    buffers()
        .filter(buffer ->
            saved.containsKey(buffer) || replay.treatment(buffer, loop) == Replay.Treatment.LOCAL)
        .forEach(buffer -> sweep.buffers.put(buffer, mode.context.allocateLike(buffer, Access.RW)));
    saved.forEach((buffer, tape) ->
        mode.context.forEach(
            buffer,
            at -> ir.store(sweep.buffer(buffer), at, ir.load(tape, place(buffer, number, at)))));
  }
}
