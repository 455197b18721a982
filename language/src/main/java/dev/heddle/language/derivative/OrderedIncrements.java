package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Makes the float sums of a kernel reproducible. Each work-item lists its updates, and one
 * work-item then applies all lists in order. Without a static bound on their length, one work-item
 * runs the whole kernel.
 */
public final class OrderedIncrements extends Rewriter {
  private static final int LONGEST_LIST = 256;

  private final Map<Buffer, Updates> lists = new LinkedHashMap<>();

  /** Where each statement puts its next update. */
  private final IdentityHashMap<Statement, Variable> places = new IdentityHashMap<>();

  private Operand items = Constant.i64(1);

  /** The work-items' first updates come first, so that vectors store them side by side. */
  private record Updates(Buffer offsets, Buffer values, int length) {}

  private OrderedIncrements(IrBuilder ir) {
    super(ir);
  }

  /** Empty if the kernel can run as it is. */
  public static List<Stage> of(EmitContext context, Launchable source) {
    Nesting nesting = new Nesting(source.kernel().body(), false);
    Map<Buffer, Double> lengths = new LinkedHashMap<>();
    for (Statement statement : nesting.all()) {
      Buffer buffer = statement.touched();
      if (buffer != null
          && buffer.type().isFloat()
          && Replay.changes(statement)
          && (buffer.access() == Access.INC || statement instanceof Statement.Assign)) {
        lengths.merge(
            buffer,
            statement instanceof Statement.Assign
                ? Double.POSITIVE_INFINITY
                : mostRuns(nesting, statement),
            Double::sum);
      }
    }
    if (!source.isReproducible() || !source.kernel().group().isEmpty() || lengths.isEmpty()) {
      return List.of();
    }
    return lengths.values().stream().anyMatch(length -> length > LONGEST_LIST)
        ? List.of(SerialKernel.of(context, source))
        : new OrderedIncrements(context.ir()).listed(context, source, nesting, lengths);
  }

  private static double mostRuns(Nesting nesting, Statement statement) {
    return nesting.loopsAround(statement).stream()
        .mapToDouble(Replay::mostIterations)
        .reduce(1, (a, b) -> a * b);
  }

  private void prepare(Stages stages, Nesting nesting, Buffer buffer) {
    Operand item = stages.item();
    int length = 0;
    for (Statement statement : nesting.all()) {
      if (statement instanceof Statement.Store store && store.buffer().equals(buffer)) {
        places.put(
            statement,
            ir.slot(ir.apply(Op.ADD, ir.apply(Op.MUL, items, Constant.i64(length)), item)));
        length += (int) mostRuns(nesting, statement);
      }
    }
    lists.put(
        buffer,
        new Updates(
            stages.scratch(ScalarType.I64, Access.RW, Stage.Role.PER_ITEM, 0, length),
            stages.scratch(buffer.type(), Access.RW, Stage.Role.PER_ITEM, 0, length),
            length));
  }

  private List<Stage> listed(
      EmitContext context, Launchable source, Nesting nesting, Map<Buffer, Double> lengths) {
    Stages stages = new Stages(context, source, _ -> false);
    List<Statement> listing =
        ir.capture(() -> {
          items = stages.items();
          lengths.keySet().forEach(buffer -> prepare(stages, nesting, buffer));
          copy(source.kernel().body());
        });
    // A place that no update has taken holds 0.
    List<Statement> applying =
        ir.capture(() ->
            lists.forEach((buffer, list) -> {
              Buffer plain = stages.alike(buffer, Stage.Role.ORIGINAL, Access.RW);
              ir.repeat(
                  ir.apply(Op.MUL, stages.items(), Constant.i64(list.length)),
                  k -> {
                    Operand value = ir.load(list.values, k);
                    ir.when(
                        context.apply(
                            Operation.of(Op.NE, value.type()),
                            List.of(value, new Constant(value.type(), 0))),
                        () -> {
                          Operand offset = ir.load(list.offsets, k);
                          ir.store(plain, offset, context.add(ir.load(plain, offset), value));
                        });
                  });
            }));
    return List.of(
        stages.of(listing, Stage.SAME_RANGE, 0, false),
        stages.of(applying, Stage.ONE_ITEM, 0, false));
  }

  @Override
  void copy(Statement statement) {
    Updates list = lists.get(statement.touched());
    if (list != null && statement instanceof Statement.Store store) {
      Variable next = Objects.requireNonNull(places.get(statement));
      Operand place = ir.snapshot(next);
      ir.store(list.offsets, place, ir.flatten(store.offset(), store.subscripts()));
      ir.store(list.values, place, store.value());
      ir.assign(next, ir.apply(Op.ADD, place, items));
    } else {
      super.copy(statement);
    }
  }
}
