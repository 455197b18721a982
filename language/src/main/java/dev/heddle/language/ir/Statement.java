package dev.heddle.language.ir;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.SumOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One step of a work-item. There are no jumps but exits from the blocks around a statement. */
public sealed interface Statement {
  Site site();

  /** What the statement itself reads, leaving out the statements inside it. */
  default List<Operand> operands() {
    return switch (this) {
      case Assign s -> s.value.operands();
      case Store s -> Subscript.after(List.of(s.offset, s.value), s.subscripts);
      case Check s -> join(List.of(s.condition), s.values);
      case CheckIndex s -> join(List.of(s.index, s.length), s.values);
      case Print s -> s.values;
      case Show s -> s.values;
      case If s -> List.of(s.condition);
      case For s -> List.of(s.start, s.end);
      case Reduce s -> s.shape;
      case Each s -> s.shape;
      case Call s -> s.arguments;
      case Count s -> List.of(s.when);
      case Barrier _, Mark _, Loop _, Block _, Exit _ -> List.of();
    };
  }

  /** The variables that the statement itself assigns. */
  default List<Variable> defined() {
    return switch (this) {
      case Assign s -> List.of(s.target);
      case For s -> List.of(s.counter);
      case Reduce s -> Stream.concat(Stream.of(s.target), s.indices.stream()).toList();
      case Each s -> s.indices;
      case Call s -> s.results;
      default -> List.of();
    };
  }

  /** A new statement in which what {@link #operands} lists is replaced. */
  default Statement map(UnaryOperator<Operand> reads) {
    return map(reads, variable -> variable, site());
  }

  /** The same, but it also replaces what {@link #defined} lists, and the site. */
  default Statement map(UnaryOperator<Operand> reads, UnaryOperator<Variable> writes, Site site) {
    UnaryOperator<List<Operand>> all = operands -> operands.stream().map(reads).toList();
    return switch (this) {
      case Assign s -> new Assign(writes.apply(s.target), s.value.map(reads), site);
      case Store s ->
          new Store(
              s.buffer,
              reads.apply(s.offset),
              Subscript.map(s.subscripts, reads),
              reads.apply(s.value),
              site);
      case Check s ->
          new Check(reads.apply(s.condition), s.fault, all.apply(s.values), s.row, site);
      case CheckIndex s ->
          new CheckIndex(
              reads.apply(s.index),
              reads.apply(s.length),
              s.fault,
              all.apply(s.values),
              s.row,
              site);
      case Print s -> new Print(s.format, all.apply(s.values), site);
      case Show s -> new Show(s.place, s.content, all.apply(s.values), site);
      case Barrier s -> new Barrier(s.scope, site);
      case Mark _ -> new Mark(site);
      case Count s -> new Count(s.counter, reads.apply(s.when), site);
      case If s -> new If(reads.apply(s.condition), s.then, s.otherwise, site);
      case For s ->
          new For(
              writes.apply(s.counter),
              reads.apply(s.start),
              reads.apply(s.end),
              s.finish,
              s.body,
              site);
      case Loop s -> new Loop(s.body, s.counted, s.mostIterations, site);
      case Reduce s ->
          new Reduce(
              writes.apply(s.target),
              s.reduction,
              s.extent,
              s.indices.stream().map(writes).toList(),
              all.apply(s.shape),
              s.body,
              writes.apply(s.element),
              site);
      case Each s ->
          new Each(
              s.isVector,
              s.indices.stream().map(writes).toList(),
              all.apply(s.shape),
              s.body,
              site);
      case Call s ->
          new Call(s.callee, all.apply(s.arguments), s.results.stream().map(writes).toList(), site);
      case Block s -> new Block(s.label, s.body, site);
      case Exit s -> new Exit(s.label, site);
    };
  }

  /** Replaces each list of statements directly inside this one. */
  default Statement mapBodies(UnaryOperator<List<Statement>> f) {
    return switch (this) {
      case If s -> new If(s.condition, f.apply(s.then), f.apply(s.otherwise), s.site);
      case For s -> new For(s.counter, s.start, s.end, f.apply(s.finish), f.apply(s.body), s.site);
      case Loop s -> new Loop(f.apply(s.body), s.counted, s.mostIterations, s.site);
      case Reduce s ->
          new Reduce(
              s.target,
              s.reduction,
              s.extent,
              s.indices,
              s.shape,
              f.apply(s.body),
              s.element,
              s.site);
      case Each s -> new Each(s.isVector, s.indices, s.shape, f.apply(s.body), s.site);
      case Block s -> new Block(s.label, f.apply(s.body), s.site);
      default -> this;
    };
  }

  /** The buffer that it reads or writes, if any. */
  default @Nullable Buffer touched() {
    return switch (this) {
      case Store s -> s.buffer;
      case Assign(var _, Expression.Load load, var _) -> load.buffer();
      case Assign(var _, Expression.Atomic atomic, var _) -> atomic.buffer();
      default -> null;
    };
  }

  /** The buffer that it touches, or those that it shows to a debugger. */
  default List<Buffer> buffers() {
    if (this instanceof Show(var _, PlaceContent.Array array, var _, var _)) {
      return array.buffers();
    }
    Buffer buffer = touched();
    return buffer == null ? List.of() : List.of(buffer);
  }

  /** Whether the next statement is never reached from this one, judging by its kind alone. */
  default boolean endsPath() {
    return this instanceof Exit
        || isLoop()
        || (this instanceof Call call && !call.callee.returns())
        || (this instanceof Check check && check.condition.equals(Constant.FALSE));
  }

  /** The scope of a barrier or a collective; null for any other statement. */
  default @Nullable ExecutionScope awaited() {
    return switch (this) {
      case Barrier s -> s.scope;
      case Assign(var _, Expression.Collective collective, var _) -> collective.scope();
      default -> null;
    };
  }

  default boolean isLoop() {
    return this instanceof For || this instanceof Loop;
  }

  /** The lists of statements directly inside this one. */
  default List<List<Statement>> bodies() {
    return switch (this) {
      case If s -> List.of(s.then, s.otherwise);
      case For s -> List.of(s.finish, s.body);
      case Loop s -> List.of(s.body);
      case Reduce s -> List.of(s.body);
      case Each s -> List.of(s.body);
      case Block s -> List.of(s.body);
      default -> List.of();
    };
  }

  /** Every statement of {@code body}, each before those inside it. */
  static List<Statement> all(List<Statement> body) {
    List<Statement> found = new ArrayList<>();
    collect(body, found);
    return found;
  }

  /** The target of every assignment in {@code body}, once for each. */
  static List<Variable> assigned(List<Statement> body) {
    List<Variable> targets = new ArrayList<>();
    for (Statement statement : all(body)) {
      targets.addAll(statement.defined());
    }
    return targets;
  }

  /** Those of the blocks in {@code body}. */
  static Set<Label> labels(List<Statement> body) {
    Set<Label> labels = new HashSet<>();
    for (Statement statement : all(body)) {
      if (statement instanceof Block block) {
        labels.add(block.label);
      }
    }
    return labels;
  }

  private static void collect(List<Statement> body, List<Statement> found) {
    for (Statement statement : body) {
      found.add(statement);
      for (List<Statement> inner : statement.bodies()) {
        collect(inner, found);
      }
    }
  }

  private static List<Operand> join(List<Operand> first, List<Operand> second) {
    List<Operand> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }

  record Assign(Variable target, Expression value, Site site) implements Statement {}

  /**
   * Replaces the element that a {@link Expression.Load} would read, or combines with it if the
   * buffer's access accumulates.
   */
  record Store(Buffer buffer, Operand offset, List<Subscript> subscripts, Operand value, Site site)
      implements Statement {}

  /** A check. If it does not hold, the launch fails, and reports its fault number and values. */
  sealed interface Fallible extends Statement {
    int fault();

    List<Operand> values();

    /** Where a work-item stands for a block of rows, the row that the check belongs to. */
    int row();
  }

  record Check(Operand condition, int fault, List<Operand> values, int row, Site site)
      implements Fallible {
    public Check(Operand condition, int fault, List<Operand> values, Site site) {
      this(condition, fault, values, 0, site);
    }
  }

  /** A check of {@code 0 <= index < length}, kept apart so that targets can do it per vector. */
  record CheckIndex(
      Operand index, Operand length, int fault, List<Operand> values, int row, Site site)
      implements Fallible {
    public CheckIndex(Operand index, Operand length, int fault, List<Operand> values, Site site) {
      this(index, length, fault, values, 0, site);
    }
  }

  /** Records values for the host to format. */
  record Print(int format, List<Operand> values, Site site) implements Statement {
    /** The format of an array element that the work-item's next line shows; not a line itself. */
    public static final int ELEMENT = 0;
  }

  record Barrier(ExecutionScope scope, Site site) implements Statement {
    public Barrier(Site site) {
      this(ExecutionScope.GROUP, site);
    }
  }

  /** Where a debugger stops: the start of one of the program's statements, or a closing brace. */
  record Mark(Site site) implements Statement {}

  /** Puts a value where a debugger looks for it. */
  record Show(Place place, PlaceContent content, List<Operand> values, Site site)
      implements Statement {}

  /** Adds one to a coverage counter if {@code when} holds. A kernel numbers them from 0. */
  record Count(int counter, Operand when, Site site) implements Statement {}

  /** The site is that of the condition. */
  record If(Operand condition, List<Statement> then, List<Statement> otherwise, Site site)
      implements Statement {}

  /**
   * Runs {@code body} with {@code counter} at each number from {@code start}, which is not
   * negative, up to {@code end}. The body assigns neither the counter nor the end.
   *
   * @param finish runs once the counter has reached the end, and closes with an exit. So a {@code
   *     break} and the loop's own end can leave the same block
   */
  record For(
      Variable counter,
      Operand start,
      Operand end,
      List<Statement> finish,
      List<Statement> body,
      Site site)
      implements Statement {
    public long mostIterations() {
      return end instanceof Constant(var _, long limit) ? Math.max(1, limit) : Long.MAX_VALUE;
    }
  }

  /**
   * Repeats until an exit leaves it.
   *
   * @param counted whether it is a lowered {@link For}, and so ends by itself
   * @param mostIterations {@link Long#MAX_VALUE} if the kernel does not fix a limit
   */
  record Loop(List<Statement> body, boolean counted, long mostIterations, Site site)
      implements Statement {
    public Loop(List<Statement> body, Site site) {
      this(body, false, Long.MAX_VALUE, site);
    }
  }

  /**
   * Gives {@code target} the reduction of the elements at all positions of a shape, in the order of
   * {@link SumOrder}.
   *
   * @param body assigns {@code element}, given the position in {@code indices}. It changes nothing
   *     that is read outside it or for another position
   */
  record Reduce(
      Variable target,
      Reduction reduction,
      Extent extent,
      List<Variable> indices,
      List<Operand> shape,
      List<Statement> body,
      Variable element,
      Site site)
      implements Statement {
    /** What the elements are to that order. All but a line have one axis, and no mean divides. */
    public enum Extent {
      LINE,
      /** A line that is known to be too short for tiles. */
      UNTILED_LINE,
      /** One run, however long, as for a kernel that computes partial results. */
      RUN,
      /**
       * A line whose elements fill vectors, which only a CPU's emitter takes. If the order matters,
       * it has more than {@link SumOrder#SHORT}. Its body has no check and no reduction.
       */
      VECTOR_LINE
    }
  }

  /**
   * Runs {@code body} for each position of a shape, in no set order. No position reads what another
   * writes, and none can fail. A kernel has one only in a CPU's schedule, with vectors on one axis.
   *
   * @param isVector whether positions are to share vectors. The shape then has one axis, or a
   *     second of constant length; and a body with loops may run twice for one position
   */
  record Each(
      boolean isVector,
      List<Variable> indices,
      List<Operand> shape,
      List<Statement> body,
      Site site)
      implements Statement {}

  /** Only a {@link Routine} has one, unless it is {@link Callee.Custom}. */
  record Call(Callee callee, List<Operand> arguments, List<Variable> results, Site site)
      implements Statement {}

  record Block(Label label, List<Statement> body, Site site) implements Statement {}

  /** Goes on after the block with this label. */
  record Exit(Label label, Site site) implements Statement {}
}
