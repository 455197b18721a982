package dev.heddle.language.pass;

import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.List;

/**
 * Makes a routine poll in each loop that could run for long. An innermost counted loop is cut into
 * strips, so that its own code stays the same.
 */
final class PollLoops {
  private static final long STRIP = 1 << 14;
  private static final long SHORT = 64;

  private final IrBuilder ir;

  private PollLoops(IrBuilder ir) {
    this.ir = ir;
  }

  static List<Statement> run(IrBuilder ir, Routine routine) {
    return routine.isBounded() ? routine.body() : new PollLoops(ir).body(routine.body());
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    ir.moveTo(statement.site());
    switch (statement) {
      case Statement.For s when isInnermost(s) -> {
        if (s.mostIterations() <= SHORT) {
          ir.emit(s);
        } else {
          strips(s);
        }
      }
      case Statement.For s ->
          ir.emit(
              new Statement.For(
                  s.counter(), s.start(), s.end(), s.finish(), polling(s.body()), s.site()));
      case Statement.Loop s -> ir.emit(new Statement.Loop(polling(s.body()), s.site()));
      default -> ir.emit(statement.mapBodies(this::body));
    }
  }

  private List<Statement> polling(List<Statement> body) {
    return ir.capture(() -> {
      ir.call(Callee.Primitive.POLL);
      body.forEach(this::statement);
    });
  }

  static boolean isInnermost(Statement.For loop) {
    return Statement.all(loop.body()).stream()
        .noneMatch(
            s -> s.isLoop() || (s instanceof Statement.Call call && mayTakeLong(call.callee())));
  }

  private static boolean mayTakeLong(Callee callee) {
    return callee.returns()
        && callee != Callee.Primitive.RETAIN
        && callee != Callee.Primitive.RELEASE
        && callee != Callee.Primitive.IS_FREED;
  }

  private void strips(Statement.For loop) {
    Variable next = ir.slot(loop.start());
    // The distance to an end far below the start could wrap.
    Operand end = ir.apply(Op.MAX, loop.end(), loop.start());
    List<Statement> strip =
        ir.capture(() -> {
          Operand first = ir.snapshot(next);
          Operand limit =
              ir.apply(
                  Op.ADD,
                  first,
                  ir.apply(Op.MIN, ir.apply(Op.SUB, end, first), Constant.i64(STRIP)));
          ir.repeat(loop.counter(), first, limit, loop.body());
          ir.when(ir.apply(Op.GE, limit, loop.end()), () -> loop.finish().forEach(ir::emit));
          ir.assign(next, limit);
          ir.call(Callee.Primitive.POLL);
        });
    ir.emit(new Statement.Loop(strip, loop.site()));
  }
}
