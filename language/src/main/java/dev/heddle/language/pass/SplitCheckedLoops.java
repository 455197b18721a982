package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives an innermost counted loop a copy without the checks of indices that move in even steps. The
 * copy runs if the first and the last of each are in bounds. Else the loop itself runs, and fails
 * exactly where it should.
 */
final class SplitCheckedLoops {
  private static final int LARGEST_COPIED = 400;
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);

  /** With steps and iterations below this, no index can wrap around and come back into bounds. */
  private static final long SMALL = 1L << 30;

  private final IrBuilder ir;
  private final Statement.For loop;
  private final Set<Operand> changing = new HashSet<>();
  private final Set<Operand> reassigned = new HashSet<>();
  private final Map<Operand, Progression> progressions = new HashMap<>();

  /** What each comparison of progressions compares. */
  private final Map<Operand, Expression.Apply> comparisons = new HashMap<>();

  /** What such a comparison decides, as {@code i > 0} does. The checks behind it have to stay. */
  private final Set<Operand> guards = new HashSet<>();

  private final Set<Statement> removed = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<Expression.Apply> conditions = new ArrayList<>();

  /** An integer's value in the first iteration, and what each further one adds. */
  private record Progression(Operand first, Operand step) {}

  private SplitCheckedLoops(IrBuilder ir, Statement.For loop) {
    this.ir = ir;
    this.loop = loop;
    for (Variable variable : Statement.assigned(List.of(loop))) {
      if (!changing.add(variable) || variable.role() != Variable.Role.TEMPORARY) {
        reassigned.add(variable);
      }
    }
    progressions.put(loop.counter(), new Progression(loop.start(), ONE));
  }

  static List<Statement> run(IrBuilder ir, Routine routine) {
    return routine.isBounded() ? routine.body() : body(ir, routine.body());
  }

  private static List<Statement> body(IrBuilder ir, List<Statement> body) {
    return ir.capture(() -> {
      for (Statement statement : body) {
        if (statement instanceof Statement.For loop
            && PollLoops.isInnermost(loop)
            && LowerLoops.size(loop) <= LARGEST_COPIED) {
          ir.moveTo(loop.site());
          new SplitCheckedLoops(ir, loop).offerCopy();
        }
        ir.emit(statement.mapBodies(inner -> body(ir, inner)));
      }
    });
  }

  /** The copy leaves through the loop's own exit. */
  private void offerCopy() {
    List<Statement> preparation = ir.capture(() -> survey(loop.body()));
    if (conditions.stream()
        .allMatch(each -> progression(each.operands().getFirst()).step.equals(ZERO))) {
      return;
    }
    preparation.forEach(ir::emit);
    Operand steps = ir.apply(Op.SUB, ir.apply(Op.SUB, loop.end(), loop.start()), ONE);
    Operand safe = isBelow(steps, Constant.i64(SMALL));
    for (Expression.Apply condition : conditions) {
      Progression index = progression(condition.operands().getFirst());
      Operand length = progression(condition.operands().getLast()).first;
      safe = ir.apply(Op.AND, safe, isBelow(index.first, length));
      if (!index.step.equals(ZERO)) {
        Operand last = ir.apply(Op.ADD, index.first, ir.apply(Op.MUL, index.step, steps));
        Operand isSmall =
            isBelow(ir.apply(Op.ADD, index.step, Constant.i64(SMALL)), Constant.i64(2 * SMALL));
        safe = ir.apply(Op.AND, safe, ir.apply(Op.AND, isBelow(last, length), isSmall));
      }
    }
    ir.when(
        safe,
        () ->
            new Cloner(ir, loop.defined()) {
              @Override
              void emit(Statement original) {
                if (!removed.contains(original)) {
                  super.emit(original);
                }
              }
            }.emit(loop));
  }

  private Operand isBelow(Operand index, Operand length) {
    return ir.apply(Op.LT, ir.convert(index, ScalarType.U64), ir.convert(length, ScalarType.U64));
  }

  /** False if a guard may keep an iteration from what follows. */
  private boolean survey(List<Statement> body) {
    for (Statement statement : body) {
      if (statement instanceof Statement.Assign s) {
        follow(s.target(), s.value());
      } else if (statement instanceof Statement.If s && isCheck(s)) {
        Expression.Apply condition = comparisons.get(s.condition());
        if (condition != null && isBoundsCheck(condition)) {
          removed.add(s);
          conditions.add(condition);
        }
      } else if (statement instanceof Statement.If s && guards.contains(s.condition())) {
        guards.addAll(Statement.assigned(List.of(s)));
        if (Statement.all(List.of(s)).stream().anyMatch(Statement.Exit.class::isInstance)) {
          return false;
        }
      } else if (!statement.bodies().stream().allMatch(this::survey)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isCheck(Statement.If branch) {
    return branch.then().isEmpty()
        && branch.otherwise().size() == 1
        && branch.otherwise().getFirst() instanceof Statement.Call call
        && call.endsPath();
  }

  private boolean isBoundsCheck(Expression.Apply condition) {
    return condition.operation().equals(Operation.of(Op.LT, ScalarType.U64))
        && progression(condition.operands().getLast()).step.equals(ZERO);
  }

  private void follow(Variable target, Expression value) {
    List<Operand> operands = value.operands();
    if (operands.stream().anyMatch(guards::contains) && target.type() == ScalarType.BOOL) {
      guards.add(target);
    }
    if (reassigned.contains(target) || !operands.stream().allMatch(this::isProgression)) {
      return;
    }
    if (value instanceof Expression.Copy(Operand source)) {
      progressions.put(target, progression(source));
    } else if (value instanceof Expression.Apply apply && target.type() == ScalarType.BOOL) {
      comparisons.put(target, apply);
      guards.add(target);
    } else if (value instanceof Expression.Apply apply && isWord(target)) {
      Progression result =
          combine(
              apply.operation().op(),
              target.type(),
              progression(operands.getFirst()),
              progression(operands.getLast()));
      if (result != null) {
        progressions.put(target, result);
      }
    }
  }

  private @Nullable Progression combine(Op op, ScalarType type, Progression a, Progression b) {
    if (op == Op.CONVERT) {
      return a;
    } else if (type == ScalarType.I64 && (op == Op.ADD || op == Op.SUB)) {
      return new Progression(ir.apply(op, a.first, b.first), ir.apply(op, a.step, b.step));
    } else if (type == ScalarType.I64
        && op == Op.MUL
        && (a.step.equals(ZERO) || b.step.equals(ZERO))) {
      return new Progression(
          ir.apply(op, a.first, b.first),
          ir.apply(Op.ADD, ir.apply(op, a.first, b.step), ir.apply(op, a.step, b.first)));
    }
    return null;
  }

  private static boolean isWord(Operand operand) {
    return operand.type() == ScalarType.I64 || operand.type() == ScalarType.U64;
  }

  private boolean isProgression(Operand operand) {
    return progressions.containsKey(operand) || (isWord(operand) && !changing.contains(operand));
  }

  /** In {@code i64}, which has the bits of a {@code u64} too. */
  private Progression progression(Operand operand) {
    return changing.contains(operand)
        ? Objects.requireNonNull(progressions.get(operand))
        : new Progression(ir.convert(operand, ScalarType.I64), ZERO);
  }
}
