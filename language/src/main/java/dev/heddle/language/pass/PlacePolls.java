package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.List;

/**
 * Bounds the work between two polls of a launch's stop flag, for a target that polls after each
 * iteration of a loop that is not counted. Afterwards only short loops are counted.
 *
 * <p>A poll would keep LLVM from unrolling a loop, or hoisting loads from it. So one that holds no
 * long loop is cut into strips instead:
 *
 * <pre>
 * for k from a to b { body } then { finish }
 *   => k = a; loop { for k from k to min(b, k + strip) { body }; if k >= b { finish } }
 * </pre>
 */
public final class PlacePolls {
  /** What {@link #steps} gives for code that may run for any time. */
  public static final long LONG = 1 << 20;

  private final IrBuilder ir;
  private final LowerLoops lowering;
  private final UniformityAnalysis lanes;

  private PlacePolls(Kernel kernel, int width) {
    ir = new IrBuilder(kernel);
    lowering = new LowerLoops(ir);
    lanes = new UniformityAnalysis(kernel, width == 1);
  }

  static Kernel run(Kernel kernel, int width) {
    return kernel.withBody(new PlacePolls(kernel, width).body(kernel.body()));
  }

  /** How many statements the body runs at most, or {@link #LONG} if that is less. */
  public static long steps(List<Statement> body) {
    return Math.min(LONG, body.stream().mapToLong(PlacePolls::steps).sum());
  }

  private static long steps(Statement statement) {
    return switch (statement) {
      case Statement.If s -> 1 + steps(s.then()) + steps(s.otherwise());
      case Statement.Block s -> steps(s.body());
      case Statement.For s -> 1 + Math.min(LONG, s.mostIterations()) * iterationSteps(s);
      case Statement.Loop s -> Math.min(LONG, s.mostIterations()) * Math.max(1, steps(s.body()));
      case Statement.Reduce _, Statement.Each _ ->
          statement.operands().getFirst() instanceof Constant(var _, long count)
              ? Math.clamp(count, 1, LONG) * steps(statement.bodies().getFirst())
              : LONG;
      default -> 1;
    };
  }

  private static long iterationSteps(Statement.For loop) {
    return LowerLoops.OVERHEAD + steps(loop.finish()) + steps(loop.body());
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::place));
  }

  private void place(Statement statement) {
    if (!(statement instanceof Statement.For loop)) {
      ir.emit(statement.mapBodies(this::body));
      return;
    }
    // Each iteration of a loop with a barrier runs the whole group.
    boolean hasBarrier =
        Statement.all(loop.body()).stream().anyMatch(Statement.Barrier.class::isInstance);
    if (!hasBarrier && steps(loop) <= LONG) {
      ir.emit(loop);
      return;
    }
    // Strips would part lanes that take different numbers of iterations.
    boolean takesStrips =
        !hasBarrier
            && iterationSteps(loop) < LONG
            && lanes.isUniform(loop.end())
            && lanes.isUniform(loop.counter());
    lowering.start(loop);
    List<Statement> iteration =
        takesStrips
            ? ir.capture(() -> strip(loop))
            : body(ir.capture(() -> lowering.iterate(loop)));
    ir.emit(new Statement.Loop(iteration, loop.site()));
  }

  private void strip(Statement.For loop) {
    // A power of two leaves no iterations over when LLVM unrolls.
    Constant length = Constant.i64(Long.highestOneBit(LONG / iterationSteps(loop)));
    Variable counter = loop.counter();
    ir.repeat(
        counter,
        counter,
        ir.apply(Op.MIN, loop.end(), ir.apply(Op.ADD, counter, length)),
        loop.body());
    lowering.finishIfDone(loop);
  }
}
