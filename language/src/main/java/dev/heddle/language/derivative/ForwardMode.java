package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.DerivativeRule;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Emits a body together with its tangents. Each active buffer has a shadow, which holds those of
 * its elements.
 */
final class ForwardMode extends Copier {
  private final EmitContext context;
  private final Replay replay;
  private final Dependence dependence;
  private final Map<Buffer, Buffer> external;
  private final boolean isLast;
  private final Map<Operand, Variable> tangents = new HashMap<>();
  private final Map<Buffer, Buffer> shadows = new HashMap<>();

  /**
   * {@code external} has the shadows of the external buffers; one without has no tangents. If it
   * {@code isLast}, the result is not differentiated again.
   */
  ForwardMode(
      EmitContext context,
      Replay replay,
      Dependence dependence,
      Map<Buffer, Buffer> external,
      boolean isLast) {
    super(context.ir());
    this.context = context;
    this.replay = replay;
    this.dependence = dependence;
    this.external = external;
    this.isLast = isLast;
  }

  @Override
  void copy(Statement statement) {
    if (!replay.isDropped(statement)) {
      if (isLast) {
        copyForLastTime(statement);
      } else {
        super.copy(statement);
      }
    }
    switch (statement) {
      case Statement.Store s when hasShadow(s.buffer()) ->
          ir.store(shadow(s.buffer()), read(s.offset()), tangent(s.value()));
      case Statement.Assign(var _, Expression.Atomic atomic, var _)
          when hasShadow(atomic.buffer()) ->
          ir.temporary(
              new Expression.Atomic(
                  AtomicOp.ADD,
                  shadow(atomic.buffer()),
                  List.of(
                      read(atomic.operands().getFirst()), tangent(atomic.operands().getLast()))));
      case Statement.Assign s when dependence.isActive(s.target()) ->
          setTangent(s.target(), tangentOf(s));
      case Statement.Call s when s.results().stream().anyMatch(dependence::isActive) -> {
        DerivativeRule rule = ((Callee.Custom) s.callee()).rule();
        List<Operand> pushed =
            rule.pushForward(
                s.arguments().stream().map(this::read).toList(),
                s.results().stream().map(this::read).toList(),
                s.arguments().stream().limit(rule.inputs()).map(this::tangent).toList());
        IntStream.range(0, pushed.size())
            .forEach(i -> setTangent(s.results().get(i), pushed.get(i)));
      }
      default -> {}
    }
  }

  private Operand tangentOf(Statement.Assign assign) {
    return switch (assign.value()) {
      case Expression.Copy copy -> tangent(copy.source());
      case Expression.Load load ->
          hasShadow(load.buffer())
              ? ir.load(shadow(load.buffer()), read(load.offset()))
              : new Constant(load.type(), 0);
      case Expression.Combine combine -> ir.temporary(combine.map(this::tangent));
      case Expression.Shuffle(Operand value, Operand lane) ->
          ir.temporary(new Expression.Shuffle(tangent(value), read(lane)));
      case Expression.Apply(Operation operation, List<Operand> operands) -> {
        List<Operand> values = operands.stream().map(this::read).toList();
        yield IntStream.range(0, operands.size())
            .filter(k -> dependence.isActive(operands.get(k)) && Partials.passes(operation, k))
            .mapToObj(k ->
                new Partials<>(context)
                    .pushForward(
                        operation, values, read(assign.target()), k, tangent(operands.get(k))))
            .reduce(context::add)
            .orElseThrow();
      }
      default -> throw new IllegalArgumentException(assign + " is not active");
    };
  }

  private Operand tangent(Operand operand) {
    return dependence.isActive(operand)
        ? Objects.requireNonNull(tangents.get(operand))
        : new Constant(operand.type(), 0);
  }

  private void setTangent(Variable variable, Operand value) {
    ir.assign(
        tangents.computeIfAbsent(variable, _ -> ir.variable("", variable.type(), variable.role())),
        value);
  }

  private boolean hasShadow(Buffer buffer) {
    return dependence.isActive(buffer)
        && (!replay.isExternal(buffer) || external.containsKey(buffer));
  }

  private Buffer shadow(Buffer buffer) {
    return shadows.computeIfAbsent(
        buffer,
        _ ->
            replay.isExternal(buffer)
                ? Objects.requireNonNull(external.get(buffer))
                : context.allocateLike(buffer, Access.RW));
  }
}
