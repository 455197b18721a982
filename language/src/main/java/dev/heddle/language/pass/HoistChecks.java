package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Takes the bounds checks out of innermost counted loops whose bounds or indices come from memory,
 * as a sparse row's do. Such a loop gets a faster copy; the loop itself runs if anything is out of
 * bounds, and so fails exactly where it should.
 *
 * <p>An index that follows the counter is checked before the copy. Any other is checked after it,
 * if the loop changes no memory: meanwhile the index is clamped, so no load waits for a branch.
 */
final class HoistChecks {
  private static final int LARGEST_COPIED = 200;
  private static final Constant ZERO = Constant.i64(0);

  /** A late check must not come too late: the loop's end may be as wrong as the index. */
  private static final Constant MOST_UNCHECKED_ITERATIONS = Constant.i64(1 << 20);

  private final IrBuilder ir;
  private final Liveness liveness;
  private final Set<Operand> loaded = new HashSet<>();

  /** The variables that are widened from 32 bits or fewer. */
  private final Set<Operand> widened = new HashSet<>();

  private HoistChecks(Kernel kernel) {
    ir = new IrBuilder(kernel);
    liveness = Liveness.of(kernel);
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Assign s
          && (s.touched() != null || s.operands().stream().anyMatch(loaded::contains))) {
        loaded.add(s.target());
        if (s.target().role() == Variable.Role.TEMPORARY
            && s.value() instanceof Expression.Apply(Operation operation, var _)
            && operation.op() == Op.CONVERT
            && operation.first().isInteger()
            && operation.first().bytes() <= Integer.BYTES) {
          widened.add(s.target());
        }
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
    List<Statement.CheckIndex> early = new ArrayList<>();
    List<Statement.CheckIndex> late = new ArrayList<>();
    for (Statement statement : loop.body()) {
      if (statement instanceof Statement.CheckIndex check
          && !changing.contains(check.length())
          && check.index() instanceof Variable index
          && index.role() == Variable.Role.TEMPORARY) {
        (offsets.containsKey(index) ? early : late).add(check);
      }
    }
    if (!onlyReads(loop, early, late)) {
      late.clear();
    }
    if ((early.isEmpty() || !loaded.contains(loop.end()))
        && late.stream().noneMatch(check -> loaded.contains(check.index()))) {
      return;
    }
    Operand safe =
        all(
            ir.apply(Op.GE, loop.end(), ZERO),
            late.isEmpty()
                ? Constant.TRUE
                : ir.apply(Op.LE, loop.end(), MOST_UNCHECKED_ITERATIONS));
    for (Statement.CheckIndex check : early) {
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
    for (Statement.CheckIndex check : late) {
      safe =
          all(
              safe,
              ir.apply(Op.GT, check.length(), ZERO),
              widened.contains(check.index())
                  ? ir.apply(Op.LE, check.length(), Constant.i64(Integer.MAX_VALUE))
                  : Constant.TRUE);
    }
    ir.when(safe, () -> new Copy(loop, early, late).emit());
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

  /** Whether, but for these checks, it only loads and computes, and runs to its end. */
  private static boolean onlyReads(
      Statement.For loop, List<Statement.CheckIndex> early, List<Statement.CheckIndex> late) {
    return loop.finish().size() == 1
        && Statement.all(loop.body()).stream()
            .allMatch(each ->
                switch (each) {
                  case Statement.Assign s -> !s.value().hasEffect();
                  case Statement.CheckIndex s -> early.contains(s) || late.contains(s);
                  default -> each instanceof Statement.If;
                });
  }

  private Operand all(Operand... conditions) {
    return Arrays.stream(conditions).reduce(Constant.TRUE, (a, b) -> ir.apply(Op.AND, a, b));
  }

  /** One copy of a loop. With late checks it may be thrown away, so it has variables of its own. */
  private final class Copy extends Cloner {
    private final Statement.For loop;
    private final List<Statement.CheckIndex> early;
    private final List<Statement.CheckIndex> late;

    /** For each late check, the greatest index so far, as an unsigned number. */
    private final Map<Statement.CheckIndex, Variable> greatest = new LinkedHashMap<>();

    Copy(Statement.For loop, List<Statement.CheckIndex> early, List<Statement.CheckIndex> late) {
      super(ir, late.isEmpty() ? loop.defined() : Statement.assigned(List.of(loop)));
      this.loop = loop;
      this.early = early;
      this.late = late;
    }

    void emit() {
      substitute(loop.end(), ir.temporary(new Expression.Copy(loop.end())));
      if (late.isEmpty()) {
        emit(loop);
        return;
      }
      List<Variable> carried =
          Statement.assigned(loop.body()).stream()
              .distinct()
              .filter(variable -> liveness.atTop(loop).get(variable.id()))
              .toList();
      carried.forEach(variable -> ir.assign((Variable) copyOf(variable), variable));
      late.forEach(check -> greatest.put(check, ir.slot(new Constant(unsigned(check), 0))));
      ir.repeat(
          (Variable) copyOf(loop.counter()), loop.start(), copyOf(loop.end()), copyOf(loop.body()));
      List<Operand> inBounds = new ArrayList<>();
      greatest.forEach((check, most) ->
          inBounds.add(ir.apply(Op.LT, most, ir.convert(check.length(), most.type()))));
      ir.when(
          all(inBounds.toArray(Operand[]::new)),
          () -> {
            carried.forEach(variable -> ir.assign(variable, copyOf(variable)));
            loop.finish().forEach(ir::emit);
          });
    }

    private ScalarType unsigned(Statement.CheckIndex check) {
      return widened.contains(check.index()) ? ScalarType.U32 : ScalarType.U64;
    }

    @Override
    void emit(Statement original) {
      switch (original) {
        case Statement.CheckIndex s when early.contains(s) -> {}
        case Statement.CheckIndex s when late.contains(s) -> clamp(s);
        default -> super.emit(original);
      }
    }

    /** What follows the check uses the clamped index. */
    private void clamp(Statement.CheckIndex check) {
      ScalarType type = unsigned(check);
      Operand index = ir.convert(copyOf(check.index()), type);
      Variable most = Objects.requireNonNull(greatest.get(check));
      ir.assign(most, ir.apply(Op.MAX, most, index));
      Operand last = ir.convert(ir.apply(Op.SUB, check.length(), Constant.i64(1)), type);
      substitute(check.index(), ir.convert(ir.apply(Op.MIN, index, last), ScalarType.I64));
    }
  }
}
