package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.derivative.Launchable.Layout;
import dev.heddle.language.derivative.ReadPatterns.Pattern;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression.Input;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The loads of an array at the work-item's own indices plus constants. Their reverse is a gather: a
 * work-item for each element repeats the reverse of the neighbours that have read it, and adds what
 * each gives to that element. Where an index is clamped or wrapped, that finds all weights but
 * those from the edges, which the reverse kernel itself adds.
 */
final class Stencil {
  /** In statements, for all neighbours together. */
  private static final int MOST_REPEATED = 6000;

  private final EmitContext context;
  private final IrBuilder ir;
  private final Launchable source;
  private final Stages stages;
  private final Buffer array;
  private final Layout layout;
  private final IdentityHashMap<Statement, List<Long>> shifts = new IdentityHashMap<>();
  private final List<List<Long>> distinctShifts;
  private final boolean isExact;

  Stencil(
      EmitContext context,
      Launchable source,
      Stages stages,
      Buffer array,
      List<Statement> loads,
      List<Pattern> patterns,
      boolean isExact) {
    this.context = context;
    this.source = source;
    this.stages = stages;
    this.array = array;
    this.isExact = isExact;
    ir = context.ir();
    layout = stages.layoutOf(array);
    IntStream.range(0, loads.size())
        .forEach(i -> shifts.put(loads.get(i), patterns.get(i).shift()));
    distinctShifts = patterns.stream().map(Pattern::shift).distinct().toList();
  }

  /** Whether a work-item's reverse is short, and can be repeated without changing any memory. */
  static boolean suits(Replay replay, Kernel kernel, List<Pattern> patterns) {
    List<Statement> all = replay.nesting().all();
    return kernel.group().isEmpty()
        && all.stream().noneMatch(Statement::isLoop)
        && all.size() * patterns.stream().distinct().count() <= MOST_REPEATED
        && kernel.arrays().stream()
            .noneMatch(array ->
                replay.isRewritten(array)
                    || replay.storesTo(array).stream()
                        .anyMatch(first ->
                            replay.storesTo(array).stream()
                                .anyMatch(second -> replay.nesting().mayFollow(first, second))));
  }

  /**
   * In the reverse kernel: emits {@code add} for the case that the gather does not find this
   * weight.
   */
  void unlessGathered(Statement load, Operand offset, Runnable add) {
    if (!isExact) {
      List<Long> shift = Objects.requireNonNull(shifts.get(load));
      List<Operand> guess =
          IntStream.range(0, layout.rank())
              .mapToObj(d ->
                  ir.apply(Op.ADD, ir.input(Input.Source.INDEX, d), Constant.i64(shift.get(d))))
              .toList();
      Operand isFound = ir.apply(Op.EQ, offset, offsetOf(guess));
      for (int d = 0; d < guess.size(); d++) {
        isFound =
            ir.apply(
                Op.AND,
                isFound,
                isInside(guess.get(d), Constant.i64(0), ir.temporary(layout.length(d))));
      }
      ir.when(ir.apply(Op.INVERT, isFound), add);
    }
  }

  /** It must run before the reverse kernel, which clears the weights that it reads. */
  Stage gather(
      Function<ExternalShadows, ReverseMode> modes,
      UnaryOperator<Buffer> shadows,
      Function<Buffer, Object> memory) {
    Buffer target = stages.alike(array, Stage.Role.SHADOW, Access.RW);
    List<Statement> body =
        ir.capture(() -> {
          List<Operand> position =
              IntStream.range(0, layout.rank())
                  .<Operand>mapToObj(d -> ir.input(Input.Source.INDEX, d))
                  .toList();
          Operand offset = offsetOf(position);
          Variable total = ir.slot(ir.load(target, offset));
          distinctShifts.forEach(shift ->
              neighbour(
                  position, shift, modes.apply(new Neighbour(shadows, shift, offset, total))));
          ir.store(target, offset, ir.snapshot(total));
        });
    return stages.of(
        Slicer.run(body, target::equals, memory),
        stages.numberOf(array),
        0,
        source.isReproducible());
  }

  private void neighbour(List<Operand> position, List<Long> shift, ReverseMode mode) {
    List<Operand> indices = new ArrayList<>();
    Operand exists = Constant.TRUE;
    for (int d = 0; d < position.size(); d++) {
      indices.add(ir.apply(Op.SUB, position.get(d), Constant.i64(shift.get(d))));
      Operand start = ir.temporary(source.start(d));
      exists =
          ir.apply(
              Op.AND,
              exists,
              isInside(
                  indices.getLast(),
                  start,
                  ir.apply(Op.ADD, start, ir.temporary(source.extent(d)))));
    }
    mode.sweep()
        .replaceInputs(input ->
            switch (input.source()) {
              case INDEX -> indices.get(input.index());
              case RANGE_SIZE -> ir.temporary(source.extent(input.index()));
              case ARGUMENT, LOCAL_ID, LANE, ADDRESS, GROUP_ID, SUBGROUP_ID -> null;
            });
    ir.when(
        exists,
        () -> {
          mode.forward();
          mode.reverse();
        });
  }

  private Operand isInside(Operand index, Operand low, Operand high) {
    return ir.apply(Op.AND, ir.apply(Op.GE, index, low), ir.apply(Op.LT, index, high));
  }

  private Operand offsetOf(List<Operand> position) {
    return ir.flatten(
        Constant.i64(0),
        IntStream.range(0, position.size())
            .mapToObj(axis ->
                new Subscript(
                    position.get(axis),
                    axis == position.size() - 1 && layout.hasUnitStride()
                        ? Constant.i64(1)
                        : ir.temporary(layout.stride(axis))))
            .toList());
  }

  /** Takes only what a neighbour gives to the element at {@code own}. */
  private final class Neighbour implements ExternalShadows {
    private final UnaryOperator<Buffer> shadows;
    private final List<Long> shift;
    private final Operand own;
    private final Variable total;

    Neighbour(UnaryOperator<Buffer> shadows, List<Long> shift, Operand own, Variable total) {
      this.shadows = shadows;
      this.shift = shift;
      this.own = own;
      this.total = total;
    }

    @Override
    public Operand take(Buffer buffer, Operand offset, boolean replaces) {
      return ir.load(shadows.apply(buffer), offset);
    }

    @Override
    public void add(Statement load, Buffer buffer, Operand offset, Operand weight) {
      if (shift.equals(shifts.get(load))) {
        ir.assign(
            total,
            context.add(
                total,
                isExact
                    ? weight
                    : ir.select(
                        ir.apply(Op.EQ, offset, own), weight, new Constant(weight.type(), 0))));
      }
    }

    @Override
    public Operand laterSum(Operand weight) {
      throw new IllegalStateException("a stencil has no groups");
    }
  }
}
