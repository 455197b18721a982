package dev.heddle.language.pass;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Expression.Input.Source;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * How neighbouring work-items of the last index differ. A variable is uniform, or linear in the
 * lane with a constant stride, or varying; only a varying one needs a vector.
 *
 * <p>Lanes are parked while others run the other side of a branch, or go on in a block that they
 * have left. An assignment must keep a parked lane's old value only if that lane will read it, and
 * only then does it blend and make the variable varying. So a loop counter stays uniform under a
 * divergent branch, and a divergent loop blends only what is used after it.
 */
public final class UniformityAnalysis {
  private static final long VARYING = Long.MIN_VALUE;

  private final Liveness liveness;
  private final boolean scalar;
  private final int lastIndex;
  private final Map<Variable, Long> strides = new HashMap<>();
  private final Set<Statement> blending = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Variable> computed = new HashSet<>();
  private final Set<Label> divergent = new HashSet<>();
  private final IdentityHashMap<Statement, BitSet> acrossBarrier = new IdentityHashMap<>();
  private final List<Label> open = new ArrayList<>();
  private boolean changed;

  /** With {@code scalar}, there is one lane, and so everything is uniform. */
  public UniformityAnalysis(Kernel kernel, boolean scalar) {
    Kernel lowered = LowerLoops.run(kernel);
    this.liveness = Liveness.of(lowered);
    this.scalar = scalar;
    this.lastIndex = kernel.rank() - 1;
    do {
      changed = false;
      visit(lowered.body(), new BitSet(), 0);
    } while (changed);
  }

  public boolean isVarying(Operand operand) {
    return stride(operand) == VARYING;
  }

  public boolean isUniform(Operand operand) {
    return stride(operand) == 0;
  }

  /** What each lane adds to the one before, unless it is varying. */
  public long stride(Operand operand) {
    return operand instanceof Variable variable ? strides.getOrDefault(variable, 0L) : 0;
  }

  /**
   * Whether it is the last index itself, or its local id: those never wrap in a lane that is on.
   */
  public boolean isIndex(Operand operand) {
    return stride(operand) == 1 && !computed.contains(operand);
  }

  public boolean blends(Statement.Assign assign) {
    return blending.contains(assign);
  }

  /** Whether some lanes may leave the block while others stay. */
  public boolean isDivergent(Label block) {
    return divergent.contains(block);
  }

  /** The ids of the variables that any lane needs after the barrier. */
  public BitSet across(Statement.Barrier barrier) {
    return Objects.requireNonNull(acrossBarrier.get(barrier));
  }

  /**
   * {@code parked} holds what parked lanes will read. The first {@code outside} open blocks have
   * lanes parked inside them.
   */
  private void visit(List<Statement> body, BitSet parked, int outside) {
    for (Statement statement : body) {
      switch (statement) {
        case Statement.Assign s -> assign(s, parked);
        case Statement.If s when isUniform(s.condition()) -> {
          visit(s.then(), parked, outside);
          visit(s.otherwise(), parked, outside);
        }
        case Statement.If s -> {
          visit(s.then(), union(parked, liveness.atElse(s)), open.size());
          visit(s.otherwise(), union(parked, liveness.after(s)), open.size());
        }
        case Statement.Block s -> {
          boolean parks = isDivergent(s.label());
          open.add(s.label());
          visit(
              s.body(),
              parks ? union(parked, liveness.after(s)) : parked,
              parks ? open.size() - 1 : outside);
          open.removeLast();
        }
        case Statement.Exit s ->
            changed |= open.indexOf(s.label()) < outside && divergent.add(s.label());
        case Statement.Loop s -> visit(s.body(), parked, outside);
        case Statement.Reduce s -> {
          visit(s.body(), parked, outside);
          boolean isSame = isUniform(s.element()) && s.shape().stream().allMatch(this::isUniform);
          classify(s.target(), isSame && !parked.get(s.target().id()) ? 0 : VARYING);
        }
        case Statement.Barrier s -> acrossBarrier.put(s, union(parked, liveness.after(s)));
        default -> {}
      }
    }
  }

  private void assign(Statement.Assign assign, BitSet parked) {
    if (parked.get(assign.target().id())) {
      blending.add(assign);
    }
    if (!(assign.value() instanceof Expression.Input)) {
      computed.add(assign.target());
    }
    classify(assign.target(), blends(assign) ? VARYING : stride(assign.value()));
  }

  private void classify(Variable variable, long stride) {
    Long earlier = strides.get(variable);
    long merged = earlier == null || earlier == stride ? stride : VARYING;
    strides.put(variable, merged);
    changed |= earlier == null ? merged != 0 : earlier != merged;
  }

  public boolean isVarying(Expression expression) {
    return stride(expression) == VARYING;
  }

  public long stride(Expression expression) {
    if (scalar) {
      return 0;
    }
    return switch (expression) {
      case Expression.Copy e -> stride(e.source());
      case Expression.Input e ->
          e.source() == Source.LANE
                  || ((e.source() == Source.INDEX || e.source() == Source.LOCAL_ID)
                      && e.index() == lastIndex)
              ? 1
              : 0;
      case Expression.Load e ->
          isUniform(e.offset()) && e.buffer().space() != Buffer.Space.PRIVATE ? 0 : VARYING;
      case Expression.Apply e -> e.operands().stream().allMatch(this::isUniform) ? 0 : linear(e);
      // A subgroup's collective is left only where one vector holds the subgroup.
      case Expression.Combine e ->
          e.scope() == ExecutionScope.SUBGROUP && !e.isScan() ? 0 : VARYING;
      case Expression.Ballot _ -> 0;
      case Expression.Shuffle e -> isUniform(e.lane()) ? 0 : VARYING;
      case Expression.Atomic _, Expression.Recall _ -> VARYING;
    };
  }

  /** Only {@code i64} arithmetic stays linear: a narrower type would wrap between two lanes. */
  private long linear(Expression.Apply apply) {
    Operand a = apply.operands().getFirst();
    Operand b = apply.operands().getLast();
    if (apply.type() != ScalarType.I64 || isVarying(a) || isVarying(b)) {
      return VARYING;
    }
    return switch (apply.operation().op()) {
      case ADD -> stride(a) + stride(b);
      case SUB -> stride(a) - stride(b);
      case NEG -> -stride(a);
      case MUL ->
          a instanceof Constant factor
              ? factor.bits() * stride(b)
              : b instanceof Constant factor ? factor.bits() * stride(a) : VARYING;
      default -> VARYING;
    };
  }

  private static BitSet union(BitSet a, BitSet b) {
    BitSet both = (BitSet) a.clone();
    both.or(b);
    return both;
  }
}
