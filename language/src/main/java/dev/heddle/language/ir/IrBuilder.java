package dev.heddle.language.ir;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.ir.Statement.Assign;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Appends statements, folding operations on constants as it goes. */
public final class IrBuilder {
  /** Loops over at most this many elements are written out, so that they stay in registers. */
  private static final int MAX_UNROLLED = 16;

  private final Map<Operand, Constant> foreseen = new HashMap<>();
  private final Map<Operand, Expression> definitions = new HashMap<>();
  private List<Statement> statements = new ArrayList<>();
  private Site site;
  private int variables;
  private int emitted;

  /** New variables get ids from {@code firstVariable} on. */
  public IrBuilder(Site site, int firstVariable) {
    this.site = site;
    this.variables = firstVariable;
  }

  /** For a pass, whose new variables must not clash with the kernel's. */
  public IrBuilder(Kernel kernel) {
    this(new Site(kernel.definition(), null, false), kernel.variableLimit());
  }

  public Site site() {
    return site;
  }

  /** Gives later statements this site, and returns the one before. */
  public Site moveTo(Site next) {
    Site previous = site;
    site = next;
    return previous;
  }

  /** Sends later statements to {@code target}, and returns where they went before. */
  public List<Statement> redirect(List<Statement> target) {
    List<Statement> previous = statements;
    statements = target;
    return previous;
  }

  /** The statements that {@code code} emits. */
  public List<Statement> capture(Runnable code) {
    List<Statement> captured = new ArrayList<>();
    List<Statement> outer = redirect(captured);
    try {
      code.run();
    } finally {
      redirect(outer);
    }
    return captured;
  }

  public void emit(Statement statement) {
    statements.add(statement);
    emitted++;
  }

  /** One more than the highest id of a variable. */
  public int variableLimit() {
    return variables;
  }

  public int emitted() {
    return emitted;
  }

  public Variable variable(String name, ScalarType type, Variable.Role role) {
    return new Variable(variables++, name, type, role);
  }

  /** The work-item's number in a group of this shape, in row-major order. */
  public Operand placeInGroup(List<Integer> group) {
    Operand place = Constant.i64(0);
    for (int d = 0; d < group.size(); d++) {
      place =
          apply(
              Op.ADD,
              apply(Op.MUL, place, Constant.i64(group.get(d))),
              input(Expression.Input.Source.LOCAL_ID, d));
    }
    return place;
  }

  /** The work-item's place in its subgroup, in a group of this shape. */
  public Operand lane(List<Integer> group) {
    return apply(Op.AND, placeInGroup(group), Constant.i64(ExecutionScope.LANES - 1));
  }

  /** Whether a ballot has the bit of a lane from 0 to 31. */
  public Operand hasLane(Operand ballot, Operand lane) {
    Operand shifted = apply(Op.SHR, ballot, convert(lane, ScalarType.U32));
    return convert(apply(Op.AND, shifted, new Constant(ScalarType.U32, 1)), ScalarType.BOOL);
  }

  /** A nameless variable to assign again, set to {@code initial}. */
  public Variable slot(Operand initial) {
    Variable slot = variable("", initial.type(), Variable.Role.SLOT);
    assign(slot, initial);
    return slot;
  }

  public void assign(Variable target, Operand value) {
    emit(new Assign(target, new Expression.Copy(value), site));
  }

  public Variable temporary(Expression value) {
    if (value instanceof Expression.Apply apply
        && apply.operands().stream().anyMatch(foreseen::containsKey)) {
      Constant expected = ((Expression.Apply) apply.map(this::foreseen)).fold();
      if (expected != null) {
        return foresee(value, expected);
      }
    }
    return plainTemporary(value);
  }

  private Variable plainTemporary(Expression value) {
    Variable result = variable("", value.type(), Variable.Role.TEMPORARY);
    emit(new Assign(result, value, site));
    definitions.put(result, value);
    return result;
  }

  /** The operands of {@code op}, if this builder has made the temporary by it; else none. */
  public List<Operand> operandsOf(Operand temporary, Op op) {
    return definitions.get(temporary) instanceof Expression.Apply apply
            && apply.operation().op() == op
        ? apply.operands()
        : List.of();
  }

  /** Null unless this builder has made the temporary. */
  public @Nullable Expression definitionOf(Operand temporary) {
    return definitions.get(temporary);
  }

  /** A temporary that will hold {@code expected}, unless a debugger has changed a local. */
  public Variable foresee(Expression value, Constant expected) {
    // Each processor computes NaNs with bits of its own.
    boolean isNan =
        expected.type().isFloat() && Double.isNaN(expected.type().decode(expected.bits()));
    Variable result =
        plainTemporary(
            isNan && !(value instanceof Expression.Recall) ? new Expression.Copy(expected) : value);
    foreseen.put(result, expected);
    return result;
  }

  /** The constant that was foreseen for an operand or follows from such; else the operand. */
  public Operand foreseen(Operand operand) {
    return Objects.requireNonNullElse(foreseen.get(operand), operand);
  }

  /** The operand's value now, which later assignments to it do not change. */
  public Operand snapshot(Operand operand) {
    return operand instanceof Variable variable && variable.role() != Variable.Role.TEMPORARY
        ? temporary(new Expression.Copy(variable))
        : operand;
  }

  public Operand apply(Operation operation, Operand... operands) {
    Expression.Apply apply = new Expression.Apply(operation, List.of(operands));
    Operand known = apply.fold();
    if (known == null && !operation.first().isFloat()) {
      known = simplify(operation, operands[0], operands[operands.length - 1]);
    }
    return known != null ? snapshot(known) : temporary(apply);
  }

  /** An operation on operands of one type. */
  public Operand apply(Op op, Operand... operands) {
    return apply(Operation.of(op, operands[0].type()), operands);
  }

  /** The expression's value, in a new temporary unless it folds to something at hand. */
  public Operand simplified(Expression value) {
    Operand[] operands = value.operands().toArray(Operand[]::new);
    return switch (value) {
      case Expression.Copy(Operand source) -> snapshot(source);
      case Expression.Apply(Operation operation, var _) ->
          operation.op() == Op.WHERE
              ? select(operands[0], operands[1], operands[2])
              : apply(operation, operands);
      default -> temporary(value);
    };
  }

  /** The identities that index arithmetic meets all the time. */
  private static @Nullable Operand simplify(Operation operation, Operand a, Operand b) {
    Constant zero = new Constant(a.type(), 0);
    Constant one = new Constant(a.type(), 1);
    boolean logical = a.type() == ScalarType.BOOL;
    return switch (operation.op()) {
      case ADD -> a.equals(zero) ? b : b.equals(zero) ? a : null;
      case SUB -> b.equals(zero) ? a : null;
      case MUL ->
          a.equals(one) ? b : b.equals(one) ? a : a.equals(zero) || b.equals(zero) ? zero : null;
      case AND ->
          a.equals(zero) || b.equals(zero)
              ? zero
              : logical && a.equals(one) ? b : logical && b.equals(one) ? a : null;
      case OR ->
          a.equals(zero)
              ? b
              : b.equals(zero) ? a : logical && (a.equals(one) || b.equals(one)) ? one : null;
      case EQ -> a.equals(b) ? Constant.TRUE : null;
      default -> null;
    };
  }

  public Operand select(Operand condition, Operand then, Operand otherwise) {
    if (condition instanceof Constant || then.equals(otherwise)) {
      return snapshot(condition.equals(Constant.FALSE) ? otherwise : then);
    }
    return apply(Operation.select(then.type()), condition, then, otherwise);
  }

  public Operand convert(Operand value, ScalarType to) {
    return value.type() == to ? value : apply(Operation.convert(value.type(), to), value);
  }

  public Variable load(Buffer buffer, Operand offset) {
    return load(buffer, offset, List.of());
  }

  public Variable load(Buffer buffer, Operand offset, List<Subscript> subscripts) {
    return temporary(new Expression.Load(buffer, offset, subscripts));
  }

  public void store(Buffer buffer, Operand offset, Operand value) {
    store(buffer, offset, List.of(), value);
  }

  public void store(Buffer buffer, Operand offset, List<Subscript> subscripts, Operand value) {
    emit(new Statement.Store(buffer, offset, subscripts, value, site));
  }

  /** The one offset that {@code offset} and the subscripts come to. */
  public Operand flatten(Operand offset, List<Subscript> subscripts) {
    Operand sum = offset;
    for (Subscript subscript : subscripts) {
      sum = apply(Op.ADD, sum, apply(Op.MUL, subscript.index(), subscript.stride()));
    }
    return sum;
  }

  public Variable input(Expression.Input.Source source, int dimension) {
    return temporary(new Expression.Input(source, dimension, ScalarType.I64));
  }

  public void when(Operand condition, Runnable then) {
    branch(condition, then, () -> {});
  }

  public void branch(Operand condition, Runnable then, Runnable otherwise) {
    if (condition instanceof Constant) {
      (condition.equals(Constant.TRUE) ? then : otherwise).run();
    } else {
      emit(new Statement.If(condition, capture(then), capture(otherwise), site));
    }
  }

  /** Runs {@code body} with a counter from 0 up to {@code count}. */
  public void repeat(Operand count, Consumer<Variable> body) {
    Variable counter = variable("", ScalarType.I64, Variable.Role.SLOT);
    repeat(counter, Constant.i64(0), count, capture(() -> body.accept(counter)));
  }

  /** Emits a counted loop, after which the code goes on. */
  public void repeat(Variable counter, Operand start, Operand end, List<Statement> body) {
    Label done = new Label(Label.Kind.BREAK);
    List<Statement> finish = List.of(new Statement.Exit(done, site));
    emit(
        new Statement.Block(
            done, List.of(new Statement.For(counter, start, end, finish, body, site)), site));
  }

  /** Emits {@code body} for each position of a shape, in row-major order. */
  public void forEach(List<Operand> shape, Consumer<List<Operand>> body) {
    forEach(shape, new ArrayList<>(), body);
  }

  private void forEach(List<Operand> shape, List<Operand> position, Consumer<List<Operand>> body) {
    if (position.size() == shape.size()) {
      body.accept(List.copyOf(position));
      return;
    }
    Consumer<Operand> inner =
        index -> {
          position.add(index);
          forEach(shape, position, body);
          position.removeLast();
        };
    List<Operand> rest = shape.subList(position.size(), shape.size());
    if (isSmall(rest)) {
      LongStream.range(0, ((Constant) rest.getFirst()).bits())
          .forEach(index -> inner.accept(Constant.i64(index)));
    } else {
      repeat(rest.getFirst(), inner::accept);
    }
  }

  private static boolean isSmall(List<Operand> shape) {
    long size = 1;
    for (Operand length : shape) {
      size *=
          length instanceof Constant(var _, long n)
              ? Math.clamp(n, 1, MAX_UNROLLED + 1)
              : MAX_UNROLLED + 1;
    }
    return size <= MAX_UNROLLED;
  }

  /** The position of element number {@code flat} in row-major order. */
  public List<Operand> unravel(Operand flat, List<Operand> shape) {
    List<Operand> position = new ArrayList<>();
    Operand rest = flat;
    for (int axis = shape.size() - 1; axis >= 0; axis--) {
      // No length is 0 where there is an element, but the division must be safe anywhere.
      Operand length = apply(Op.MAX, shape.get(axis), Constant.i64(1));
      position.addFirst(axis == 0 ? rest : apply(Op.MOD, rest, length));
      rest = axis == 0 ? rest : apply(Op.FLOOR_DIV, rest, length);
    }
    return position;
  }

  /** Emits a call, and gives its results. */
  public List<Variable> call(
      Callee callee, List<? extends Operand> arguments, List<ScalarType> results) {
    List<Variable> targets =
        results.stream().map(type -> variable("", type, Variable.Role.TEMPORARY)).toList();
    emit(new Statement.Call(callee, List.copyOf(arguments), targets, site));
    return targets;
  }

  /** For a callee that gives nothing. */
  public void call(Callee callee, Operand... arguments) {
    call(callee, List.of(arguments), List.of());
  }

  /** Emits a {@link Statement.Each}. */
  public void each(boolean isVector, List<Operand> shape, Consumer<List<Operand>> body) {
    List<Variable> indices =
        shape.stream().map(_ -> variable("", ScalarType.I64, Variable.Role.TEMPORARY)).toList();
    emit(
        new Statement.Each(
            isVector,
            indices,
            List.copyOf(shape),
            capture(() -> body.accept(List.copyOf(indices))),
            site));
  }

  /** Repeats {@code body} for as long as the condition, which it emits anew, holds. */
  public void repeatWhile(Supplier<Operand> condition, Runnable body) {
    Label done = new Label(Label.Kind.BREAK);
    List<Statement> iteration =
        capture(() -> {
          branch(condition.get(), () -> {}, () -> emit(new Statement.Exit(done, site)));
          body.run();
        });
    emit(new Statement.Block(done, List.of(new Statement.Loop(iteration, site)), site));
  }

  /** How many elements a shape has. */
  public Operand size(List<Operand> shape) {
    return shape.stream().reduce(Constant.i64(1), (a, b) -> apply(Op.MUL, a, b));
  }

  /** How many parts of {@code size} it takes to cover {@code total}. */
  public Operand parts(Operand total, Operand size) {
    return apply(Op.FLOOR_DIV, apply(Op.ADD, total, apply(Op.SUB, size, Constant.i64(1))), size);
  }

  /** {@code element} emits the code for a position, and gives a value of the working type. */
  public Variable reduce(
      Reduction reduction,
      Statement.Reduce.Extent extent,
      ScalarType working,
      List<Operand> shape,
      Function<List<Operand>, Operand> element) {
    List<Variable> indices =
        shape.stream().map(_ -> variable("", ScalarType.I64, Variable.Role.TEMPORARY)).toList();
    Variable value = variable("", working, Variable.Role.TEMPORARY);
    List<Statement> body = capture(() -> assign(value, element.apply(List.copyOf(indices))));
    Variable result =
        variable("", reduction.givesPosition() ? ScalarType.I64 : working, Variable.Role.TEMPORARY);
    emit(
        new Statement.Reduce(
            result, reduction, extent, indices, List.copyOf(shape), body, value, site));
    return result;
  }
}
