package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The body of a {@link Statement.Each} or {@link Statement.Reduce}, whose accesses have a subscript
 * for each index that they depend on. It emits copies of the body, and loops over them: on vectors
 * where the strides are the expected ones, and else one position at a time.
 */
final class LoopNest {
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);
  private static final Constant STREAMS = Constant.i64(4);

  /** A last axis of at most this constant length shares its vectors with the axis before it. */
  private static final int LONGEST_SHORT_AXIS = 8;

  private final IrBuilder ir;
  private final Map<Operand, Expression> definitions;
  private final List<Variable> indices;
  private final List<Operand> shape;
  private final List<Statement> body;
  private final List<List<Subscript>> accesses = new ArrayList<>();

  /** What is emitted for one position. */
  interface Visitor {
    /**
     * {@code flat} is the position's number in row-major order; {@code assumed} has the strides
     * that are known there.
     */
    void visit(List<Operand> position, Operand flat, Map<Operand, Constant> assumed);
  }

  /** {@code definitions} are those of the temporaries around it. */
  LoopNest(
      IrBuilder ir,
      Map<Operand, Expression> definitions,
      List<Variable> indices,
      List<Operand> shape,
      List<Statement> body) {
    this.ir = ir;
    this.definitions = definitions;
    this.indices = indices;
    this.shape = shape;
    this.body = body;
    for (Statement statement : Statement.all(body)) {
      if (statement instanceof Statement.Store store) {
        accesses.add(store.subscripts());
      } else if (statement instanceof Statement.Assign(var _, Expression.Load load, var _)) {
        accesses.add(load.subscripts());
      }
    }
  }

  /**
   * A copy of the body for one position, and what stands in it for each operand of the original.
   */
  record Copy(List<Statement> statements, UnaryOperator<Operand> operands) {}

  Copy copy(List<Operand> position, Map<Operand, Constant> assumed) {
    Cloner cloner = new Cloner(ir, Statement.assigned(body));
    assumed.forEach(cloner::substitute);
    for (int axis = 0; axis < position.size(); axis++) {
      cloner.substitute(indices.get(axis), position.get(axis));
    }
    return new Copy(cloner.copyOf(body), cloner::copyOf);
  }

  /** For one position, in simple operations. */
  Operand cost() {
    return cost(body);
  }

  private Operand cost(List<Statement> statements) {
    long halves = 1;
    Operand lines = ZERO;
    for (Statement statement : statements) {
      if (statement instanceof Statement.Reduce reduce) {
        lines =
            ir.apply(Op.ADD, lines, ir.apply(Op.MUL, ir.size(reduce.shape()), cost(reduce.body())));
      } else if (statement
          instanceof Statement.Assign(var _, Expression.Apply(Operation operation, var _), var _)) {
        halves +=
            switch (operation.op()) {
              case DIV, SQRT -> 6;
              case FLOOR_DIV, MOD, POWER, RANDOM -> 24;
              default -> operation.op().isMathFunction() ? 24 : 1;
            };
      } else if (statement.touched() != null) {
        halves += 2;
      }
    }
    return ir.apply(Op.ADD, lines, Constant.i64(Math.ceilDiv(halves, 2)));
  }

  private Operand stride(List<Subscript> access, int axis) {
    return access.stream()
        .filter(each -> each.index().equals(indices.get(axis)))
        .map(Subscript::stride)
        .findFirst()
        .orElse(ZERO);
  }

  /**
   * A stride that is 0 only if its axis is broadcast is expected not to be. One that is chosen from
   * another constant is expected to be that. Null if nothing is known.
   */
  private @Nullable Constant expected(Operand stride) {
    return stride instanceof Constant constant
        ? constant
        : switch (definitions.get(stride)) {
          case Expression.Copy(Operand source) -> expected(source);
          case Expression.Apply(Operation operation, List<Operand> operands)
              when operation.op() == Op.WHERE && operands.get(1) instanceof Constant likely ->
              likely.equals(ZERO) ? expected(operands.get(2)) : likely;
          case null, default -> null;
        };
  }

  /**
   * Whether every access is expected to take neighbouring elements along an axis, or the same one.
   */
  boolean isDense(int axis) {
    return accesses.stream()
        .map(access -> expected(stride(access, axis)))
        .allMatch(stride -> ONE.equals(stride) || ZERO.equals(stride));
  }

  boolean hasShortAxis() {
    return shape.size() > 1
        && shape.getLast() instanceof Constant(var _, long length)
        && length >= 1
        && length <= LONGEST_SHORT_AXIS;
  }

  /** The strides that vectors along the last {@code axes} axes need to know. */
  Map<Operand, Constant> assumptions(int axes) {
    Map<Operand, Constant> assumed = new LinkedHashMap<>();
    for (List<Subscript> access : accesses) {
      long dense = 1;
      for (int axis = shape.size() - 1; axis >= shape.size() - axes; axis--) {
        Operand stride = stride(access, axis);
        Constant guess = Objects.requireNonNullElse(expected(stride), Constant.i64(dense));
        if (stride instanceof Variable) {
          assumed.putIfAbsent(stride, guess);
        }
        dense *=
            !guess.equals(ZERO) && shape.get(axis) instanceof Constant(var _, long length)
                ? length
                : 1;
      }
    }
    return assumed;
  }

  Operand holds(Map<Operand, Constant> assumed) {
    Operand all = Constant.TRUE;
    for (Map.Entry<Operand, Constant> each : assumed.entrySet()) {
      all = ir.apply(Op.AND, all, ir.apply(Op.EQ, each.getKey(), each.getValue()));
    }
    return all;
  }

  /** Visits the positions whose numbers are from {@code begin} up to {@code end}. */
  void visit(Operand begin, Operand end, boolean isVector, Visitor visitor) {
    visit(begin, end, isVector, assumptions(1), visitor);
  }

  /**
   * The same one at a time, for positions that each read a line of memory. Along one axis the parts
   * of the range take turns, since a core fetches several streams faster than it does one.
   */
  void visitInterleaved(Operand begin, Operand end, Visitor visitor) {
    if (shape.size() > 1) {
      visit(begin, end, false, visitor);
      return;
    }
    Operand part = ir.parts(ir.apply(Op.SUB, end, begin), STREAMS);
    ir.repeat(
        ir.apply(Op.MUL, part, STREAMS),
        step -> {
          Operand first =
              ir.apply(Op.ADD, begin, ir.apply(Op.MUL, ir.apply(Op.MOD, step, STREAMS), part));
          Operand position = ir.apply(Op.ADD, first, ir.apply(Op.FLOOR_DIV, step, STREAMS));
          ir.when(
              ir.apply(Op.LT, position, end),
              () -> visitor.visit(List.of(position), position, Map.of()));
        });
  }

  /** The same on vectors whatever the strides, so that each lane may load its own element. */
  void visitGathering(Operand begin, Operand end, Visitor visitor) {
    visit(begin, end, true, Map.of(), visitor);
  }

  private void visit(
      Operand begin,
      Operand end,
      boolean isVector,
      Map<Operand, Constant> assumed,
      Visitor visitor) {
    rows(
        merged(),
        begin,
        end,
        (outer, first, flat, count) -> {
          BiConsumer<Operand, Map<Operand, Constant>> at =
              (k, known) ->
                  visitor.visit(
                      with(outer, ir.apply(Op.ADD, first, k)), ir.apply(Op.ADD, flat, k), known);
          ir.branch(
              isVector ? holds(assumed) : Constant.FALSE,
              () -> ir.each(true, List.of(count), k -> at.accept(k.getFirst(), assumed)),
              () -> ir.repeat(count, k -> at.accept(k, Map.of())));
        });
  }

  /** The same for a nest that {@link #hasShortAxis}, where the numbers count whole rows. */
  void visitRows(Operand begin, Operand end, Visitor visitor) {
    Map<Operand, Constant> assumed = assumptions(2);
    List<Operand> columns = List.of(shape.getLast());
    rows(
        shape.subList(0, shape.size() - 1),
        begin,
        end,
        (outer, first, flat, count) ->
            ir.branch(
                holds(assumed),
                () ->
                    ir.each(
                        true,
                        List.of(count, columns.getFirst()),
                        k ->
                            visitor.visit(
                                with(
                                    with(outer, ir.apply(Op.ADD, first, k.getFirst())),
                                    k.getLast()),
                                flat,
                                assumed)),
                () ->
                    ir.repeat(
                        count,
                        k ->
                            ir.forEach(
                                columns,
                                column ->
                                    visitor.visit(
                                        with(
                                            with(outer, ir.apply(Op.ADD, first, k)),
                                            column.getFirst()),
                                        flat,
                                        Map.of())))));
  }

  /**
   * The shape in which the last axis has taken in those before it, as far as all accesses allow.
   */
  private List<Operand> merged() {
    List<Operand> lengths = new ArrayList<>(shape);
    int last = shape.size() - 1;
    Operand merges = readsPosition() ? Constant.FALSE : Constant.TRUE;
    for (int axis = last - 1; axis >= 0; axis--) {
      Operand follows = Constant.TRUE;
      for (List<Subscript> access : accesses) {
        follows =
            ir.apply(
                Op.AND,
                follows,
                ir.apply(
                    Op.EQ,
                    stride(access, axis),
                    ir.apply(Op.MUL, stride(access, last), lengths.get(last))));
      }
      merges =
          ir.apply(Op.AND, merges, ir.apply(Op.OR, follows, ir.apply(Op.EQ, shape.get(axis), ONE)));
      lengths.set(
          last,
          ir.select(
              merges, ir.apply(Op.MUL, lengths.get(last), shape.get(axis)), lengths.get(last)));
      lengths.set(axis, ir.select(merges, ONE, shape.get(axis)));
    }
    return lengths;
  }

  /** Whether an index is more than a subscript. */
  private boolean readsPosition() {
    long reads =
        Statement.all(body).stream()
            .flatMap(s -> s.operands().stream())
            .filter(indices::contains)
            .count();
    return reads
        > accesses.stream()
            .flatMap(List::stream)
            .filter(each -> indices.contains(each.index()))
            .count();
  }

  /** So many positions of one row, from the index {@code first} and the number {@code flat} on. */
  private interface Run {
    void emit(List<Operand> outer, Operand first, Operand flat, Operand count);
  }

  private void rows(List<Operand> lengths, Operand begin, Operand end, Run run) {
    if (lengths.size() == 1) {
      run.emit(List.of(), begin, begin, ir.apply(Op.SUB, end, begin));
      return;
    }
    Operand columns = lengths.getLast();
    Variable flat = ir.slot(begin);
    Variable row = ir.slot(ZERO);
    // Most nests are small and start at 0, and a division would be much of their cost.
    ir.when(
        ir.apply(Op.NE, begin, ZERO), () -> ir.assign(row, ir.apply(Op.FLOOR_DIV, begin, columns)));
    ir.repeatWhile(
        () -> ir.apply(Op.LT, flat, end),
        () -> {
          Operand first = ir.apply(Op.SUB, flat, ir.apply(Op.MUL, row, columns));
          Operand count =
              ir.apply(Op.MIN, ir.apply(Op.SUB, columns, first), ir.apply(Op.SUB, end, flat));
          run.emit(
              ir.unravel(ir.snapshot(row), lengths.subList(0, lengths.size() - 1)),
              first,
              ir.snapshot(flat),
              count);
          ir.assign(flat, ir.apply(Op.ADD, flat, count));
          ir.assign(row, ir.apply(Op.ADD, row, ONE));
        });
  }

  private static List<Operand> with(List<Operand> outer, Operand last) {
    return Stream.concat(outer.stream(), Stream.of(last)).toList();
  }
}
