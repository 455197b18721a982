package dev.heddle.language.range;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a kernel once on intervals instead of numbers, and notes what stays in doubt. */
final class RangeAnalysis {
  /** Each level of loops multiplies the work; past this much, nothing is proved. */
  private static final int MAX_STEPS = 300_000;

  private static final Interval NARROW = Interval.of(ScalarType.I32);

  private final Prover prover;
  private final Launch launch;
  private final BitSet doubts = new BitSet();
  private final Map<Buffer, Double> sums = new HashMap<>();
  private Map<Label, PathFacts> exits = new HashMap<>();

  /** False while a loop is still looking for what holds in every iteration. */
  private boolean isFinalPass = true;

  private int loops;
  private int steps;
  private @Nullable LinearOffsets offsets;
  private BiConsumer<Statement, PathFacts> visitor = (_, _) -> {};

  RangeAnalysis(Prover prover, Launch launch) {
    this.prover = prover;
    this.launch = launch;
  }

  Proof run() {
    body(prover.kernel().body(), new PathFacts());
    double items = (double) Shapes.size(launch.extents());
    sums.forEach(
        (buffer, most) -> doubts.set(Proof.sumBit(buffer), most * items > Integer.MAX_VALUE));
    return steps > MAX_STEPS ? prover.nothing() : new Proof(doubts);
  }

  /**
   * Shows each access that may be reached to {@code user}, with all that holds whenever it is.
   * False if the analysis gave up before the last.
   */
  boolean visitAccesses(LinearOffsets linear, BiConsumer<Statement, PathFacts> user) {
    offsets = linear;
    visitor = user;
    body(prover.kernel().body(), new PathFacts());
    return steps <= MAX_STEPS;
  }

  private @Nullable PathFacts body(List<Statement> body, @Nullable PathFacts entry) {
    PathFacts path = entry;
    for (Statement statement : body) {
      if (path == null || ++steps > MAX_STEPS) {
        return null;
      }
      if (isFinalPass && statement.touched() != null) {
        visitor.accept(statement, path);
      }
      path = step(statement, path);
    }
    return path;
  }

  private @Nullable PathFacts step(Statement statement, PathFacts path) {
    switch (statement) {
      case Statement.Assign s -> assign(s, path);
      case Statement.Store s when isFinalPass && s.buffer().access() == Access.INC -> {
        Interval value = path.range(s.value());
        sums.merge(
            s.buffer(),
            loops > 0
                ? Double.POSITIVE_INFINITY
                : Math.max(Math.abs((double) value.low()), Math.abs((double) value.high())),
            Double::sum);
      }
      case Statement.Check s -> {
        doubt(Proof.checkBit(s.fault()), path.range(s.condition()).low() == 0);
        return path.assume(path.get(s.condition()), true) ? path : null;
      }
      case Statement.CheckIndex s -> {
        Interval index = path.range(s.index());
        Interval length = path.range(s.length());
        doubt(Proof.checkBit(s.fault()), index.low() < 0 || index.high() >= length.low());
        return length.high() > 0
                && path.narrow(path.get(s.index()), new Interval(0, length.high() - 1))
            ? path
            : null;
      }
      case Statement.If s -> {
        PathFacts.Value condition = path.get(s.condition());
        PathFacts other = path.copy();
        steps += path.size() / 4;
        return PathFacts.join(
            body(s.then(), path.assume(condition, true) ? path : null),
            body(s.otherwise(), other.assume(condition, false) ? other : null));
      }
      case Statement.Block s -> {
        PathFacts end = body(s.body(), path);
        return PathFacts.join(exits.remove(s.label()), end);
      }
      case Statement.Exit s -> {
        exits.merge(s.label(), path, PathFacts::join);
        return null;
      }
      case Statement.Reduce s when s.extent() == Statement.Reduce.Extent.VECTOR_LINE ->
          path.set(s.target(), new PathFacts.Value(Interval.of(s.target().type())));
      case Statement.For _, Statement.Reduce _ ->
          throw new IllegalStateException("not lowered: " + statement);
      case Statement.Loop s -> {
        loop(s, path);
        return null;
      }
      default -> {}
    }
    return path;
  }

  private void doubt(int bit, boolean isDoubtful) {
    if (isFinalPass && isDoubtful) {
      doubts.set(bit);
    }
  }

  private void assign(Statement.Assign assign, PathFacts path) {
    Variable target = assign.target();
    if (prover.matters(target)) {
      PathFacts.Value value = evaluate(assign.value(), path);
      path.set(target, offsets == null ? value : offsets.refine(assign.value(), value, path));
    }
    doubt(
        Proof.variableBit(target),
        target.type() == ScalarType.I64
            && !(prover.matters(target) && path.range(target).isWithin(NARROW)));
    if (prover.isStep(target)) {
      doubt(
          Proof.stepBit(target),
          !(prover.matters(target) && LoopCounters.isShort(target, path.range(target))));
    }
  }

  private PathFacts.Value evaluate(Expression expression, PathFacts path) {
    return switch (expression) {
      case Expression.Copy e -> path.get(e.source());
      case Expression.Input e -> new PathFacts.Value(input(e, prover.kernel(), launch));
      case Expression.Apply e when !e.operation().first().isFloat() ->
          apply(e.operation(), e.operands(), path);
      default -> new PathFacts.Value(Interval.of(expression.type()));
    };
  }

  static Interval input(Expression.Input input, Kernel kernel, Launch launch) {
    int d = input.index();
    return switch (input.source()) {
      case ARGUMENT -> Interval.of(input.type().wrap(launch.words()[d])).as(input.type());
      case INDEX -> new Interval(launch.starts()[d], launch.starts()[d] + launch.extents()[d] - 1);
      case RANGE_SIZE -> Interval.of(launch.extents()[d]);
      case LANE, ADDRESS -> Interval.ANY;
      case LOCAL_ID -> new Interval(0, kernel.group().get(d) - 1L);
      case SUBGROUP_ID -> new Interval(0, (kernel.groupItems() - 1) / ExecutionScope.LANES);
      case GROUP_ID -> new Interval(0, (launch.extents()[d] - 1) / kernel.group().get(d));
    };
  }

  private static PathFacts.Value apply(
      Operation operation, List<Operand> operands, PathFacts path) {
    Op op = operation.op();
    PathFacts.Value a = path.get(operands.getFirst());
    PathFacts.Value b = path.get(operands.getLast());
    if (op == Op.WHERE) {
      PathFacts.Value then = path.get(operands.get(1));
      Interval condition = path.range(a);
      return condition.low() == 1
          ? then
          : condition.high() == 0 ? b : new PathFacts.Value(path.range(then).hull(path.range(b)));
    } else if (op.isComparison()) {
      return operands.stream().anyMatch(operand -> operand.type() == ScalarType.U64)
          ? new PathFacts.Value(Interval.of(ScalarType.BOOL))
          : path.compare(op, a, b);
    } else if (operation.result() == ScalarType.BOOL) {
      return op == Op.INVERT
          ? path.not(a)
          : op == Op.AND || op == Op.OR
              ? path.both(a, b, op == Op.AND)
              : new PathFacts.Value(Interval.of(ScalarType.BOOL));
    }
    Interval result = path.range(a).apply(operation, path.range(b));
    // A conversion that changes no value gives the same value, so that tests of either count.
    boolean keeps =
        op == Op.CONVERT
            && operation.first() != ScalarType.U64
            && operation.result() != ScalarType.U64
            && path.range(a).isWithin(Interval.of(operation.result()));
    return keeps ? a : new PathFacts.Value(result);
  }

  /** Widens what grows to its type's limits, then lets one more iteration take back what it can. */
  private void loop(Statement.Loop loop, PathFacts entry) {
    Map<Variable, Interval> initial = new HashMap<>();
    for (Statement statement : Statement.all(loop.body())) {
      if (statement instanceof Statement.Assign assign && entry.has(assign.target())) {
        initial.put(assign.target(), entry.range(assign.target()));
      }
    }
    List<Operand> test = LoopCounters.test(loop);
    if (prover.allowsRunningAhead() && !test.isEmpty()) {
      long end = entry.range(test.getLast()).high();
      initial.computeIfPresent(
          (Variable) test.getFirst(),
          (_, start) -> new Interval(start.low(), Math.max(start.high(), end)));
    }
    boolean wasFinalPass = isFinalPass;
    Map<Label, PathFacts> outer = exits;
    isFinalPass = false;
    loops++;
    Map<Variable, Interval> top = new HashMap<>(initial);
    Map<Variable, Interval> next;
    boolean grew;
    do {
      exits = new HashMap<>();
      next = iterate(loop, entry, top, initial);
      grew = widen(top, next);
    } while (grew);
    isFinalPass = wasFinalPass;
    exits = outer;
    iterate(loop, entry, next, initial);
    loops--;
  }

  /**
   * Runs one iteration from {@code top}, and gives the ranges with which the next may then start.
   */
  private Map<Variable, Interval> iterate(
      Statement.Loop loop,
      PathFacts entry,
      Map<Variable, Interval> top,
      Map<Variable, Interval> initial) {
    PathFacts start = entry.copy();
    top.forEach((variable, range) -> start.set(variable, new PathFacts.Value(range)));
    PathFacts end = body(loop.body(), start);
    Map<Variable, Interval> next = new HashMap<>(initial);
    if (end != null) {
      next.replaceAll((variable, range) -> range.hull(end.range(variable)));
    }
    return next;
  }

  private static boolean widen(Map<Variable, Interval> top, Map<Variable, Interval> next) {
    Map<Variable, Interval> before = Map.copyOf(top);
    top.replaceAll((variable, range) -> {
      Interval seen = Objects.requireNonNull(next.get(variable));
      Interval all = Interval.of(variable.type());
      return new Interval(
          seen.low() < range.low() ? all.low() : range.low(),
          seen.high() > range.high() ? all.high() : range.high());
    });
    return !top.equals(before);
  }
}
