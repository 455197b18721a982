package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import java.util.ArrayList;
import java.util.List;

/**
 * Spells out each counted loop's test and step. The emitter knows only plain loops, and so do the
 * analyses that follow values around one.
 *
 * <pre>
 * for k from a to b { body } then { finish }
 *   => k = a; loop { if k >= b { finish }; body; k += 1 }
 * </pre>
 */
public final class LowerLoops {
  /** The statements that an iteration has besides the loop's {@code body} and {@code finish}. */
  static final int OVERHEAD = 4;

  private final IrBuilder ir;

  LowerLoops(IrBuilder ir) {
    this.ir = ir;
  }

  /** The kernel's own variables and labels stay, so what is found of them holds for both. */
  public static Kernel run(Kernel kernel) {
    return Statement.all(kernel.body()).stream().anyMatch(Statement.For.class::isInstance)
        ? kernel.withBody(new LowerLoops(new IrBuilder(kernel)).body(kernel.body()))
        : kernel;
  }

  private List<Statement> body(List<Statement> body) {
    List<Statement> lowered = new ArrayList<>();
    List<Statement> outer = ir.redirect(lowered);
    // Few frames for each level, because a deep nest must fit the launching thread's stack.
    for (Statement statement : body) {
      lower(statement.mapBodies(this::body));
    }
    ir.redirect(outer);
    return lowered;
  }

  private void lower(Statement statement) {
    if (statement instanceof Statement.For loop) {
      start(loop);
      ir.emit(
          new Statement.Loop(
              ir.capture(() -> iterate(loop)), true, loop.mostIterations(), loop.site()));
    } else {
      ir.emit(statement);
    }
  }

  void start(Statement.For loop) {
    ir.moveTo(loop.site());
    if (!loop.start().equals(loop.counter())) {
      ir.assign(loop.counter(), loop.start());
    }
  }

  void finishIfDone(Statement.For loop) {
    ir.moveTo(loop.finish().getLast().site());
    ir.when(ir.apply(Op.GE, loop.counter(), loop.end()), () -> loop.finish().forEach(ir::emit));
  }

  void iterate(Statement.For loop) {
    finishIfDone(loop);
    loop.body().forEach(ir::emit);
    if (loop.body().isEmpty() || !loop.body().getLast().endsPath()) {
      ir.moveTo(loop.site());
      ir.assign(loop.counter(), ir.apply(Op.ADD, loop.counter(), Constant.i64(1)));
    }
  }

  /** How many statements are inside a loop once it is lowered. */
  static int size(Statement loop) {
    return Statement.all(List.of(loop)).stream()
            .mapToInt(s -> s instanceof Statement.For ? 1 + OVERHEAD : 1)
            .sum()
        - 1;
  }
}
