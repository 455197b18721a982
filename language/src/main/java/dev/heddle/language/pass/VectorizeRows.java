package dev.heddle.language.pass;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets the iterations of a loop fill vectors, where it writes along a row of each lane's own, as in
 * {@code out[r] = exp(a[r])}. The loop itself runs if the row is short, or if one iteration could
 * touch what another writes.
 */
final class VectorizeRows {
  private static final Constant SHORTEST = Constant.i64(16);
  private static final int LARGEST_COPIED = 300;

  private final IrBuilder ir;
  private final UniformityAnalysis lanes;
  private final Liveness liveness;
  private final List<Statement> all;

  /** An {@code i64} in the first iteration, and what each further one adds. */
  private record Progression(Operand first, long step) {}

  private record Touch(Buffer buffer, Progression offset, boolean isStore) {}

  private VectorizeRows(Kernel kernel) {
    ir = new IrBuilder(kernel);
    lanes = new UniformityAnalysis(kernel, false);
    liveness = Liveness.of(kernel);
    all = Statement.all(kernel.body());
  }

  static Kernel run(Kernel kernel) {
    boolean hasCandidate =
        kernel.lanes() == 0
            && Statement.all(kernel.body()).stream()
                .anyMatch(s -> s instanceof Statement.For loop && writesPlainly(loop));
    return hasCandidate ? kernel.withBody(new VectorizeRows(kernel).body(kernel.body())) : kernel;
  }

  private static boolean writesPlainly(Statement.For loop) {
    List<Statement> all = Statement.all(loop.body());
    Set<Label> inside = Statement.labels(loop.body());
    return loop.mostIterations() >= SHORTEST.bits()
        && loop.finish().size() == 1
        && all.size() <= LARGEST_COPIED
        && all.stream().anyMatch(Statement.Store.class::isInstance)
        && all.stream()
            .allMatch(s ->
                switch (s) {
                  case Statement.Assign assign ->
                      !assign.value().hasEffect()
                          && !(assign.value() instanceof Expression.Input)
                          && (s.touched() == null || isArgument(s.touched()));
                  case Statement.Store store ->
                      isArgument(store.buffer()) && !store.buffer().access().accumulates();
                  case Statement.Exit exit -> inside.contains(exit.label());
                  default -> s instanceof Statement.If || s instanceof Statement.Block;
                });
  }

  private static boolean isArgument(Buffer buffer) {
    return buffer.space() == Buffer.Space.ARGUMENT;
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> {
      for (Statement statement : body) {
        if (statement instanceof Statement.For loop && suits(loop)) {
          offerCopy(loop);
          ir.emit(loop);
        } else {
          ir.emit(
              statement instanceof Statement.Reduce ? statement : statement.mapBodies(this::body));
        }
      }
    });
  }

  private boolean suits(Statement.For loop) {
    return writesPlainly(loop)
        && reads(Statement.all(loop.body()), loop.counter()) == reads(all, loop.counter())
        && Statement.assigned(loop.body()).stream()
            .noneMatch(variable -> liveness.atTop(loop).get(variable.id()))
        && Statement.all(loop.body()).stream()
            .noneMatch(s ->
                s instanceof Statement.Store store && Math.abs(lanes.stride(store.offset())) == 1);
  }

  private static long reads(List<Statement> statements, Variable variable) {
    return statements.stream().filter(statement -> statement.operands().contains(variable)).count();
  }

  /** The copy leaves through the loop's own exit. */
  private void offerCopy(Statement.For loop) {
    ir.moveTo(loop.site());
    List<Touch> touches = new ArrayList<>();
    List<Statement> preparation = ir.capture(() -> touches.addAll(touches(loop)));
    if (touches.isEmpty()) {
      return;
    }
    preparation.forEach(ir::emit);
    Operand start = ir.snapshot(loop.start());
    Operand count = ir.apply(Op.SUB, ir.apply(Op.MAX, loop.end(), start), start);
    Operand isSafe = ir.apply(Op.GE, count, SHORTEST);
    for (Touch store : touches.stream().filter(Touch::isStore).toList()) {
      for (Touch other : touches) {
        isSafe =
            other.equals(store)
                ? isSafe
                : ir.apply(Op.AND, isSafe, areIndependent(store, other, count));
      }
    }
    ir.when(
        isSafe,
        () -> {
          ir.each(
              true,
              List.of(count),
              index -> {
                Cloner cloner = new Cloner(ir, Statement.assigned(loop.body()));
                cloner.substitute(loop.counter(), ir.apply(Op.ADD, start, index.getFirst()));
                loop.body().forEach(cloner::emit);
              });

          loop.finish().forEach(ir::emit);
        });
  }

  /** Empty unless each store takes the next element, and each load the next or the same one. */
  private List<Touch> touches(Statement.For loop) {
    List<Variable> assigned = Statement.assigned(loop.body());
    Map<Operand, Progression> known =
        new HashMap<>(Map.of(loop.counter(), new Progression(ir.snapshot(loop.start()), 1)));
    Function<Operand, @Nullable Progression> of =
        operand ->
            known.containsKey(operand) || assigned.contains(operand)
                ? known.get(operand)
                : new Progression(operand, 0);
    List<Touch> touches = new ArrayList<>();
    for (Statement statement : Statement.all(loop.body())) {
      Buffer buffer = statement.touched();
      if (buffer != null) {
        Progression offset = of.apply(statement.operands().getFirst());
        boolean isStore = statement instanceof Statement.Store;
        if (offset == null || !(offset.step == 1 || (offset.step == 0 && !isStore))) {
          return List.of();
        }
        touches.add(new Touch(buffer, offset, isStore));
      } else if (statement instanceof Statement.Assign(Variable target, Expression value, var _)
          && target.type() == ScalarType.I64
          && Collections.frequency(assigned, target) == 1) {
        known.compute(target, (_, _) -> follow(value, of));
      }
    }
    return touches;
  }

  private @Nullable Progression follow(
      Expression value, Function<Operand, @Nullable Progression> of) {
    Progression a = of.apply(value.operands().getFirst());
    Progression b = of.apply(value.operands().getLast());
    if (a == null
        || b == null
        || !(value instanceof Expression.Apply(Operation operation, var _))) {
      return value instanceof Expression.Copy ? a : null;
    }
    return switch (operation.op()) {
      case ADD -> new Progression(ir.apply(Op.ADD, a.first, b.first), a.step + b.step);
      case SUB -> new Progression(ir.apply(Op.SUB, a.first, b.first), a.step - b.step);
      case MUL ->
          a.step == 0 && b.step == 0
              ? new Progression(ir.apply(Op.MUL, a.first, b.first), 0)
              : null;
      default -> null;
    };
  }

  /** Whether they share no memory, or meet only within an iteration. */
  private Operand areIndependent(Touch store, Touch other, Operand count) {
    Operand first = address(store);
    Operand second = address(other);
    Operand areApart =
        ir.apply(
            Op.OR,
            ir.apply(Op.LE, ir.apply(Op.ADD, first, bytes(store, count)), second),
            ir.apply(
                Op.LE,
                ir.apply(
                    Op.ADD, second, bytes(other, other.offset.step == 0 ? Constant.i64(1) : count)),
                first));
    boolean isAlike =
        other.offset.step == 1 && other.buffer.type().bytes() == store.buffer.type().bytes();
    return isAlike ? ir.apply(Op.OR, areApart, ir.apply(Op.EQ, first, second)) : areApart;
  }

  private Operand address(Touch touch) {
    return ir.apply(
        Op.ADD,
        ir.input(Expression.Input.Source.ADDRESS, touch.buffer.id()),
        bytes(touch, touch.offset.first));
  }

  private Operand bytes(Touch touch, Operand elements) {
    return ir.apply(Op.MUL, elements, Constant.i64(touch.buffer.type().bytes()));
  }
}
