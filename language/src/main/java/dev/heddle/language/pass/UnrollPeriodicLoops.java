package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes out the short loops that compute a periodic index, as those over a cell's neighbours do.
 * {@link SplitInterior} then tests a vector once, and not in each iteration.
 */
final class UnrollPeriodicLoops {
  /** In statements, for the whole kernel. {@link SplitInterior} would not copy many more. */
  private long budget = 500;

  private final IrBuilder ir;
  private final UniformityAnalysis lanes;

  private UnrollPeriodicLoops(Kernel kernel) {
    ir = new IrBuilder(kernel);
    lanes = new UniformityAnalysis(kernel, false);
  }

  static Kernel run(Kernel kernel) {
    if (Statement.all(kernel.body()).stream().noneMatch(UnrollPeriodicLoops::isRemainder)) {
      return kernel;
    }
    UnrollPeriodicLoops pass = new UnrollPeriodicLoops(kernel);
    long before = pass.budget;
    Kernel unrolled = kernel.withBody(pass.body(kernel.body()));
    return pass.budget == before
        ? kernel
        : SplitVariables.run(RemoveDeadCode.run(PropagateConstants.run(unrolled)));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    if (fixedLoop(statement) != null && wraps(statement) && sizeUnrolled(statement) <= budget) {
      budget -= sizeUnrolled(statement);
      new Unroller().emit(statement);
    } else {
      ir.emit(statement instanceof Statement.Reduce ? statement : statement.mapBodies(this::body));
    }
  }

  /** Whether it loads through the remainder of a number that neighbouring lanes step evenly. */
  private boolean wraps(Statement loop) {
    List<Statement> all = Statement.all(List.of(loop));
    return all.stream().anyMatch(s -> AdjacentLoads.isGather(s, lanes))
        && all.stream()
            .filter(UnrollPeriodicLoops::isRemainder)
            .anyMatch(s ->
                !lanes.isUniform(s.operands().getFirst())
                    && !lanes.isVarying(s.operands().getFirst())
                    && lanes.isUniform(s.operands().getLast()));
  }

  private static boolean isRemainder(Statement statement) {
    return statement instanceof Statement.Assign(Variable target, Expression.Apply apply, var _)
        && apply.operation().op() == Op.MOD
        && target.type() == ScalarType.I64;
  }

  /** The block's loop, if it has constant bounds and no {@code break}. */
  private static Statement.@Nullable For fixedLoop(Statement statement) {
    return statement instanceof Statement.Block block
            && block.body().size() == 1
            && block.body().getFirst() instanceof Statement.For loop
            && loop.start() instanceof Constant
            && loop.end() instanceof Constant
            && loop.finish().size() == 1
            && leaves(loop.finish().getFirst(), block)
            && Statement.all(loop.body()).stream().noneMatch(s -> leaves(s, block))
        ? loop
        : null;
  }

  private static boolean leaves(Statement statement, Statement.Block block) {
    return statement instanceof Statement.Exit exit && exit.label().equals(block.label());
  }

  /** Past the budget if it holds what is not to be copied. */
  private long sizeUnrolled(Statement statement) {
    Statement.For loop = fixedLoop(statement);
    if (loop == null
        && (statement.isLoop()
            || statement instanceof Statement.Reduce
            || statement instanceof Statement.Barrier)) {
      return budget + 1;
    }
    long size = 1;
    for (List<Statement> body : loop == null ? statement.bodies() : List.of(loop.body())) {
      size += body.stream().mapToLong(this::sizeUnrolled).sum();
    }
    return Math.min(
        budget + 1, loop == null ? size : size * Math.min(budget + 1, loop.mostIterations()));
  }

  private final class Unroller extends Cloner {
    Unroller() {
      super(ir, List.of());
    }

    @Override
    void emit(Statement original) {
      Statement.For loop = fixedLoop(original);
      if (loop == null) {
        super.emit(original);
        return;
      }
      for (long k = ((Constant) loop.start()).bits(); k < ((Constant) loop.end()).bits(); k++) {
        substitute(loop.counter(), Constant.i64(k));
        loop.body().forEach(this::emit);
      }
    }
  }
}
