package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Lazy;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.value.ValueKinds;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Elementwise operations and assignments to views, as {@link Elementwise} defines them. */
class ArrayOperations {
  private static final Constant ONE = Constant.i64(1);

  private final PartialEvaluator pe;
  private final IrBuilder ir;

  ArrayOperations(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  Operand size(ArrayLike array) {
    return ir.size(array.shape());
  }

  /** Gives a lazy array memory of its own, and leaves any other value as it is. */
  PartialValue stored(PartialValue value) {
    if (ComplexOperations.isComplexArray(value)) {
      return ComplexOperations.map((PartialValue.Compound) value, this::stored);
    }
    if (value instanceof Lazy array) {
      Lazy current = lazy(array);
      return pe.memory().create(current.type(), current.staticShape(), current.element());
    }
    return value;
  }

  /** The same for a variable or a parameter, which may hold one that is too large for that. */
  PartialValue named(PartialValue value) {
    if (value instanceof PartialValue.Compound(PartialValue.Complex _, List<PartialValue> parts)
        && parts.getFirst() instanceof Lazy) {
      return ComplexOperations.map((PartialValue.Compound) value, this::named);
    }
    return value instanceof Lazy array && !MemoryOperations.fitsPrivate(array.staticShape())
        ? value
        : stored(value);
  }

  /** The array as a way to read its elements here and now. */
  Lazy lazy(ArrayLike array) {
    MemoryOperations memory = pe.memory();
    if (array instanceof View view) {
      memory.checkReadable(view);
      pe.willRead(view);
      return make(
          view.type(), view.shape(), position -> memory.load(view, position), List.of(view));
    }
    Lazy lazy = (Lazy) array;
    if (!MemoryOperations.fitsPrivate(lazy.staticShape())) {
      pe.namedArrays().use(lazy);
      return lazy;
    }
    if (lazy.origin().writes() == memory.writes()) {
      return lazy;
    }
    // Memory may have changed since the expression was reached, so compute it back there.
    List<Statement> here = ir.redirect(lazy.origin().place());
    try {
      View saved = memory.create(lazy.type(), lazy.staticShape(), lazy.element());
      ir.redirect(here);
      return lazy(saved);
    } finally {
      ir.redirect(here);
    }
  }

  /** A lazy array whose code has the current position, wherever it is emitted. */
  Lazy make(
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element,
      List<View> sources) {
    pe.checkWork(shape);
    Site site = ir.site();
    return new Lazy(
        type,
        shape,
        position -> pe.at(site, () -> element.apply(position)),
        sources,
        new PartialValue.Origin(
            pe.flow().placeholder(), pe.memory().writes(), pe.namedArrays().loops()));
  }

  ArrayLike map(ArrayLike array, Operation operation) {
    Lazy source = lazy(array);
    return make(
        operation.result(),
        source.shape(),
        position -> ir.apply(operation, source.element().apply(position)),
        source.sources());
  }

  /** An operand of a product whose result has this type. */
  ArrayLike factor(ArrayLike array, ScalarType result) {
    return Products.roundsFirst(array.type(), result)
        ? map(array, Operation.convert(array.type(), result))
        : array;
  }

  /** At least one operand is an array; the others are scalars or literals. */
  ArrayLike elementwise(Op op, List<PartialValue> operands) {
    List<OperandType> types =
        operands.stream().map(pe.debug()::undisturbed).map(ArrayOperations::besideArray).toList();
    Operation operation = Typing.resolve(op, types);
    pe.scalars().noteWidening(types, operands);
    List<PartialValue> inputs =
        operands.stream()
            .map(operand -> operand instanceof ArrayLike array ? lazy(array) : operand)
            .toList();
    List<Lazy> arrays =
        inputs.stream().filter(Lazy.class::isInstance).map(Lazy.class::cast).toList();
    List<Operand> shape = arrays.stream().map(Lazy::shape).reduce(this::broadcast).orElseThrow();
    Boolean decided = Typing.decided(op, types);
    if (decided != null) {
      return make(ScalarType.BOOL, shape, _ -> decided ? Constant.TRUE : Constant.FALSE, List.of());
    }
    List<Function<List<Operand>, Operand>> readers = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      ScalarType to = operation.operand(i);
      if (inputs.get(i) instanceof Lazy array) {
        readers.add(position -> ir.convert(broadcastElement(array, shape, position), to));
      } else {
        Operand scalar = adapt(operation, i, inputs.get(i), types.get(i));
        readers.add(_ -> scalar);
      }
    }
    if (operation.canFail()) {
      // A pass of its own, so that the first operation to fail is the one that is reported.
      ir.forEach(
          shape,
          position -> pe.scalars().checkFailure(operation, readers.getLast().apply(position)));
    }
    return make(
        operation.result(),
        shape,
        position ->
            pe.scalars()
                .emit(operation, readers.stream().map(reader -> reader.apply(position)).toList()),
        arrays.stream().flatMap(array -> array.sources().stream()).toList());
  }

  /** An {@code i64} or {@code f64} adapts like a literal; if it is dynamic, like the least one. */
  static OperandType besideArray(PartialValue operand) {
    if (operand instanceof ArrayLike array) {
      return array.type();
    }
    Operand scalar = operand.scalar();
    if (scalar != null && (scalar.type() == ScalarType.I64 || scalar.type() == ScalarType.F64)) {
      return Literal.of(
          scalar.type(), scalar instanceof Constant constant ? constant.bits() : Long.MIN_VALUE);
    }
    return Objects.requireNonNull(operand.operandType());
  }

  Operand adapt(Operation operation, int index, PartialValue operand, OperandType type) {
    ScalarType to = operation.operand(index);
    Operand scalar = operand.scalar();
    if (scalar != null && type instanceof Literal.Whole && to.isInteger() && to != ScalarType.I64) {
      if (operation.saturatesBelow(index)) {
        scalar = ir.apply(Op.MAX, scalar, Constant.i64(to.min()));
      }
      if (operation.saturatesAbove(index) && to != ScalarType.U64) {
        scalar = ir.apply(Op.MIN, scalar, Constant.i64(to.max()));
      }
      Operand fits = ir.apply(Op.GE, scalar, Constant.i64(to.min()));
      pe.messages()
          .check(
              to == ScalarType.U64
                  ? fits
                  : ir.apply(Op.AND, fits, ir.apply(Op.LE, scalar, Constant.i64(to.max()))),
              List.of(scalar),
              values -> new Literal.Whole(BigInteger.valueOf(values.value())).misfit(to));
      return ir.convert(scalar, to);
    }
    return pe.scalars().operand(operation, index, operand);
  }

  List<Operand> broadcast(List<Operand> a, List<Operand> b) {
    List<Operand> shape = new ArrayList<>();
    Operand fits = Constant.TRUE;
    for (int back = Math.max(a.size(), b.size()); back >= 1; back--) {
      Operand x = back <= a.size() ? a.get(a.size() - back) : ONE;
      Operand y = back <= b.size() ? b.get(b.size() - back) : ONE;
      Operand xRepeats = ir.apply(Op.EQ, x, ONE);
      fits =
          ir.apply(
              Op.AND,
              fits,
              ir.apply(
                  Op.OR,
                  ir.apply(Op.EQ, x, y),
                  ir.apply(Op.OR, xRepeats, ir.apply(Op.EQ, y, ONE))));
      shape.add(y.equals(ONE) ? x : y instanceof Constant ? y : ir.select(xRepeats, y, x));
    }
    pe.messages().checkShapes(fits, a, b, Shapes::cannotBroadcast);
    return shape;
  }

  private Operand broadcastElement(Lazy array, List<Operand> shape, List<Operand> position) {
    List<Operand> own = new ArrayList<>();
    for (int axis = 0; axis < array.rank(); axis++) {
      int outer = axis + shape.size() - array.rank();
      Operand length = array.shape().get(axis);
      Operand zero = Constant.i64(0);
      own.add(
          outer < 0
              ? zero
              : length.equals(shape.get(outer))
                  ? position.get(outer)
                  : ir.select(ir.apply(Op.EQ, length, ONE), zero, position.get(outer)));
    }
    return array.element().apply(own);
  }

  void assign(View target, PartialValue value) {
    pe.flow().dispatch(value, each -> write(target, null, false, each));
  }

  /** {@code target op= value}. */
  void update(View target, Op op, PartialValue value) {
    if (MemoryOperations.accumulation(target) != null) {
      accumulate(target, op == Op.ADD || op == Op.SUB ? Access.INC : null, op == Op.SUB, value);
      return;
    }
    PartialValue old = pe.views().valueOf(target);
    pe.flow()
        .dispatch(
            value,
            each -> write(target, null, false, pe.scalars().operate(op, List.of(old, each))));
  }

  /** An update of an {@code inc}, {@code min} or {@code max} array that has the given form. */
  void accumulate(View target, @Nullable Access form, boolean negate, PartialValue value) {
    pe.flow().dispatch(value.withDefaultType(), each -> write(target, form, negate, each));
  }

  PartialValue write(View target, @Nullable Access form, boolean negate, PartialValue value) {
    ScalarType to = target.type();
    Operand scalar = value.scalar();
    Lazy array = value instanceof ArrayLike source ? lazy(source) : null;
    pe.memory().checkWritable(target, form);
    pe.checkWork(target.shape());
    ScalarType from = array != null ? array.type() : scalar != null ? scalar.type() : null;
    if (from != null) {
      Conversions.checkStore(from, to);
    }
    if (form != null) {
      Typing.resolve(negate ? Op.SUB : form.combiner(), List.of(to, to));
    }
    Function<List<Operand>, Operand> element;
    if (scalar != null) {
      element = _ -> scalar;
    } else if (array != null && target.rank() > 0) {
      element = safeSource(array, target);
    } else {
      throw ValueKinds.cannotStore(value.describe(), to);
    }
    ir.forEach(
        target.shape(),
        position -> {
          Operand converted = ir.convert(element.apply(position), to);
          pe.memory().store(target, position, negate ? ir.apply(Op.NEG, converted) : converted);
        });
    return PartialValue.Static.NONE;
  }

  /** Reads the source for each position of the target, as if it had been computed first. */
  private Function<List<Operand>, Operand> safeSource(Lazy source, View target) {
    checkAssignable(source.shape(), target.shape());
    Function<List<Operand>, Operand> direct =
        position -> broadcastElement(source, target.shape(), position);
    MemoryOperations memory = pe.memory();
    if (MemoryOperations.fitsPrivate(source.staticShape())) {
      Lazy saved = lazy(memory.create(source.type(), source.staticShape(), source.element()));
      return position -> broadcastElement(saved, target.shape(), position);
    }
    if (MemoryOperations.fitsPrivate(target.staticShape())) {
      return lazy(memory.create(source.type(), target.staticShape(), direct)).element();
    }
    // Under -g, recalled indices hide that two views are one; the plain evaluation has checked.
    for (View read : source.sources()) {
      if (!read.equals(target) && !memory.areApart(read, target) && !pe.debug().isOn()) {
        throw HeddleError.rule(
                "the two sides of this assignment may overlap, so it needs a temporary array, and in a kernel that needs a static shape")
            .withHint("write a loop, use an update such as `+=`, or annotate the length");
      }
    }
    return direct;
  }

  /** {@link Shapes#checkAssignable} in IR. */
  void checkAssignable(List<Operand> from, List<Operand> to) {
    Operand fits = Constant.TRUE;
    for (int axis = 0; axis < from.size(); axis++) {
      int outer = axis + to.size() - from.size();
      Operand length = from.get(axis);
      fits =
          ir.apply(
              Op.AND,
              fits,
              ir.apply(
                  Op.OR,
                  ir.apply(Op.EQ, length, outer < 0 ? ONE : to.get(outer)),
                  ir.apply(Op.EQ, length, ONE)));
    }
    pe.messages().checkShapes(fits, from, to, Shapes::cannotAssign);
  }
}
