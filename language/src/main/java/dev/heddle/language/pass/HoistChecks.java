package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Takes the bounds checks out of innermost counted loops whose bounds come from memory, as a sparse
 * row's do. Such a loop gets a copy that does not check the indices that follow its counter. The
 * loop itself runs if any of them is out of bounds, and so fails exactly where it should.
 */
final class HoistChecks {
  private static final int LARGEST_COPIED = 200;
  private static final Constant ZERO = Constant.i64(0);

  private final IrBuilder ir;

  private final Set<Operand> loaded = new HashSet<>();

  private HoistChecks(Kernel kernel) {
    ir = new IrBuilder(kernel);

    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Assign s
          && (s.touched() != null || s.operands().stream().anyMatch(loaded::contains))) {
        loaded.add(s.target());
      }
    }
  }

  static Kernel run(Kernel kernel) {
    return kernel.withBody(new HoistChecks(kernel).body(kernel.body()));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() ->
        body.forEach(statement -> {
          if (statement instanceof Statement.For loop && canCopy(loop)) {
            ir.moveTo(loop.site());
            offerCopy(loop);
          }
          ir.emit(statement.mapBodies(this::body));
        }));
  }

  private static boolean canCopy(Statement.For loop) {
    return LowerLoops.size(loop) <= LARGEST_COPIED
        && Statement.all(loop.body()).stream()
            .noneMatch(s ->
                s.isLoop()
                    || s instanceof Statement.Barrier
                    || s instanceof Statement.Assign(var _, Expression.Collective _, var _));
  }

  /** The copy leaves through the loop's own exit, or else falls through to the loop. */
  private void offerCopy(Statement.For loop) {
    Set<Operand> changing = Set.copyOf(Statement.assigned(List.of(loop)));
    Map<Operand, Operand> offsets = offsets(loop, changing);
    List<Statement.CheckIndex> hoisted = new ArrayList<>();

    for (Statement statement : loop.body()) {
      if (statement instanceof Statement.CheckIndex check
          && !changing.contains(check.length())
          && check.index() instanceof Variable index
          && index.role() == Variable.Role.TEMPORARY
          && offsets.containsKey(index)) {
        hoisted.add(check);
      }
    }
    if (hoisted.stream()
        .noneMatch(check -> loaded.contains(loop.end()) || loaded.contains(check.index()))) {
      return;
    }
    Operand safe = ir.apply(Op.GE, loop.end(), ZERO);
    for (Statement.CheckIndex check : hoisted) {
      Operand offset = Objects.requireNonNull(offsets.get(check.index()));
      // The last two tests follow from the others, but bound the numbers for the range analysis.
      safe =
          all(
              safe,
              ir.apply(Op.GE, offset, ZERO),
              ir.apply(Op.LE, loop.end(), ir.apply(Op.SUB, check.length(), offset)),
              ir.apply(Op.LE, offset, check.length()),
              ir.apply(Op.LE, loop.end(), check.length()));
    }
    ir.when(safe, () -> copy(loop, hoisted));
  }

  private void copy(Statement.For loop, List<Statement.CheckIndex> dropped) {
    Cloner cloner =
        new Cloner(ir, loop.defined()) {
          @Override
          void emit(Statement original) {
            if (!(original instanceof Statement.CheckIndex check && dropped.contains(check))) {
              super.emit(original);
            }
          }
        };
    cloner.substitute(loop.end(), ir.temporary(new Expression.Copy(loop.end())));
    cloner.emit(loop);
  }

  /** For each variable that is the counter plus something fixed, that something. */
  private static Map<Operand, Operand> offsets(Statement.For loop, Set<Operand> changing) {
    Map<Operand, Operand> offsets = new HashMap<>(Map.of(loop.counter(), ZERO));
    for (Statement statement : loop.body()) {
      if (statement instanceof Statement.Assign(Variable target, Expression value, var _)
          && target.role() == Variable.Role.TEMPORARY) {
        if (value instanceof Expression.Copy(Operand source) && offsets.containsKey(source)) {
          offsets.put(target, offsets.get(source));
        } else if (value instanceof Expression.Apply(Operation operation, List<Operand> both)
            && operation.op() == Op.ADD) {
          for (List<Operand> order : List.of(both, both.reversed())) {
            if (ZERO.equals(offsets.get(order.getFirst())) && !changing.contains(order.getLast())) {
              offsets.put(target, order.getLast());
            }
          }
        }
      }
    }
    return offsets;
  }

  private Operand all(Operand... conditions) {
    return Arrays.stream(conditions).reduce(Constant.TRUE, (a, b) -> ir.apply(Op.AND, a, b));
  }
}
