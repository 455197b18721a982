package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Moves to the launch's memory what a work-item or a group has no room for: long tapes, and the
 * shadows of large shared arrays.
 */
final class Spills extends Rewriter {
  /** Of 48 KiB, the rest is left for collectives. */
  private static final int MOST_SHARED_BYTES = 36 * 1024;

  private final EmitContext context;
  private final Launchable source;
  private final Stages stages;
  private final List<Tape> tapes;
  private final Map<Buffer, Buffer> moved = new HashMap<>();
  private Operand item = Constant.i64(0);
  private Operand items = Constant.i64(1);

  private Spills(EmitContext context, Launchable source, Stages stages, List<Tape> tapes) {
    super(context.ir());
    this.context = context;
    this.source = source;
    this.stages = stages;
    this.tapes = tapes;
  }

  /** With {@code isOneItem}, the range has one work-item. */
  static List<Statement> run(
      EmitContext context,
      Launchable source,
      Stages stages,
      List<Tape> tapes,
      boolean isOneItem,
      List<Statement> body) {
    Spills pass = new Spills(context, source, stages, tapes);
    for (int k = 0; k < tapes.size(); k++) {
      Buffer tape = tapes.get(k).buffer();
      pass.moved.put(
          tape, stages.scratch(tape.type(), Access.RW, Stage.Role.TAPE, k, tapes.get(k).width()));
    }
    long bytes = 0;
    for (Buffer shared : source.kernel().withBody(body).buffers(Buffer.Space.SHARED)) {
      bytes += (long) shared.size() * shared.type().bytes();
      if (bytes > MOST_SHARED_BYTES) {
        pass.moved.put(
            shared,
            stages.scratch(shared.type(), Access.RW, Stage.Role.PER_GROUP, 0, shared.size()));
      }
    }
    return pass.moved.isEmpty()
        ? body
        : pass.ir.capture(() -> {
          if (!isOneItem) {
            pass.item = stages.item();
            pass.items = stages.items();
          }
          pass.copy(body);
        });
  }

  @Override
  void copy(Statement statement) {
    Buffer buffer = statement.touched();
    Buffer target = moved.get(buffer);
    if (buffer == null || target == null) {
      super.copy(statement);
      return;
    }
    Operand offset = statement.operands().getFirst();
    Operand place =
        buffer.space() == Buffer.Space.SHARED
            ? ir.apply(
                Op.ADD, ir.apply(Op.MUL, stages.group(), Constant.i64(buffer.size())), offset)
            : onTape(buffer, offset);
    ir.emit(
        switch (statement) {
          case Statement.Store s ->
              new Statement.Store(target, place, s.subscripts(), s.value(), s.site());
          case Statement.Assign(Variable result, Expression.Load load, Site site) ->
              new Statement.Assign(
                  result, new Expression.Load(target, place, load.subscripts()), site);
          default ->
              new Statement.Assign(
                  statement.defined().getFirst(),
                  new Expression.Atomic(
                      ((Expression.Atomic) ((Statement.Assign) statement).value()).op(),
                      target,
                      Stream.concat(Stream.of(place), statement.operands().stream().skip(1))
                          .toList()),
                  statement.site());
        });
  }

  /** Neighbouring work-items have neighbouring elements. */
  private Operand onTape(Buffer buffer, Operand offset) {
    int number = tapes.stream().map(Tape::buffer).toList().indexOf(buffer);
    context.checkIndex(
        offset,
        ir.apply(
            Op.MUL, ir.temporary(source.entries(number)), Constant.i64(tapes.get(number).width())),
        () ->
            HeddleError.value(
                    "this loop has taken another course on the way back, so the kernel has a data race")
                .withHint("`--check-races` finds it"));
    return ir.apply(Op.ADD, ir.apply(Op.MUL, offset, items), item);
  }
}
