package dev.heddle.backend.ptx;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.range.LoopCounters;
import dev.heddle.language.scalar.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Puts loops that run several iterations at a time in front of a short counted loop, which then
 * runs what is left.
 *
 * <p>A thread waits for a load only where it uses the value, so the loads of all those iterations
 * come first. Their indices are checked together. If one is out of bounds, nothing has changed yet,
 * and the loop itself goes on, to fail exactly where it should.
 */
final class LoopUnrolling {
  /** LLVM writes out a loop of so few iterations. */
  private static final int FEW = 32;

  /** Each loop takes this fraction of the iterations that the one before it takes at a time. */
  private static final int SHRINKING = 4;

  /** The statements of a counted loop before its own body, and as many after it. */
  private static final int FRAME = 2;

  private final IrBuilder ir;
  private final Set<Variable> narrow;
  private final Predicate<Buffer> steady;

  /** How many more statements may be added. */
  private int budget = 4000;

  private LoopUnrolling(Kernel kernel, Set<Variable> narrow, Predicate<Buffer> steady) {
    ir = new IrBuilder(kernel);
    this.narrow = narrow;
    this.steady = steady;
  }

  /** Adds the new variables that fit 32 bits to {@code narrow}. Nothing changes a steady buffer. */
  static Kernel run(Kernel kernel, Set<Variable> narrow, Predicate<Buffer> steady) {
    return kernel.withBody(new LoopUnrolling(kernel, narrow, steady).body(kernel.body()));
  }

  private List<Statement> body(List<Statement> body) {
    List<Statement> result = new ArrayList<>();
    List<Statement> outer = ir.redirect(result);
    for (Statement statement : body) {
      if (!(statement instanceof Statement.Loop loop && unroll(loop))) {
        ir.emit(statement.mapBodies(this::body));
      }
    }
    ir.redirect(outer);
    return result;
  }

  private boolean unroll(Statement.Loop loop) {
    List<Operand> test = LoopCounters.test(loop);
    int size = loop.body().size();
    if (test.isEmpty()
        || loop.mostIterations() <= FEW
        || size <= 2 * FRAME
        || !loop.body().getLast().defined().equals(test.subList(0, 1))) {
      return false;
    }
    Variable counter = (Variable) test.getFirst();
    Operand end = test.getLast();
    List<Statement> iteration = loop.body().subList(FRAME, size - FRAME);
    List<Statement> all = Statement.all(iteration);
    int most = factor(all);
    if (most == 1
        || most * all.size() > budget
        || !(StopPolls.areNeededIn(loop)
            || all.stream().anyMatch(LoopUnrolling::touchesAnArgument))) {
      return false;
    }
    EarlyLoads early = new EarlyLoads(iteration, counter, steady);
    if (!early.takesEveryCheck()) {
      return false;
    }
    budget -= most * all.size();
    ir.moveTo(loop.site());
    ir.when(
        ir.apply(Op.LT, counter, end),
        () -> {
          long iterations = loop.mostIterations();
          for (int count = most; count > 1; count /= SHRINKING) {
            repeat(early, counter, end, count, iterations);
            iterations = count;
          }
        });
    ir.emit(new Statement.Loop(loop.body(), true, SHRINKING, loop.site()));
    return true;
  }

  private static boolean touchesAnArgument(Statement statement) {
    Buffer buffer = statement.touched();
    return buffer != null && buffer.space() == Buffer.Space.ARGUMENT;
  }

  /** How many iterations to run at a time. */
  private static int factor(List<Statement> all) {
    int size = 0;
    for (Statement statement : all) {
      switch (statement) {
        case Statement.Assign(var _, Expression.Copy _, var _) -> {}
        case Statement.Store s when s.buffer().access().accumulates() -> size += 8;
        case Statement.Assign s when !s.value().hasEffect() -> size++;
        case Statement.Store _, Statement.CheckIndex _, Statement.If _, Statement.Exit _ -> size++;
        default -> {
          return 1;
        }
      }
    }
    return size <= 10 ? 16 : size <= 20 ? 8 : size <= 64 ? 4 : 1;
  }

  /** A long loop is cut into strips, and polls between those. */
  private void repeat(EarlyLoads early, Variable counter, Operand end, int count, long iterations) {
    Site site = ir.site();
    // The end is above the counter, which is not negative, so this cannot overflow.
    Operand limit = like(end, ir.apply(Op.SUB, end, Constant.i64(count - 1L)));
    if (iterations <= LoopCounters.MOST_ITERATIONS) {
      strip(early, counter, limit, count, iterations);
      return;
    }
    Label done = new Label(Label.Kind.BREAK);
    List<Statement> body =
        ir.capture(() -> {
          leaveIf(ir.apply(Op.GE, counter, limit), done);
          Operand left = like(end, ir.apply(Op.SUB, limit, counter));
          Operand length =
              like(end, ir.apply(Op.MIN, left, Constant.i64(LoopCounters.MOST_ITERATIONS)));
          Operand stop = like(end, ir.apply(Op.ADD, counter, length));
          strip(early, counter, stop, count, LoopCounters.MOST_ITERATIONS);
          // A strip ends early at an index that is out of bounds.
          leaveIf(
              ir.apply(Op.OR, ir.apply(Op.LT, counter, stop), ir.apply(Op.GE, counter, limit)),
              done);
        });
    ir.emit(new Statement.Block(done, List.of(new Statement.Loop(body, site)), site));
  }

  private void strip(
      EarlyLoads early, Variable counter, Operand limit, int count, long iterations) {
    Site site = ir.site();
    Label done = new Label(Label.Kind.BREAK);
    List<Statement> body =
        ir.capture(() -> {
          leaveIf(ir.apply(Op.GE, counter, limit), done);
          List<Operand> counters = new ArrayList<>();
          for (int k = 0; k <= count; k++) {
            counters.add(like(counter, ir.apply(Op.ADD, counter, Constant.i64(k))));
          }
          early.emit(
              ir,
              counters.subList(0, count),
              this::like,
              () -> ir.emit(new Statement.Exit(done, site)));
          ir.moveTo(site);
          ir.assign(counter, counters.getLast());
        });
    ir.emit(
        new Statement.Block(
            done, List.of(new Statement.Loop(body, true, iterations / count, site)), site));
  }

  private void leaveIf(Operand isDone, Label label) {
    ir.when(isDone, () -> ir.emit(new Statement.Exit(label, ir.site())));
  }

  /** Gives {@code value}, which fits 32 bits if {@code original} does. */
  private Operand like(Operand original, Operand value) {
    boolean fits =
        original instanceof Constant constant
            ? constant.bits() == (int) constant.bits()
            : narrow.contains((Variable) original);
    if (fits && value instanceof Variable variable) {
      narrow.add(variable);
    }
    return value;
  }
}
