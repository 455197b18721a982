package dev.heddle.language.pass;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a kernel in which a barrier or collective stands under a condition that may differ
 * between the work-items of its scope. It follows the IR forward, before any pass has removed or
 * folded anything.
 */
public final class GroupUniformity {
  /** The open blocks that some work-items may have left, with the condition that let them. */
  private final Map<Label, Site> left = new LinkedHashMap<>();

  private final Map<Label, BitSet> atExits = new HashMap<>();
  private final IdentityHashMap<Statement.Loop, FixedPoint> fixedPoints = new IdentityHashMap<>();

  /** The variables that may differ within the scope. */
  private BitSet differing = new BitSet();

  private @Nullable Site lastBarrier;
  private int barriers;

  /** The buffers in which an element is the same whenever the work-items read it. */
  private final Predicate<Buffer> steady;

  private final ExecutionScope scope;
  private final @Nullable PlaceFunctions places;

  /** What held at the top of a loop. */
  private record FixedPoint(BitSet differing, Map<Label, Site> left) {}

  private GroupUniformity(Kernel kernel, ExecutionScope scope, Predicate<Buffer> steady) {
    this.scope = scope;
    this.steady = steady;
    places = scope == ExecutionScope.SUBGROUP ? new PlaceFunctions(kernel) : null;
  }

  /** Whether groups and subgroups stay together even if all buffers but the steady ones change. */
  public static boolean holdsDespiteRaces(Kernel kernel, Predicate<Buffer> steady) {
    try {
      check(kernel, steady);
      return true;
    } catch (HeddleError _) {
      return false;
    }
  }

  public static void check(Kernel kernel) {
    check(kernel, buffer -> buffer.space() != Buffer.Space.PRIVATE);
  }

  private static void check(Kernel kernel, Predicate<Buffer> steady) {
    for (ExecutionScope scope : ExecutionScope.values()) {
      if (kernel.awaits(scope)) {
        Kernel lowered = LowerLoops.run(ExpandReductions.run(kernel));
        new GroupUniformity(lowered, scope, steady).body(lowered.body(), null);
      }
    }
  }

  /** {@code under} is a differing condition around the body. */
  private void body(List<Statement> body, @Nullable Site under) {
    for (Statement statement : body) {
      Site cause = under != null || left.isEmpty() ? under : left.values().iterator().next();
      if (statement.awaited() == scope) {
        barrier(statement.site(), cause);
      }
      switch (statement) {
        case Statement.Assign s -> assign(s, cause != null);
        case Statement.If s -> {
          Site inner = under == null && differs(s.condition()) ? s.site() : under;
          BitSet before = (BitSet) differing.clone();
          body(s.then(), inner);
          BitSet afterThen = differing;
          differing = before;
          body(s.otherwise(), inner);
          differing.or(afterThen);
        }
        case Statement.Block s -> block(s, under);
        case Statement.Exit s -> {
          if (cause != null
              && s.label().kind() != Label.Kind.FINISH
              && !left.containsKey(s.label())) {
            left.put(s.label(), cause);
          }
          atExits.computeIfAbsent(s.label(), _ -> new BitSet()).or(differing);
        }
        case Statement.Loop s -> loop(s, under);
        default -> {}
      }
      if (statement.endsPath()) {
        differing = new BitSet();
        return;
      }
    }
  }

  private void assign(Statement.Assign assign, boolean isDivergent) {
    boolean isSame = !differs(assign.value());
    if (places != null && isDivergent) {
      places.forget(assign.target());
    } else if (places != null) {
      isSame |= places.follow(assign, this::differs);
    }
    differing.set(assign.target().id(), isDivergent || !isSame);
  }

  private void block(Statement.Block block, @Nullable Site under) {
    int before = barriers;
    body(block.body(), under);
    differing.or(Objects.requireNonNullElse(atExits.remove(block.label()), new BitSet()));
    Site cause = left.remove(block.label());
    if (block.label().kind() != Label.Kind.RETURN && barriers > before) {
      barrier(Objects.requireNonNull(lastBarrier), cause);
    }
  }

  /**
   * Goes on from the fixed point of the last visit, or each level of a nest would double the work.
   */
  private void loop(Statement.Loop loop, @Nullable Site under) {
    FixedPoint earlier = fixedPoints.get(loop);
    if (earlier != null) {
      differing.or(earlier.differing);
      earlier.left.forEach(left::putIfAbsent);
    }
    while (true) {
      BitSet top = (BitSet) differing.clone();
      int exits = left.size();
      body(loop.body(), under);
      differing.or(top);
      if (differing.equals(top) && left.size() == exits) {
        fixedPoints.put(loop, new FixedPoint(top, new LinkedHashMap<>(left)));
        return;
      }
    }
  }

  private boolean differs(Operand operand) {
    return operand instanceof Variable variable && differing.get(variable.id());
  }

  private boolean differs(Expression expression) {
    return switch (expression) {
      case Expression.Input e ->
          e.source() == Expression.Input.Source.INDEX
              || e.source() == Expression.Input.Source.LOCAL_ID;
      case Expression.Atomic _, Expression.Recall _ -> true;
      case Expression.Collective e when scope == ExecutionScope.GROUP && e.scope() != scope -> true;
      case Expression.Combine e -> e.isScan();
      case Expression.Ballot _ -> false;
      case Expression.Shuffle e -> differs(e.value()) && differs(e.lane());
      case Expression.Load e ->
          !steady.test(e.buffer()) || e.operands().stream().anyMatch(this::differs);
      case Expression.Copy _, Expression.Apply _ ->
          expression.operands().stream().anyMatch(this::differs);
    };
  }

  private void barrier(Site site, @Nullable Site cause) {
    lastBarrier = site;
    barriers++;
    if (cause == null) {
      return;
    }
    String call = "`" + site.span().text().split("\\(", -1)[0].strip() + "`";
    if (cause.span().equals(site.span())) {
      throw site.locate(
          HeddleError.rule(
                  "the value given to " + call + " may have different types in one " + scope)
              .withHint("give it one type, as in `f32(...)`"));
    }
    String condition = cause.span().text().lines().findFirst().orElse("");
    throw site.locate(
        HeddleError.rule(
                call
                    + " waits for the whole "
                    + scope
                    + ", but depends on `"
                    + condition
                    + "` (line "
                    + cause.span().line()
                    + "), which may differ between its work-items")
            .withHint(
                scope == ExecutionScope.GROUP
                    ? "move the barrier out from under that condition, or compute the condition from values that the group shares"
                    : "move the call out from under that condition, or compute the condition from values that the subgroup shares, such as `local_id() // 32` and `subgroup_any(...)`"));
  }
}
