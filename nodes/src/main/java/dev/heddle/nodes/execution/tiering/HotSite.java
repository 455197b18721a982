package dev.heddle.nodes.execution.tiering;

import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.specialization.Refusal;
import dev.heddle.nodes.specialization.Region;
import dev.heddle.nodes.specialization.Representation;
import dev.heddle.nodes.specialization.UnitResidual;
import dev.heddle.nodes.specialization.ValueCodec;
import dev.heddle.nodes.tree.base.HeatNode;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.tree.statement.ForNode;
import dev.heddle.nodes.tree.statement.WhileNode;
import dev.heddle.nodes.value.Sequences;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function or loop that has asked for native code, with what has been compiled for it. */
final class HotSite {
  /** One that needs more compilations than this stays in the interpreter. */
  static final int MOST_COMPILATIONS = 8;

  /** A loop of the library serves every type. */
  private static final int MOST_IN_THE_LIBRARY = 64;

  private final HeatNode heat;
  private final StatementNode node;
  private final boolean isLoop;
  private final boolean isNested;
  private final Map<Object, Representation> seen = new HashMap<>();
  private final List<CompiledUnit> units = new ArrayList<>();
  private final List<CompiledUnit> retired = new ArrayList<>();
  private final List<String> recompiledBecause = new ArrayList<>();
  private @Nullable String refusedBecause;
  private @Nullable String nextReason;
  private int compilations;
  private int misses;

  // Heat counts from these.
  private long epoch;
  private long totalBefore;

  /** Until a loop has run once, this stands for the work of a run. */
  private long longestRun;

  private long lastAsked;
  private long runAsked;

  HotSite(HeatNode heat) {
    this.heat = heat;
    Node owner =
        heat.getParent() instanceof BodyNode body
            ? body.block()
            : NodeUtil.findParent(heat, StatementNode.class);
    node = (StatementNode) Objects.requireNonNull(owner);
    isLoop = !(heat.getParent() instanceof BodyNode);
    isNested =
        NodeUtil.findParent(node, ForNode.class) != null
            || NodeUtil.findParent(node, WhileNode.class) != null;
  }

  HeatNode heat() {
    return heat;
  }

  StatementNode node() {
    return node;
  }

  boolean isLoop() {
    return isLoop;
  }

  Region region(@Nullable Object[] locals, Predicate<NdArray> reaches) {
    return new Region(node, Arrays.asList(locals), seen, reaches);
  }

  /** Those that are in use. */
  List<CompiledUnit> units() {
    for (int i = units.size() - 1; i >= 0; i--) {
      if (units.get(i).staleBecause() != null) {
        nextReason = units.get(i).staleBecause();
        retired.add(units.remove(i));
      }
    }
    return units;
  }

  List<CompiledUnit> allUnits() {
    return Stream.concat(retired.stream(), units.stream()).toList();
  }

  /** The work that the interpreter spends on a run. */
  long workPerRun(long now) {
    longestRun = Math.max(longestRun, now - heat.start());
    return Math.max(longestRun, heat.total() / heat.runs());
  }

  /**
   * Whether it has had {@code threshold} of work since the code that was installed at {@code
   * since}. A loop counts for less the more is around it, so that the outermost hot one is
   * compiled.
   */
  boolean isHot(long now, long since, long threshold, @Nullable Object[] locals) {
    if (epoch != since) {
      epoch = since;
      totalBefore = heat.total();
    }
    long run =
        isLoop
            ? Math.max(0, since - heat.start())
                + (isNested ? 8 * threshold : threshold / headStart(locals))
            : Long.MAX_VALUE;
    long all = totalBefore + (isNested ? 16 : isLoop ? 4 : 2) * threshold;
    if (units.isEmpty()) {
      heat.askAt(run, all, 0);
    } else {
      heat.askAt(0, 0, now + (256L << Math.min(8, misses++)));
    }
    return (now - heat.start() >= run && !endsSoon(now, threshold, locals)) || heat.total() >= all;
  }

  /** Whether a {@code for} loop has so little left to do that its code would come too late. */
  private boolean endsSoon(long now, long threshold, @Nullable Object[] locals) {
    return node instanceof ForNode loop
        && locals[loop.slot() + 1] instanceof Long done
        && done > 0
        && (double) (Sequences.count(Objects.requireNonNull(locals[loop.slot()])) - done)
                / (double) done
                * (double) (now - Math.max(epoch, heat.start()))
            < (double) threshold;
  }

  /** How many times sooner a loop is hot because nearly all of its iterations are still to come. */
  private long headStart(@Nullable Object[] locals) {
    return node instanceof ForNode loop && locals[loop.slot() + 1] instanceof Long done
        ? Math.clamp(
            Sequences.count(Objects.requireNonNull(locals[loop.slot()])) / 16 / Math.max(1, done),
            1,
            6)
        : 1;
  }

  /**
   * Whether the interpreter is about to do so much more without a chance to switch, or to repeat
   * that much.
   */
  boolean isAboutToRepeat(long now, long work) {
    boolean isLong = runAsked == heat.runs() ? now - lastAsked >= work : workPerRun(now) >= work;
    lastAsked = now;
    runAsked = heat.runs();
    return isLong;
  }

  void entered() {
    misses = 0;
    heat.askAt(0, 0, 0);
  }

  /**
   * Notes why the next compilation is needed, given the value that the latest code is not made for.
   */
  void missed(Object misfit, @Nullable Object[] locals, Predicate<NdArray> reaches) {
    if (misfit instanceof UnitResidual.Input(int slot, Representation layout, var _)) {
      String name = ((HeddleRootNode) node.getRootNode()).locals().get(slot);
      nextReason =
          changed(
              name.isEmpty() ? "what it runs over" : "`" + name + "`",
              layout,
              ValueCodec.of(locals[slot], reaches));
    } else if (misfit instanceof UnitResidual.Home home) {
      nextReason =
          changed(
              "`" + home.global().name() + "`",
              home.layout(),
              ValueCodec.of(home.global().get(), reaches));
    }
  }

  private static String changed(String subject, Representation from, Representation to) {
    return subject + " was " + from.describe() + ", and then " + to.describe();
  }

  /** Throws if it has had too many. */
  void startCompilation() {
    boolean isLibrary = node.span().source().isInternal();
    if (compilations++ == (isLibrary ? MOST_IN_THE_LIBRARY : MOST_COMPILATIONS)) {
      throw new Refusal(
          "it was compiled " + MOST_COMPILATIONS + " times, and its values still change in kind");
    }
    if (nextReason != null) {
      recompiledBecause.add(nextReason);
    }
  }

  void install(UnitResidual residual, CompiledUnit.MachineCode code) {
    units.addFirst(new CompiledUnit(residual, code, seen));
    refusedBecause = null;
    entered();
  }

  void refuse(String reason) {
    refusedBecause = reason;
    if (units.isEmpty()) {
      heat.askAt(0, 0, Long.MAX_VALUE);
    }
  }

  @Nullable String refusedBecause() {
    return refusedBecause;
  }

  List<String> recompiledBecause() {
    return recompiledBecause;
  }
}
