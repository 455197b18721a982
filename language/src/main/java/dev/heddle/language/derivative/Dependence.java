package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The float variables and buffers of a normalized body that depend on what is being differentiated.
 * These are called active.
 */
final class Dependence {
  private final Set<Object> active = new HashSet<>();

  /** Integers that hold the bits of an active float. */
  private final Map<Operand, Statement> bits = new HashMap<>();

  private final Function<Buffer, Object> memory;

  /** Throws if a derivative would be lost. */
  Dependence(Replay replay, Collection<Buffer> inputs) {
    memory = replay::memoryOf;
    inputs.forEach(buffer -> active.add(memory.apply(buffer)));
    int known;
    do {
      known = active.size() + bits.size();
      replay.nesting().all().forEach(this::visit);
    } while (active.size() + bits.size() > known);
  }

  boolean isActive(Operand operand) {
    return active.contains(operand);
  }

  boolean isActive(Buffer buffer) {
    return buffer.type().isFloat() && active.contains(memory.apply(buffer));
  }

  private void visit(Statement statement) {
    switch (statement) {
      case Statement.Assign s -> {
        followBits(s);
        if (isActive(s)) {
          active.add(s.target());
        }
      }
      case Statement.Store s -> {
        refuseBits(s.value());
        if (isActive(s.value())) {
          active.add(memory.apply(s.buffer()));
        }
        if (isActive(s.buffer())
            && s.buffer().access().accumulates()
            && s.buffer().access() != Access.INC) {
          throw unordered(s, "a `" + s.buffer().access() + "` array");
        }
      }
      case Statement.Call s -> {
        int inputs = ((Callee.Custom) s.callee()).rule().inputs();
        if (s.arguments().stream().skip(inputs).anyMatch(this::isActive)) {
          throw s.site().locate(Partials.capturedByRule());
        }
        if (s.arguments().stream().anyMatch(this::isActive)) {
          active.addAll(s.results());
        }
      }
      default -> {}
    }
  }

  private boolean isActive(Statement.Assign assign) {
    List<Operand> operands = assign.operands();
    return switch (assign.value()) {
      case Expression.Copy copy -> isActive(copy.source());
      case Expression.Apply apply ->
          IntStream.range(0, operands.size())
              .anyMatch(k -> isActive(operands.get(k)) && Partials.passes(apply.operation(), k));
      case Expression.Load load -> isActive(load.buffer());
      case Expression.Combine combine -> combine.op() == Op.ADD && isActive(combine.value());
      case Expression.Shuffle shuffle -> isActive(shuffle.value());
      case Expression.Atomic atomic -> {
        operands.stream().skip(1).forEach(this::refuseBits);
        if (operands.stream().anyMatch(this::isActive)) {
          active.add(memory.apply(atomic.buffer()));
        }
        if (isActive(atomic.buffer()) && atomic.op() != AtomicOp.ADD) {
          String name = "`" + atomic.op().spelling() + "`";
          throw atomic.op() == AtomicOp.CAS
              ? assign.site().locate(Partials.noDerivative(name))
              : unordered(assign, name);
        }
        yield false;
      }
      case Expression.Input _, Expression.Recall _, Expression.Ballot _ -> false;
    };
  }

  static HeddleError unordered(Statement statement, String what) {
    return statement
        .site()
        .locate(
            HeddleError.rule(
                    what
                        + " has no derivative here, where its result depends on the order of the work-items")
                .withHint("it has one in a launch of an indexed kernel without groups"));
  }

  /**
   * The bits of a float may steer a branch or an index, but a derivative cannot follow them into a
   * number.
   */
  private void followBits(Statement.Assign assign) {
    Expression value = assign.value();
    if (value instanceof Expression.Apply apply
        && apply.operation().op() == Op.BITCAST
        && isActive(apply.operands().getFirst())) {
      bits.put(assign.target(), assign);
    } else if (assign.target().type() != ScalarType.BOOL && assign.touched() == null) {
      value.operands().stream()
          .filter(bits::containsKey)
          .forEach(operand -> bits.put(assign.target(), Objects.requireNonNull(bits.get(operand))));
    }
    if (assign.target().type().isFloat()) {
      refuseBits(assign.target());
    }
  }

  private void refuseBits(Operand value) {
    Statement cast = bits.get(value);
    if (cast != null) {
      throw cast.site().locate(Partials.noDerivative("`bitcast`"));
    }
  }
}
