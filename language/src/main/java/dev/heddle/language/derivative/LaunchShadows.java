package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.derivative.ReadPatterns.Pattern;
import dev.heddle.language.derivative.Stage.Role;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Op;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how the weight of each load reaches the shadow of its array. Many work-items may have
 * read one element. Where the indices show which, their weights are added in a fixed order.
 */
final class LaunchShadows implements ExternalShadows {
  /** With more constant indices than this, an array is no short list of parameters. */
  private static final int MOST_PARTIALS = 16;

  private final EmitContext context;
  private final IrBuilder ir;
  private final Replay replay;
  private final Stages stages;
  private final Kernel kernel;
  private final LaunchFacts facts;
  private final ReadPatterns patterns;
  private final Map<Buffer, Buffer> shadows = new HashMap<>();
  private final Map<Buffer, List<Buffer>> planes = new HashMap<>();
  private final Map<Buffer, Stencil> stencils = new LinkedHashMap<>();
  private final IdentityHashMap<Statement, BiConsumer<Operand, Operand>> routes =
      new IdentityHashMap<>();
  private boolean needsOneItem;

  LaunchShadows(
      EmitContext context,
      Replay replay,
      Dependence dependence,
      Stages stages,
      Launchable source,
      LaunchFacts facts) {
    this.context = context;
    this.replay = replay;
    this.stages = stages;
    this.facts = facts;
    ir = context.ir();
    kernel = source.kernel();
    patterns = new ReadPatterns(replay, kernel, facts.singleDimensions());
    Map<Buffer, List<Statement>> loads = new LinkedHashMap<>();
    for (Statement statement : replay.nesting().all()) {
      if (statement instanceof Statement.Assign(var _, Expression.Load load, var _)
          && replay.isExternal(load.buffer())
          && dependence.isActive(load.buffer())) {
        loads.computeIfAbsent(load.buffer(), _ -> new ArrayList<>()).add(statement);
      }
    }
    loads.forEach((buffer, all) -> route(buffer, all, source));
  }

  /** The arrays whose weights a launch of their own gathers. */
  Collection<Stencil> stencils() {
    return stencils.values();
  }

  /** Whether only one work-item at a time can add these weights. */
  boolean needsOneItem() {
    return needsOneItem;
  }

  private void route(Buffer buffer, List<Statement> all, Launchable source) {
    boolean isShared = buffer.space() == Buffer.Space.SHARED;
    boolean isWritten = !replay.storesTo(buffer).isEmpty();
    boolean overlaps =
        !isShared
            && kernel.arrays().stream()
                .anyMatch(other ->
                    !other.equals(buffer)
                        && replay.memoryOf(other).equals(replay.memoryOf(buffer)));
    if (facts.singleDimensions().cardinality() == kernel.rank()
        || (stages.layoutOf(buffer).isExclusive() && !overlaps)) {
      all.forEach(load -> routes.put(load, adding(shadow(buffer))));
      return;
    }
    List<Statement> loads = isWritten || isShared ? all : withoutConstants(buffer, all);
    boolean isPlain =
        isShared || (!facts.repeating().get(stages.numberOf(buffer)) && !(overlaps && isWritten));
    List<Pattern> exact =
        isPlain
            ? along(
                loads,
                offset ->
                    isShared
                        ? patterns.ofShared(offset)
                        : patterns.ofArgument(offset, stages.layoutOf(buffer), false))
            : List.of();
    if (exact.stream().distinct().count() == 1 && !overlaps) {
      loads.forEach(load -> routes.put(load, adding(shadow(buffer))));
    } else if (!(isPlain && !isShared && !isWritten && gathers(buffer, loads, exact, source))) {
      scatter(buffer, loads, exact, isWritten || isShared);
    }
  }

  /**
   * Each work-item has a partial sum for an element that all of them read. Gives the other loads.
   */
  private List<Statement> withoutConstants(Buffer buffer, List<Statement> loads) {
    Map<Operand, List<Statement>> byOffset =
        loads.stream()
            .filter(load -> offsetOf(load) instanceof Constant)
            .collect(
                Collectors.groupingBy(
                    LaunchShadows::offsetOf, LinkedHashMap::new, Collectors.toList()));
    if (byOffset.size() > MOST_PARTIALS) {
      return loads;
    }
    byOffset.forEach((offset, same) -> {
      Buffer partials =
          stages.scratch(
              buffer.type(),
              Access.RW,
              Role.PARTIALS,
              stages.numberOf(buffer),
              ((Constant) offset).bits());
      same.forEach(
          load -> routes.put(load, (_, weight) -> adding(partials).accept(stages.item(), weight)));
    });
    return loads.stream().filter(load -> !routes.containsKey(load)).toList();
  }

  /** A pattern for each load; none unless all have one line. */
  private static List<Pattern> along(
      List<Statement> loads, Function<Operand, @Nullable Pattern> find) {
    List<Pattern> found = new ArrayList<>();
    for (Statement load : loads) {
      Pattern pattern = find.apply(offsetOf(load));
      if (pattern == null
          || (!found.isEmpty() && !pattern.line().equals(found.getFirst().line()))) {
        return List.of();
      }
      found.add(pattern);
    }
    return found;
  }

  private boolean gathers(
      Buffer buffer, List<Statement> loads, List<Pattern> exact, Launchable source) {
    List<Pattern> found =
        exact.isEmpty()
            ? along(loads, offset -> patterns.ofArgument(offset, stages.layoutOf(buffer), true))
            : exact;
    if (found.isEmpty() || !found.getFirst().isAligned() || !Stencil.suits(replay, kernel, found)) {
      return false;
    }
    Stencil stencil = new Stencil(context, source, stages, buffer, loads, found, !exact.isEmpty());
    stencils.put(buffer, stencil);
    Buffer strays = stages.alike(buffer, Role.SHADOW, Access.INC);
    loads.forEach(load ->
        routes.put(
            load,
            (offset, weight) ->
                stencil.unlessGathered(load, offset, () -> ir.store(strays, offset, weight))));
    return true;
  }

  private void scatter(
      Buffer buffer, List<Statement> loads, List<Pattern> exact, boolean isChanged) {
    Map<Pattern, Buffer> byPattern = new LinkedHashMap<>();
    for (int i = 0; i < exact.size(); i++) {
      routes.put(
          loads.get(i),
          adding(byPattern.computeIfAbsent(exact.get(i), _ -> another(buffer, Role.PLANE))));
    }
    planes.put(buffer, List.copyOf(byPattern.values()));
    if (exact.isEmpty() && !isChanged) {
      Buffer sums = stages.alike(buffer, Role.SHADOW, Access.INC);
      loads.forEach(load -> routes.put(load, (offset, weight) -> ir.store(sums, offset, weight)));
    } else if (exact.isEmpty()) {
      if (buffer.type().isHalf() && !kernel.group().isEmpty()) {
        throw Dependence.unordered(
            loads.getFirst(), "a load of halves that the kernel also stores");
      }
      needsOneItem |= buffer.type().isHalf();
      loads.forEach(load ->
          routes.put(
              load,
              (offset, weight) ->
                  ir.temporary(
                      new Expression.Atomic(
                          AtomicOp.ADD, shadow(buffer), List.of(offset, weight)))));
    }
  }

  private static Operand offsetOf(Statement load) {
    return load.operands().getFirst();
  }

  private BiConsumer<Operand, Operand> adding(Buffer target) {
    return (offset, weight) ->
        ir.store(target, offset, context.add(ir.load(target, offset), weight));
  }

  Buffer shadow(Buffer buffer) {
    return shadows.computeIfAbsent(buffer, _ -> another(buffer, Role.SHADOW));
  }

  private Buffer another(Buffer buffer, Role role) {
    return buffer.space() == Buffer.Space.SHARED
        ? context.allocateLike(buffer, Access.RW)
        : stages.alike(buffer, role, Access.RW);
  }

  @Override
  public Operand take(Buffer buffer, Operand offset, boolean replaces) {
    List<Buffer> parts =
        Stream.concat(Stream.of(shadow(buffer)), planes.getOrDefault(buffer, List.of()).stream())
            .toList();
    Operand weight =
        parts.stream()
            .<Operand>map(part -> ir.load(part, offset))
            .reduce(context::add)
            .orElseThrow();
    if (replaces) {
      parts.forEach(part -> ir.store(part, offset, new Constant(buffer.type(), 0)));
    }
    return weight;
  }

  @Override
  public void add(Statement load, Buffer buffer, Operand offset, Operand weight) {
    Objects.requireNonNull(routes.get(load)).accept(offset, weight);
  }

  /** Taking a scan from the total would cancel digits, and spread a NaN. */
  @Override
  public Operand laterSum(Operand weight) {
    Buffer posted =
        context.allocate(
            "weights", weight.type(), Buffer.Space.SHARED, kernel.groupItems(), Access.RW);
    Operand own = ir.placeInGroup(kernel.group());
    ir.store(posted, own, weight);
    ir.emit(new Statement.Barrier(ir.site()));
    Variable total = ir.slot(EmitContext.noTerms(weight.type()));
    ir.repeat(
        ir.apply(Op.SUB, Constant.i64(posted.size()), own),
        k -> ir.assign(total, context.add(total, ir.load(posted, ir.apply(Op.ADD, own, k)))));
    ir.emit(new Statement.Barrier(ir.site()));
    return ir.snapshot(total);
  }

  @Override
  public List<Integer> group() {
    return kernel.group();
  }
}
