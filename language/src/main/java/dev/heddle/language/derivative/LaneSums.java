package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes the float sums of a kernel reproducible where their arrays are short, as parameters are.
 * Each of a few work-items, the lanes, takes every so-manyth index of the last dimension, and adds
 * to a copy of its own. Neighbouring lanes have neighbouring elements.
 */
public final class LaneSums extends Rewriter {
  private final EmitContext context;
  private final Launchable source;
  private final List<Operand> indices = new ArrayList<>();
  private Operand lane = Constant.i64(0);
  private Operand lanes = Constant.i64(1);

  private LaneSums(EmitContext context, Launchable source) {
    super(context.ir());
    this.context = context;
    this.source = source;
    endsWorkItem = false;
  }

  /** Null if the kernel has atomics on floats, which it may read back. */
  public static @Nullable Stage of(EmitContext context, Launchable source) {
    if (Statement.all(source.kernel().body()).stream()
        .anyMatch(statement ->
            statement instanceof Statement.Assign(var _, Expression.Atomic atomic, var _)
                && atomic.type().isFloat())) {
      return null;
    }
    Stages stages = new Stages(context, source, _ -> false);
    LaneSums pass = new LaneSums(context, source);
    Set<Buffer> changed = source.kernel().changed();
    source.kernel().arrays().stream()
        .filter(buffer ->
            changed.contains(buffer) && buffer.type().isFloat() && buffer.access() == Access.INC)
        .forEach(buffer ->
            pass.buffers.put(
                buffer,
                stages.scratch(
                    buffer.type(), Access.RW, Stage.Role.PER_LANE, stages.numberOf(buffer), 0)));
    return stages.of(
        pass.ir.capture(() -> {
          pass.lane = pass.ir.input(Expression.Input.Source.INDEX, 0);
          pass.lanes = pass.ir.input(Expression.Input.Source.RANGE_SIZE, 0);
          pass.loops();
        }),
        Stage.LANES,
        0,
        false);
  }

  private void loops() {
    int d = indices.size();
    Operand start = ir.temporary(source.start(d));
    Operand extent = ir.temporary(source.extent(d));
    if (d < source.kernel().rank() - 1) {
      ir.repeat(
          extent,
          step -> {
            indices.add(ir.apply(Op.ADD, start, step));
            loops();
          });
      return;
    }
    ir.repeat(
        ir.parts(extent, lanes),
        round -> {
          Operand step = ir.apply(Op.ADD, ir.apply(Op.MUL, round, lanes), lane);
          indices.add(ir.apply(Op.ADD, start, step));
          ir.when(ir.apply(Op.LT, step, extent), () -> copy(source.kernel().body()));
        });
  }

  @Override
  void copy(Statement statement) {
    switch (statement) {
      case Statement.Assign(Variable target, Expression.Input input, var _)
          when input.source() != Expression.Input.Source.ARGUMENT ->
          ir.assign(target, source.geometry(ir, input, indices));
      case Statement.Store s when buffers.containsKey(s.buffer()) -> {
        Buffer copies = buffer(s.buffer());
        Operand place =
            ir.apply(Op.ADD, ir.apply(Op.MUL, ir.flatten(s.offset(), s.subscripts()), lanes), lane);
        ir.store(copies, place, context.add(ir.load(copies, place), s.value()));
      }
      default -> super.copy(statement);
    }
  }
}
