package dev.heddle.backend.ptx;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the GPU target asks about loops. */
final class LoopUnrolling {
  /** In statements. */
  private static final int SHORT = 32;

  private LoopUnrolling() {}

  /** Those of the arguments' elements. LLVM turns them into stepped pointers only in 64 bits. */
  static List<Operand> offsets(Kernel kernel) {
    return Statement.all(kernel.body()).stream()
        .filter(statement -> statement instanceof Statement.Loop loop && loop.counted())
        .flatMap(loop -> Statement.all(List.of(loop)).stream())
        .filter(LoopUnrolling::touchesAnArgument)
        .map(statement -> statement.operands().getFirst())
        .filter(sums(kernel)::contains)
        .toList();
  }

  private static Set<Operand> sums(Kernel kernel) {
    return Statement.all(kernel.body()).stream()
        .flatMap(statement ->
            statement instanceof Statement.Assign(Variable target, Expression.Apply apply, var _)
                    && apply.operation().op() == Op.ADD
                ? Stream.of(target)
                : Stream.empty())
        .collect(Collectors.toSet());
  }

  private static boolean touchesAnArgument(Statement statement) {
    return statement.buffers().stream()
        .anyMatch(buffer -> buffer.space() == Buffer.Space.ARGUMENT && statement.touched() != null);
  }

  /** How many iterations to unroll, so that their loads can be under way at once. */
  static int unrolling(Statement.Loop loop) {
    List<Statement> all = Statement.all(loop.body());
    boolean isPlain =
        all.stream()
            .allMatch(s ->
                s instanceof Statement.Assign
                    || s instanceof Statement.Store
                    || s instanceof Statement.If
                    || s instanceof Statement.Exit);
    return !loop.counted()
            || !isPlain
            || all.size() > 2 * SHORT
            || all.stream().noneMatch(LoopUnrolling::touchesAnArgument)
        ? 1
        : all.size() > SHORT ? 4 : 8;
  }

  /**
   * A guess that it ends by itself: whether it steps an integer by a constant and compares its
   * order, as {@code k < 256} does.
   */
  static boolean comparesACounter(Statement.Loop loop) {
    Map<Operand, Operand> sources = new HashMap<>();
    Set<Operand> counters = new HashSet<>();
    Set<Operand> compared = new HashSet<>();
    for (Statement statement : Statement.all(loop.body())) {
      if (!(statement instanceof Statement.Assign(Variable target, Expression value, var _))
          || value.operands().isEmpty()) {
        continue;
      }
      Operand first = value.operands().getFirst();
      Operand source = sources.getOrDefault(first, first);
      Op op =
          value instanceof Expression.Apply apply && first.type().isInteger()
              ? apply.operation().op()
              : null;
      boolean steps =
          (op == Op.ADD || op == Op.SUB)
              && value.operands().getLast() instanceof Constant step
              && step.bits() != 0;
      if (op == Op.LT || op == Op.LE || op == Op.GT || op == Op.GE) {
        value.operands().forEach(operand -> compared.add(sources.getOrDefault(operand, operand)));
      } else if (value instanceof Expression.Copy && source.equals(target)) {
        counters.add(target);
      } else if (value instanceof Expression.Copy || op == Op.CONVERT || steps) {
        sources.put(target, source);
      }
    }
    return counters.stream().anyMatch(compared::contains);
  }
}
