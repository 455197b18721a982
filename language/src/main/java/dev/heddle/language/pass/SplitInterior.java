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
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the vectors that are away from an array's edge a copy of their code, in which periodic,
 * clamped and mirrored indices run straight on. Their loads are then no gathers.
 *
 * <pre>
 * u[(c + 1) % w]  => if no lane wraps { u[c + 1 - shift] } else { u[(c + 1) % w] }
 * </pre>
 */
final class SplitInterior {
  private static final Constant ZERO = Constant.i64(0);
  private static final int LARGEST_COPIED = 600;
  private static final long LARGEST_STRIDE = 1 << 20;

  private final IrBuilder ir;
  private final UniformityAnalysis lanes;
  private final int width;
  private final Set<Variable> reassigned = new HashSet<>();
  private int budget = 2 * LARGEST_COPIED;

  /** A value in lane 0, as computed before the code that is copied, and what each lane adds. */
  private record Linear(Operand first, long stride) {}

  private SplitInterior(Kernel kernel, int width) {
    ir = new IrBuilder(kernel);
    lanes = new UniformityAnalysis(kernel, false);
    this.width = width;
    Set<Variable> assigned = new HashSet<>();
    Statement.assigned(kernel.body()).stream()
        .filter(v -> !assigned.add(v))
        .forEach(reassigned::add);
  }

  static Kernel run(Kernel kernel, int width) {

    SplitInterior pass = new SplitInterior(kernel, width);
    int before = pass.budget;
    Kernel split = kernel.withBody(pass.region(kernel.body()));
    return pass.budget == before
        ? kernel
        : SplitVariables.run(RemoveDeadCode.run(PropagateConstants.run(split)));
  }

  private List<Statement> inLoops(List<Statement> body) {
    return body.stream()
        .map(s ->
            switch (s) {
              case Statement.For loop ->
                  new Statement.For(
                      loop.counter(),
                      loop.start(),
                      loop.end(),
                      loop.finish(),
                      region(loop.body()),
                      loop.site());
              case Statement.Reduce _ -> s;
              default -> s.mapBodies(s.isLoop() ? this::region : this::inLoops);
            })
        .toList();
  }

  /** For the kernel's body, or a loop's. */
  private List<Statement> region(List<Statement> original) {
    List<Statement> body = inLoops(original);
    List<Statement> all = Statement.all(body);
    if (all.size() > Math.min(LARGEST_COPIED, budget)
        || all.stream().anyMatch(Statement.Barrier.class::isInstance)
        || all.stream()
            .noneMatch(s -> s.touched() != null && lanes.isVarying(s.operands().getFirst()))) {
      return body;
    }
    return ir.capture(() -> {
      Interior interior = new Interior(body);
      // LLVM takes a division out of a loop only from before its first branch.
      List<Statement> test =
          ir.capture(() -> {
            interior.survey(body, true);
            interior.survey(body, false);
          });
      if (interior.holds instanceof Constant) {
        body.forEach(ir::emit);
        return;
      }
      budget -= all.size();
      test.forEach(ir::emit);
      ir.branch(interior.holds, () -> body.forEach(interior::emit), () -> body.forEach(ir::emit));
    });
  }

  /** The test that a vector is in the interior, and the copy for that case. */
  private final class Interior extends Cloner {
    private final Set<Operand> changing;
    private final Set<Operand> choosing = new HashSet<>();
    private final Map<Operand, Linear> known = new HashMap<>();
    private final IdentityHashMap<Statement, Expression> straight = new IdentityHashMap<>();
    private final Map<List<Operand>, Operand> quotients = new HashMap<>();
    private final Map<Expression, Operand> computed = new HashMap<>();
    private Operand holds = Constant.TRUE;

    Interior(List<Statement> body) {
      super(ir, List.of());
      changing = new HashSet<>(Statement.assigned(body));
      Statement.all(body).stream()
          .filter(this::choosesIndex)
          .forEach(s -> choosing.add(s.operands().getFirst()));
    }

    private boolean choosesIndex(Statement statement) {
      if (statement instanceof Statement.Assign(Variable target, Expression.Apply apply, var _)) {
        return apply.operation().op() == Op.WHERE && target.type() == ScalarType.I64;
      }
      return statement instanceof Statement.If branch
          && Stream.concat(branch.then().stream(), branch.otherwise().stream())
              .allMatch(s ->
                  s instanceof Statement.Assign assign
                      && s.touched() == null
                      && assign.target().type() == ScalarType.I64);
    }

    @Override
    void emit(Statement original) {
      Expression value = straight.get(original);
      if (value == null) {
        super.emit(original);
      } else {
        ir.emit(new Statement.Assign(original.defined().getFirst(), value, original.site()));
      }
    }

    void survey(List<Statement> body, boolean onlyUniform) {
      for (Statement statement : body) {
        if (statement instanceof Statement.Assign assign && !reassigned.contains(assign.target())) {
          if (known.containsKey(assign.target())
              || (onlyUniform && !lanes.isUniform(assign.target()))) {
            continue;
          }
          ir.moveTo(assign.site());
          Linear value = evaluate(assign);
          if (value != null && Math.abs(value.stride) <= LARGEST_STRIDE) {
            known.put(assign.target(), value);
          }
        } else if (statement instanceof Statement.If || statement instanceof Statement.Block) {
          statement.bodies().forEach(inner -> survey(inner, onlyUniform));
        }
      }
    }

    /** Neighbours repeat each other's indices, which then share one quotient. */
    private Operand once(Expression value) {
      return computed.computeIfAbsent(value, ir::temporary);
    }

    private @Nullable Linear linear(Operand operand) {
      if (changing.contains(operand)) {
        return known.get(operand);
      }
      return lanes.isVarying(operand) || Math.abs(lanes.stride(operand)) > LARGEST_STRIDE
          ? null
          : inFirstLane(operand, lanes.stride(operand));
    }

    private Linear inFirstLane(Operand operand, long stride) {
      if (stride == 0) {
        return new Linear(operand, 0);
      }
      Operand lane = ir.input(Expression.Input.Source.LANE, 0);
      return new Linear(
          ir.apply(Op.SUB, operand, ir.apply(Op.MUL, lane, Constant.i64(stride))), stride);
    }

    private @Nullable Linear evaluate(Statement.Assign assign) {
      Expression value = assign.value();
      if (value instanceof Expression.Input) {
        return inFirstLane(ir.temporary(value), lanes.stride(value));
      } else if (value instanceof Expression.Copy(Operand source)) {
        return linear(source);
      }
      if (!(value instanceof Expression.Apply(Operation operation, List<Operand> operands))
          || operands.size() > 2) {
        return null;
      }
      Linear a = linear(operands.getFirst());
      Linear b = linear(operands.getLast());
      if (a == null
          || b == null
          || (operation.canFail()
              && b.first instanceof Constant by
              && operation.fails(by.bits()))) {
        return null;
      } else if (a.stride == 0 && b.stride == 0) {
        Operand result =
            once(
                new Expression.Apply(
                    operation, List.of(a.first, b.first).subList(0, operands.size())));
        straight.put(assign, new Expression.Copy(result));
        return new Linear(result, 0);
      }
      return operands.stream().allMatch(each -> each.type() == ScalarType.I64)
          ? apply(assign, operation.op(), a, b)
          : null;
    }

    private @Nullable Linear apply(Statement.Assign assign, Op op, Linear a, Linear b) {
      List<Operand> operands = assign.operands();
      if (op == Op.ADD || op == Op.SUB) {
        return new Linear(
            once(new Expression.Apply(Operation.of(op, ScalarType.I64), List.of(a.first, b.first))),
            op == Op.ADD ? a.stride + b.stride : a.stride - b.stride);
      } else if (op == Op.ABS) {
        assume(Op.GE, a, ZERO);
        straight.put(assign, new Expression.Copy(operands.getFirst()));
        return a;
      } else if (a.stride != 0 && b.stride != 0) {
        return null;
      }
      Linear moving = a.stride != 0 ? a : b;
      Operand fixed = (a.stride != 0 ? b : a).first;
      if (op == Op.MUL
          && fixed instanceof Constant(var _, long factor)
          && factor >= -LARGEST_STRIDE
          && factor <= LARGEST_STRIDE) {
        return new Linear(ir.apply(op, a.first, b.first), moving.stride * factor);
      } else if (op == Op.MIN || op == Op.MAX) {
        assume(op == Op.MIN ? Op.LE : Op.GE, moving, fixed);
        straight.put(assign, new Expression.Copy(operands.get(a.stride != 0 ? 0 : 1)));
        return moving;
      } else if ((op == Op.MOD || op == Op.FLOOR_DIV) && a.stride != 0) {
        return divide(assign, op, a, fixed);
      } else if (op.isComparison() && choosing.contains(assign.target())) {
        // An index is mostly above a constant, such as 0, and below a variable, such as a length.
        boolean isAbove = fixed instanceof Constant;
        assume(isAbove ? Op.GT : Op.LT, moving, fixed);
        boolean outcome = op.holdsFor(isAbove == (a.stride != 0) ? 1 : -1);
        straight.put(assign, new Expression.Copy(outcome ? Constant.TRUE : Constant.FALSE));
      }
      return null;
    }

    private @Nullable Linear divide(
        Statement.Assign assign, Op op, Linear dividend, Operand divisor) {
      if (divisor instanceof Constant(var _, long length)
          && length < Math.abs(dividend.stride) * width) {
        return null;
      }
      Operand quotient =
          quotients.computeIfAbsent(
              List.of(dividend.first, divisor), _ -> quotient(dividend.first, divisor));
      Operand shift = ir.apply(Op.MUL, quotient, divisor);
      Linear rest = new Linear(ir.apply(Op.SUB, dividend.first, shift), dividend.stride);
      assumeNoOverflow(dividend);
      assume(Op.GE, rest, ZERO);
      assume(Op.LT, rest, divisor);
      if (op == Op.FLOOR_DIV) {
        straight.put(assign, new Expression.Copy(quotient));
        return new Linear(quotient, 0);
      }
      straight.put(
          assign,
          new Expression.Apply(
              Operation.of(Op.SUB, ScalarType.I64), List.of(assign.operands().getFirst(), shift)));
      return rest;
    }

    /**
     * A periodic index seldom goes round more than once, and a division would be most of its cost.
     */
    private Operand quotient(Operand dividend, Operand divisor) {
      Variable quotient = ir.slot(ir.convert(ir.apply(Op.GE, dividend, divisor), ScalarType.I64));
      Operand isFar =
          ir.apply(
              Op.GE,
              ir.convert(dividend, ScalarType.U64),
              ir.convert(ir.apply(Op.ADD, divisor, divisor), ScalarType.U64));
      ir.when(isFar, () -> ir.assign(quotient, ir.apply(Op.FLOOR_DIV, dividend, divisor)));
      return ir.snapshot(quotient);
    }

    /** The lanes between the first and the last follow. */
    private void assume(Op comparison, Linear value, Operand bound) {
      Operand last = assumeNoOverflow(value);
      boolean isLastNearer = (comparison == Op.LT || comparison == Op.LE) == (value.stride > 0);
      holds =
          ir.apply(Op.AND, holds, ir.apply(comparison, isLastNearer ? last : value.first, bound));
    }

    /** Gives the value in the last lane. */
    private Operand assumeNoOverflow(Linear value) {
      Operand last = ir.apply(Op.ADD, value.first, Constant.i64(value.stride * (width - 1)));
      holds =
          ir.apply(Op.AND, holds, ir.apply(value.stride > 0 ? Op.LT : Op.GT, value.first, last));
      return last;
    }
  }
}
