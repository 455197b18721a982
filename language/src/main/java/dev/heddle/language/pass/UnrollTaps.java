package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.Set;

/**
 * Writes out the short loops over a stencil's neighbours where their indices wrap or are clamped,
 * so that {@link SplitInterior} tests each vector once.
 */
final class UnrollTaps {
  private static final int MOST_ITERATIONS = 7;
  private static final Set<Op> AT_EDGES = Set.of(Op.MOD, Op.MIN, Op.MAX, Op.ABS);

  /** In statements, for each nest of loops. */
  private static final int LARGEST = 500;

  private final IrBuilder ir;

  private UnrollTaps(Kernel kernel) {
    ir = new IrBuilder(kernel);
  }

  static Kernel run(Kernel kernel) {
    if (Statement.all(kernel.body()).stream().noneMatch(UnrollTaps::suits)) {
      return kernel;
    }
    Kernel unrolled = kernel.withBody(new UnrollTaps(kernel).body(kernel.body()));
    return SplitVariables.run(RemoveDeadCode.run(PropagateConstants.run(unrolled)));
  }

  private static boolean suits(Statement statement) {
    if (!(statement instanceof Statement.For loop
        && loop.start() instanceof Constant
        && loop.mostIterations() <= MOST_ITERATIONS)) {
      return false;
    }
    List<Statement> all = Statement.all(loop.body());
    return all.size() * loop.mostIterations() <= LARGEST
        && all.stream()
            .noneMatch(
                s -> s.isLoop() || s instanceof Statement.Reduce || s instanceof Statement.Barrier)
        && !loop.body().isEmpty()
        && !loop.body().getLast().endsPath()
        && all.stream().anyMatch(s -> s.touched() != null)
        && all.stream()
            .anyMatch(s ->
                s instanceof Statement.Assign(var _, Expression.Apply apply, var _)
                    && apply.type() == ScalarType.I64
                    && AT_EDGES.contains(apply.operation().op()));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement original) {
    Statement statement =
        original instanceof Statement.Reduce ? original : original.mapBodies(this::body);
    if (!(statement instanceof Statement.For loop && suits(loop))) {
      ir.emit(statement);
      return;
    }
    ir.moveTo(loop.site());
    long k = ((Constant) loop.start()).bits();
    for (; k < ((Constant) loop.end()).bits(); k++) {
      ir.assign(loop.counter(), Constant.i64(k));
      new Cloner(ir, List.of()).copyOf(loop.body()).forEach(ir::emit);
    }
    ir.assign(loop.counter(), Constant.i64(k));
    loop.finish().forEach(ir::emit);
  }
}
