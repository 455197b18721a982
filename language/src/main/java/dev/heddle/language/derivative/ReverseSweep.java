package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.DerivativeRule;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Emits the way back through the statements of a {@link ForwardSweep}. Each active variable has an
 * adjoint, which adds up its weight.
 */
final class ReverseSweep {
  private final ReverseMode mode;
  private final EmitContext context;
  private final IrBuilder ir;
  private final ForwardSweep forward;
  private final @Nullable ReverseSweep outer;
  private final List<Statement> start = new ArrayList<>();
  private final Map<Operand, Variable> adjoints = new HashMap<>();
  private final Map<Buffer, Buffer> shadows = new HashMap<>();

  ReverseSweep(ReverseMode mode, ForwardSweep forward, @Nullable ReverseSweep outer) {
    this.mode = mode;
    this.forward = forward;
    this.outer = outer;
    context = mode.context;
    ir = context.ir();
  }

  void run(List<Statement> body) {
    List<Statement> back = ir.capture(() -> reverse(body));
    start.forEach(ir::emit);
    back.forEach(ir::emit);
  }

  private void reverse(List<Statement> body) {
    int end = 0;
    while (end < body.size() - 1 && forward.passed(body.get(end)) == null) {
      end++;
    }
    if (end < body.size() - 1) {
      List<Statement> rest = body.subList(end + 1, body.size());
      ir.when(
          ir.snapshot(Objects.requireNonNull(forward.passed(body.get(end)))), () -> reverse(rest));
    }
    for (Statement statement : body.subList(0, Math.min(end + 1, body.size())).reversed()) {
      ir.moveTo(statement.site());
      reverse(statement);
    }
  }

  private void reverse(Statement statement) {
    switch (statement) {
      case Statement.Assign(var _, Expression.Atomic atomic, var _) ->
          stored(atomic.buffer(), atomic.operands().getFirst(), atomic.operands().getLast(), false);
      case Statement.Store s ->
          stored(s.buffer(), s.offset(), s.value(), !s.buffer().access().accumulates());
      case Statement.Assign(Variable target, Expression.Collective collective, var _) ->
          collective(target, collective);
      case Statement.Assign s when hasWeight(s.target()) -> assigned(s, take(s.target()));
      case Statement.Call s when s.results().stream().anyMatch(this::hasWeight) -> {
        DerivativeRule rule = ((Callee.Custom) s.callee()).rule();
        List<Operand> weights =
            rule.pullBack(
                values(s.arguments()),
                values(s.results()),
                s.results().stream().map(this::take).toList());
        IntStream.range(0, weights.size()).forEach(i -> add(s.arguments().get(i), weights.get(i)));
      }
      case Statement.Barrier s -> ir.emit(new Statement.Barrier(s.scope(), s.site()));
      case Statement.If s ->
          ir.branch(
              forward.value(s.condition()), () -> reverse(s.then()), () -> reverse(s.otherwise()));
      case Statement.Block s -> reverse(s.body());
      case Statement.For _, Statement.Loop _ ->
          forward
              .tapedLoop(statement)
              .reverse(sweep -> new ReverseSweep(mode, sweep, this).run(Nesting.bodyOf(statement)));
      default -> {}
    }
  }

  private List<Operand> values(List<? extends Operand> operands) {
    return operands.stream().map(forward::value).toList();
  }

  private void assigned(Statement.Assign assign, Operand weight) {
    switch (assign.value()) {
      case Expression.Copy copy -> add(copy.source(), weight);
      case Expression.Load load -> {
        Operand offset = forward.value(load.offset());
        if (mode.replay.isExternal(load.buffer())) {
          mode.external.add(assign, load.buffer(), offset, weight);
        } else {
          Buffer shadow = shadow(load.buffer());
          ir.store(shadow, offset, context.add(ir.load(shadow, offset), weight));
        }
      }
      case Expression.Apply(Operation operation, List<Operand> operands) -> {
        List<Operand> values = values(operands);
        Operand result = forward.value(assign.target());
        for (int k = 0; k < operands.size(); k++) {
          if (mode.dependence.isActive(operands.get(k)) && Partials.passes(operation, k)) {
            add(
                operands.get(k),
                new Partials<>(context).pullBack(operation, values, result, k, weight));
          }
        }
      }
      default -> throw new IllegalArgumentException(assign + " is not active");
    }
  }

  private void stored(Buffer buffer, Operand place, Operand value, boolean replaces) {
    if (!mode.dependence.isActive(buffer)) {
      return;
    }
    Operand offset = forward.value(place);
    if (mode.replay.isExternal(buffer)) {
      add(value, mode.external.take(buffer, offset, replaces));
    } else {
      add(value, ir.load(shadow(buffer), offset));
      ir.store(shadow(buffer), offset, EmitContext.noTerms(buffer.type()));
    }
  }

  private void collective(Variable target, Expression.Collective collective) {
    if (!hasWeight(target)) {
      ir.emit(new Statement.Barrier(collective.scope(), ir.site()));
      return;
    }
    Operand weight = take(target);
    add(
        collective.value(),
        switch (collective) {
          case Expression.Combine e when !e.isScan() -> ir.temporary(e.map(_ -> weight));
          case Expression.Combine e when e.scope() == ExecutionScope.GROUP ->
              mode.external.laterSum(weight);
          case Expression.Combine _ ->
              sumOverLanes(weight, lane -> ir.apply(Op.GE, lane, ir.lane(mode.external.group())));
          case Expression.Shuffle e -> {
            Operand source = forward.value(e.lane());
            yield sumOverLanes(
                weight,
                lane ->
                    ir.apply(
                        Op.EQ,
                        ir.temporary(new Expression.Shuffle(source, lane)),
                        ir.lane(mode.external.group())));
          }
          case Expression.Ballot _ ->
              throw new IllegalArgumentException(collective + " is not active");
        });
  }

  /**
   * The weights of the subgroup's lanes that have used this work-item's value, added in their
   * order.
   */
  private Operand sumOverLanes(Operand weight, UnaryOperator<Operand> hasUsed) {
    Operand present = ir.temporary(new Expression.Ballot(Constant.TRUE));
    Variable total = ir.slot(EmitContext.noTerms(weight.type()));
    ir.repeat(
        Constant.i64(ExecutionScope.LANES),
        lane ->
            ir.when(
                ir.hasLane(present, lane),
                () -> {
                  Operand term = ir.temporary(new Expression.Shuffle(weight, lane));
                  ir.when(hasUsed.apply(lane), () -> ir.assign(total, context.add(total, term)));
                }));
    return ir.snapshot(total);
  }

  /** A temporary's uses come after it, so all that add to its adjoint have been emitted. */
  private boolean hasWeight(Variable variable) {
    return mode.dependence.isActive(variable)
        && (!Normalization.isTemporary(variable) || adjoints.containsKey(variable));
  }

  /** The weight of the value that an assignment has given it. The value before had none of that. */
  private Operand take(Variable variable) {
    Variable adjoint = adjoint(variable);
    Operand weight = ir.snapshot(adjoint);
    ir.assign(adjoint, EmitContext.noTerms(variable.type()));
    return weight;
  }

  private void add(Operand operand, Operand weight) {
    if (mode.dependence.isActive(operand)) {
      Variable adjoint = adjoint(operand);
      ir.assign(adjoint, context.add(adjoint, weight));
    }
  }

  /** That of a temporary belongs to the iteration that has computed it. */
  private Variable adjoint(Operand operand) {
    Statement definition = mode.replay.definitionOf(operand);
    if (outer != null
        && (definition == null
            || !Nesting.isSame(mode.replay.nesting().scope(definition), forward.scope()))) {
      return outer.adjoint(operand);
    }
    return adjoints.computeIfAbsent(
        operand,
        _ -> {
          List<Statement> here = ir.redirect(start);
          Variable adjoint = ir.slot(EmitContext.noTerms(operand.type()));
          ir.redirect(here);
          return adjoint;
        });
  }

  private Buffer shadow(Buffer buffer) {
    return outer != null
        ? outer.shadow(buffer)
        : shadows.computeIfAbsent(
            buffer,
            _ -> {
              Buffer shadow = context.allocateLike(buffer, Access.RW);
              start.addAll(
                  ir.capture(() ->
                      context.forEach(
                          shadow, at -> ir.store(shadow, at, EmitContext.noTerms(buffer.type())))));
              return shadow;
            });
  }
}
