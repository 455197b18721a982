package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Expression.Input;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.pass.RemoveDeadCode;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A kernel without groups as one work-item, which takes the others in order. Its atomics and
 * accumulations become plain loads and stores.
 */
public final class SerialKernel extends Rewriter {
  private final EmitContext context;
  private final Launchable source;
  private final List<Operand> indices = new ArrayList<>();

  private SerialKernel(EmitContext context, Launchable source) {
    super(context.ir());
    this.context = context;
    this.source = source;
    endsWorkItem = false;
  }

  public static Stage of(EmitContext context, Launchable source) {
    Stages stages = new Stages(context, source, _ -> false);
    SerialKernel pass = new SerialKernel(context, source);
    source.kernel().changed().stream()
        .filter(buffer -> buffer.access().accumulates())
        .sorted(Comparator.comparingInt(Buffer::id))
        .forEach(buffer ->
            pass.buffers.put(buffer, stages.alike(buffer, Stage.Role.ORIGINAL, Access.RW)));
    return stages.of(pass.ir.capture(pass::loops), Stage.ONE_ITEM, 0, false);
  }

  /**
   * Whether what it computes from an atomic depends on the order of its work-items, so that a
   * second run could differ.
   */
  public static boolean usesOrder(Kernel kernel) {
    return usedAtomic(RemoveDeadCode.run(kernel).body()) != null;
  }

  /**
   * Whether work-items compete for a float element, so that only their order says whose derivative
   * it has.
   */
  public static boolean hasWinners(Kernel kernel) {
    return Statement.all(kernel.body()).stream()
        .anyMatch(statement ->
            switch (statement) {
              case Statement.Store s ->
                  s.buffer().type().isFloat()
                      && s.buffer().access().accumulates()
                      && s.buffer().access() != Access.INC;
              case Statement.Assign(var _, Expression.Atomic atomic, var _) ->
                  atomic.type().isFloat()
                      && atomic.op() != AtomicOp.ADD
                      && atomic.op() != AtomicOp.CAS;
              default -> false;
            });
  }

  static @Nullable Statement usedAtomic(List<Statement> body) {
    List<Statement> all = Statement.all(body);
    Set<Operand> read =
        all.stream()
            .flatMap(statement -> statement.operands().stream())
            .collect(Collectors.toSet());
    return all.stream()
        .filter(statement ->
            statement instanceof Statement.Assign(Variable old, Expression.Atomic _, var _)
                && read.contains(old))
        .findFirst()
        .orElse(null);
  }

  private void loops() {
    int d = indices.size();
    if (d == source.kernel().rank()) {
      copy(source.kernel().body());
      return;
    }
    ir.repeat(
        ir.temporary(source.extent(d)),
        step -> {
          indices.add(ir.apply(Op.ADD, ir.temporary(source.start(d)), step));
          loops();
        });
  }

  @Override
  void copy(Statement statement) {
    switch (statement) {
      case Statement.Assign(Variable target, Input input, var _)
          when input.source() != Input.Source.ARGUMENT ->
          ir.assign(target, source.geometry(ir, input, indices));
      case Statement.Store s when s.buffer().access().accumulates() -> {
        Buffer plain = buffer(s.buffer());
        ir.store(
            plain,
            s.offset(),
            s.subscripts(),
            combined(
                s.buffer().access().combiner(),
                ir.load(plain, s.offset(), s.subscripts()),
                s.value()));
      }
      case Statement.Assign(Variable target, Expression.Atomic atomic, var _)
          when atomic.op() != AtomicOp.CAS || !atomic.type().isFloat() -> {
        Operand offset = atomic.operands().getFirst();
        Operand old = ir.load(atomic.buffer(), offset);
        Operand value = atomic.operands().getLast();
        Op combiner = atomic.op().combiner();
        if (atomic.op() != AtomicOp.LOAD) {
          ir.store(
              atomic.buffer(),
              offset,
              combiner != null
                  ? combined(combiner, old, value)
                  : atomic.op() == AtomicOp.SWAP
                      ? value
                      : ir.select(ir.apply(Op.EQ, old, atomic.operands().get(1)), value, old));
        }
        ir.assign(target, old);
      }
      default -> super.copy(statement);
    }
  }

  private Operand combined(Op op, Operand a, Operand b) {
    return context.apply(Operation.of(op, a.type()), List.of(a, b));
  }
}
