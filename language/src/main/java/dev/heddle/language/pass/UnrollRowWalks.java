package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import java.util.ArrayList;
import java.util.List;

/**
 * Unrolls the loops in which each lane walks along a row of its own. The loads of neighbouring
 * iterations then stand together, and the emitter makes them one load for each lane.
 */
public final class UnrollRowWalks {
  private static final int CACHE_LINE = 64;
  private static final int FEWEST_COPIES = 4;
  private static final int MOST_COPIES = 16;

  /** In statements, for the whole kernel. */
  private int budget = 800;

  private final IrBuilder ir;
  private final UniformityAnalysis lanes;
  private final int width;

  private UnrollRowWalks(Kernel kernel, int width) {
    ir = new IrBuilder(kernel);
    lanes = new UniformityAnalysis(kernel, false);
    this.width = width;
  }

  static Kernel run(Kernel kernel, int width) {
    UnrollRowWalks pass = new UnrollRowWalks(kernel, width);
    return pass.applies(kernel)
        ? SplitVariables.run(kernel.withBody(pass.body(kernel.body())))
        : kernel;
  }

  /** Whether it would unroll a loop, for vectors of any width from four on. */
  public static boolean suits(Kernel kernel) {
    return kernel.hasLoops() && new UnrollRowWalks(kernel, FEWEST_COPIES).applies(kernel);
  }

  private boolean applies(Kernel kernel) {
    return Statement.all(kernel.body()).stream()
        .anyMatch(s -> s instanceof Statement.For loop && copies(loop) > 1);
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    if (statement instanceof Statement.For loop && copies(loop) > 1) {
      unroll(loop, copies(loop));
    } else {
      ir.emit(statement instanceof Statement.Reduce ? statement : statement.mapBodies(this::body));
    }
  }

  /** 1 if the loop is to stay as it is. */
  private int copies(Statement.For loop) {
    List<Statement> all = Statement.all(loop.body());
    if (!lanes.isUniform(loop.counter())
        || !lanes.isUniform(loop.end())
        || !all.stream().allMatch(AdjacentLoads::canPass)) {
      return 1;
    }
    int bytes = widestWalk(loop);
    long most =
        Math.min(
            Math.min(width, MOST_COPIES),
            Math.min(loop.mostIterations(), budget / Math.max(1, all.size())));
    int copies = bytes == 0 ? 1 : (int) Long.highestOneBit(Math.min(most, CACHE_LINE / bytes));
    return copies >= FEWEST_COPIES ? copies : 1;
  }

  /**
   * The size of the largest element whose neighbour the next iteration loads; 0 if there is none.
   */
  private int widestWalk(Statement.For loop) {
    LinearForms forms = new LinearForms();

    List<LinearForms.Form> offsets = new ArrayList<>();
    int bytes = 0;
    for (int iteration = 0; iteration < 2; iteration++) {
      for (Statement statement : loop.body()) {
        if (AdjacentLoads.isGather(statement, lanes)) {
          LinearForms.Form offset = forms.of(statement.operands().getFirst());
          if (iteration == 0) {
            offsets.add(offset);
          } else if (offsets.removeFirst().plus(1).equals(offset)) {
            bytes = Math.max(bytes, statement.defined().getFirst().type().bytes());
          }
        }
        forms.follow(statement);
      }
      forms.set(loop.counter(), forms.of(loop.counter()).plus(1));
    }
    return bytes;
  }

  private void unroll(Statement.For loop, int copies) {
    budget -= copies * Statement.all(loop.body()).size();
    ir.moveTo(loop.site());
    Constant step = Constant.i64(copies);
    Operand start = ir.snapshot(loop.start());
    Operand length = ir.apply(Op.SUB, ir.apply(Op.MAX, loop.end(), start), start);
    Operand whole = ir.apply(Op.FLOOR_DIV, length, step);
    ir.repeat(
        whole,
        round -> {
          Operand first = ir.apply(Op.ADD, start, ir.apply(Op.MUL, round, step));
          for (int copy = 0; copy < copies; copy++) {
            Cloner cloner = new Cloner(ir, List.of());
            cloner.substitute(loop.counter(), ir.apply(Op.ADD, first, Constant.i64(copy)));
            loop.body().forEach(cloner::emit);
          }
        });
    Operand rest = ir.apply(Op.ADD, start, ir.apply(Op.MUL, whole, step));
    ir.emit(
        new Statement.For(
            loop.counter(), rest, loop.end(), loop.finish(), loop.body(), loop.site()));
  }
}
