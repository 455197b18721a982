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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The kernel that finds how many entries each tape needs. It runs forward, and only as far as that
 * takes.
 */
final class Census extends Copier {
  private final Replay replay;
  private final List<Tape> tapes;
  private final List<Variable> counts;
  private final List<Variable> greatest;

  private Census(IrBuilder ir, Replay replay, List<Tape> tapes) {
    super(ir);
    this.replay = replay;
    this.tapes = tapes;
    endsWorkItem = false;
    counts = tapes.stream().map(_ -> ir.slot(Constant.i64(0))).toList();
    greatest = tapes.stream().map(_ -> ir.slot(Constant.i64(0))).toList();
  }

  static Stage of(IrBuilder ir, Replay replay, Stages stages, List<Tape> tapes) {
    Buffer entries = stages.scratch(ScalarType.I64, Access.MAX, Stage.Role.CENSUS, 0, 0);
    List<Statement> body =
        ir.capture(() -> {
          Census census = new Census(ir, replay, tapes);
          census.copy(replay.body());
          IntStream.range(0, tapes.size())
              .forEach(k -> ir.store(entries, Constant.i64(k), census.greatest.get(k)));
        });
    return stages.of(
        Slicer.run(body, entries::equals, replay::memoryOf), Stage.SAME_RANGE, 0, false);
  }

  @Override
  void copy(Statement statement) {
    List<Runnable> eachIteration = new ArrayList<>();
    for (int k = 0; k < tapes.size(); k++) {
      Tape tape = tapes.get(k);
      Variable count = counts.get(k);
      Variable most = greatest.get(k);
      Consumer<Operand> raise = entries -> ir.assign(most, ir.apply(Op.MAX, most, entries));
      Runnable addOne =
          () -> {
            ir.assign(count, ir.apply(Op.ADD, count, Constant.i64(1)));
            raise.accept(count);
          };
      if (Nesting.isSame(tape.logged(), statement)) {
        addOne.run();
      } else if (Nesting.isSame(tape.loop(), statement)) {
        ir.assign(count, Constant.i64(0));
        if (tape.logged() == null
            && statement instanceof Statement.For loop
            && replay.nesting().runsToEnd(loop)) {
          raise.accept(ir.apply(Op.SUB, read(loop.end()), read(loop.start())));
        } else if (tape.logged() == null) {
          eachIteration.add(addOne);
        }
      }
    }
    if (statement.isLoop()) {
      Statement head = head(statement);
      List<Statement> body =
          ir.capture(() -> {
            eachIteration.forEach(Runnable::run);
            copy(Nesting.bodyOf(statement));
          });
      ir.emit(withBody(head, body));
    } else if (!replay.isDropped(statement)) {
      copyForLastTime(statement);
    }
  }
}
