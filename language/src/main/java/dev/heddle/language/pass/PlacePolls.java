package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import java.util.List;

/**
 * Bounds the work between two looks at a launch's stop flag, for a target that looks at the end of
 * each turn of a loop that is not {@code counted}. Afterwards only short loops are.
 *
 * <p>A look would keep LLVM from unrolling a loop, or hoisting loads from it. So one that holds no
 * long loop is cut into strips instead:
 *
 * <pre>
 * loop { if k >= n { exit }; turn }
 *   => loop { limit = min(n, k + strip); short loop { if k >= limit { break }; turn }; if k >= n { exit } }
 * </pre>
 */
public final class PlacePolls {
  /** What {@link #steps} gives for code that may run for any time. */
  public static final long LONG = 1 << 20;

  private final IrBuilder ir;
  private final Lanes lanes;

  private PlacePolls(Kernel kernel, int width) {
    ir = new IrBuilder(kernel);
    lanes = new Lanes(kernel, width == 1);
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
      case Statement.Loop s -> Math.min(LONG, turns(s) * Math.max(1, steps(s.body())));
      default -> 1;
    };
  }

  /** How many it takes at most, or {@link #LONG}. A {@code for} starts by comparing with that. */
  public static long turns(Statement.Loop loop) {
    return loop.counted()
            && !loop.body().isEmpty()
            && loop.body().getFirst()
                instanceof Statement.Assign(var _, Expression.Apply test, var _)
            && test.operation().op() == Op.GE
            && test.operands().getLast() instanceof Constant turns
        ? Math.clamp(turns.bits(), 1, LONG)
        : LONG;
  }

  private List<Statement> body(List<Statement> body) {
    return body.stream()
        .map(s -> s instanceof Statement.Loop loop ? loop(loop) : s.mapBodies(this::body))
        .toList();
  }

  private Statement loop(Statement.Loop loop) {
    // Each turn of a loop with a barrier runs the whole group.
    if (steps(loop) < LONG
        && Statement.all(loop.body()).stream().noneMatch(Statement.Barrier.class::isInstance)) {
      return loop;
    }
    CountedLoop counted = CountedLoop.of(loop, Integer.MAX_VALUE, _ -> steps(loop.body()) < LONG);
    // Strips would part lanes that take different numbers of turns.
    List<Statement> turn =
        counted != null && lanes.isUniform(counted.turns()) && lanes.isUniform(counted.counter())
            ? strip(counted)
            : body(loop.body());
    return new Statement.Loop(turn, false, loop.site());
  }

  private List<Statement> strip(CountedLoop loop) {
    List<Statement> turn = loop.statement().body();
    // A power of two leaves no turns over when LLVM unrolls.
    Constant length = Constant.i64(Long.highestOneBit(LONG / steps(turn)));
    Site site = turn.getFirst().site();
    Label cut = new Label(Label.Kind.BREAK);
    ir.moveTo(site);
    return ir.capture(() -> {
      Operand limit = ir.apply(Op.MIN, loop.turns(), ir.apply(Op.ADD, loop.counter(), length));
      List<Statement> inner =
          ir.capture(() -> {
            ir.when(
                ir.apply(Op.GE, loop.counter(), limit),
                () -> ir.emit(new Statement.Exit(cut, site)));
            turn.subList(2, turn.size()).forEach(ir::emit);
          });
      ir.emit(
          new Statement.Block(
              cut, List.of(new Statement.Loop(inner, true, loop.statement().site())), site));
      turn.subList(0, 2).forEach(ir::emit);
    });
  }
}
