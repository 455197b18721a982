package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A work-item that returns before a barrier counts as arrived there. On the way back it would be
 * early instead. If it has changed nothing that matters, it just ends. Otherwise it waits at as
 * many barriers as its group does, so that its reverse starts with theirs.
 */
final class EarlyReturns {
  private EarlyReturns() {}

  /** Those that a barrier may follow. */
  static List<Statement> of(Replay replay) {
    Nesting nesting = replay.nesting();
    return nesting.all().stream()
        .filter(statement ->
            statement instanceof Statement.Exit exit
                && exit.label().kind() == Label.Kind.FINISH
                && later(nesting, exit).findAny().isPresent())
        .toList();
  }

  private static Stream<Statement> later(Nesting nesting, Statement exit) {
    return nesting.all().stream()
        .filter(Replay::waits)
        .filter(barrier -> isInOrder(nesting, exit, barrier));
  }

  private static boolean isInOrder(Nesting nesting, Statement first, Statement second) {
    return nesting.first(first) < nesting.first(second)
        || nesting.loopsAround(first).stream().anyMatch(loop -> nesting.contains(loop, second));
  }

  /** Whether one that returns early may have weights to pass back. */
  static boolean mustWait(Replay replay, Dependence dependence) {
    Nesting nesting = replay.nesting();
    List<Statement> effects =
        nesting.all().stream()
            .filter(statement ->
                Replay.changes(statement)
                    ? statement.buffers().stream()
                        .anyMatch(
                            buffer -> replay.isExternal(buffer) && dependence.isActive(buffer))
                    : Replay.waits(statement)
                        && statement.defined().stream().anyMatch(dependence::isActive))
            .toList();
    List<Statement> returns = of(replay);
    boolean waits =
        returns.stream()
            .anyMatch(
                exit -> effects.stream().anyMatch(effect -> isInOrder(nesting, effect, exit)));
    for (Statement exit : returns) {
      if (waits
          && later(nesting, exit).anyMatch(wait -> wait.awaited() == ExecutionScope.SUBGROUP)) {
        throw refusal(exit, ExecutionScope.SUBGROUP);
      } else if (waits && later(nesting, exit).anyMatch(Statement.Assign.class::isInstance)) {
        throw refusal(exit, ExecutionScope.GROUP);
      }
    }
    return waits;
  }

  private static HeddleError refusal(Statement exit, ExecutionScope scope) {
    return exit.site()
        .locate(
            HeddleError.rule(
                    "this `return` has no derivative: the work-item has already contributed to the result, and its "
                        + scope
                        + " goes on to combine values")
                .withHint(
                    "let it stay, and give 0 to `" + scope + "_sum` or `" + scope + "_scan`"));
  }

  /**
   * Those that still run note each barrier's number, in two places by turns. The others wait until
   * one is missing.
   */
  static List<Statement> waiting(EmitContext context, List<Statement> body) {
    IrBuilder ir = context.ir();
    Buffer reached = context.allocate("reached", ScalarType.I64, Buffer.Space.SHARED, 2, Access.RW);
    return ir.capture(() -> {
      Variable count = ir.slot(Constant.i64(0));
      Supplier<Operand> next =
          () -> {
            ir.assign(count, ir.apply(Op.ADD, count, Constant.i64(1)));
            return ir.apply(Op.AND, count, Constant.i64(1));
          };
      Rewriter counting =
          new Rewriter(ir) {
            @Override
            void copy(Statement statement) {
              if (statement instanceof Statement.Barrier barrier
                  && barrier.scope() == ExecutionScope.GROUP) {
                ir.store(reached, next.get(), count);
              }
              super.copy(statement);
            }
          };
      counting.endsWorkItem = false;
      counting.copy(body);
      ir.repeatWhile(
          () -> {
            Operand place = next.get();
            ir.emit(new Statement.Barrier(ir.site()));
            return ir.apply(Op.EQ, ir.load(reached, place), count);
          },
          () -> {});
    });
  }
}
