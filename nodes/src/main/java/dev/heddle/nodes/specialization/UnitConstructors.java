package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.array.Constructors;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.value.Arguments;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes arrays in ordinary code, as {@link Constructors} does. */
final class UnitConstructors {
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final Callbacks.Fallback fallback;
  private final List<PartialValue> operands;

  /** The interpreter does the operation with these {@code operands}, if they are wrong or rare. */
  UnitConstructors(
      UnitEvaluator pe, IrBuilder ir, Callbacks.Fallback fallback, List<PartialValue> operands) {
    this.pe = pe;
    this.ir = ir;
    this.fallback = fallback;
    this.operands = operands;
  }

  /** The operands are the leaves. */
  PartialValue literal(long[] outer) {
    List<Operand> inner = operands.isEmpty() ? List.of() : shapeOf(operands.getFirst());
    List<OperandType> types = new ArrayList<>();
    for (PartialValue leaf : operands) {
      OperandType type = leaf instanceof ArrayLike array ? array.type() : leaf.operandType();
      if (type == null || shapeOf(leaf).size() != inner.size()) {
        throw pe.host().fail(fallback, operands);
      }
      types.add(type);
    }
    pe.host()
        .failUnless(
            operands.stream()
                .map(leaf -> equal(inner, shapeOf(leaf)))
                .reduce(Constant.TRUE, this::and),
            fallback,
            operands);
    ScalarType type = operands.isEmpty() ? ScalarType.F64 : Typing.common(types);
    List<Operand> shape =
        Stream.concat(MemoryOperations.constants(outer).stream(), inner.stream()).toList();
    Shapes.checkRank(shape.size());
    View result = pe.memory().allocate(type, shape, false);
    for (int i = 0; i < operands.size(); i++) {
      View part =
          result.with(
              ir.apply(
                  Op.ADD,
                  result.offset(),
                  ir.apply(Op.MUL, Constant.i64(i), result.strides().get(outer.length - 1))),
              inner,
              result.strides().subList(outer.length, shape.size()));
      if (operands.get(i) instanceof ArrayLike array) {
        pe.arrays().fill(part, pe.arrays().fused(array));
      } else {
        pe.memory().store(part, List.of(), pe.scalars().as(operands.get(i), type));
      }
    }
    return result;
  }

  private static List<Operand> shapeOf(PartialValue leaf) {
    return leaf instanceof ArrayLike array ? array.shape() : List.of();
  }

  private Operand equal(List<Operand> a, List<Operand> b) {
    return IntStream.range(0, a.size())
        .mapToObj(axis -> ir.apply(Op.EQ, a.get(axis), b.get(axis)))
        .reduce(Constant.TRUE, this::and);
  }

  private Operand and(Operand a, Operand b) {
    return ir.apply(Op.AND, a, b);
  }

  /** An integer or a tuple of them. */
  List<Operand> lengths(PartialValue value) {
    if (Callbacks.hasUnknown(value)) {
      throw HeddleError.rule("only Java knows the lengths");
    }
    List<PartialValue> lengths =
        value instanceof PartialValue.Compound tuple && tuple.kind() == PartialValue.Plain.TUPLE
            ? tuple.parts()
            : List.of(value);
    Shapes.checkRank(lengths.size());
    return lengths.stream().map(length -> pe.scalars().integer(length, "a length")).toList();
  }

  PartialValue zeros(List<Operand> shape, ScalarType type) {
    pe.memory().checkShape(shape);
    return pe.memory().allocate(type, shape, true);
  }

  PartialValue full(List<Operand> shape, PartialValue value) {
    Operand scalar = value.scalar();
    if (scalar == null) {
      throw Constructors.notElement(value.describe());
    }
    pe.memory().checkShape(shape);
    return pe.arrays().constant(shape, scalar);
  }

  /** Null unless the bounds are integers that fit {@code i64}. */
  @Nullable PartialValue arange(Arguments<PartialValue> arguments) {
    List<Operand> bounds = new ArrayList<>();
    for (PartialValue bound :
        List.of(
            arguments.has(1) ? arguments.get(0) : PartialValue.of(ZERO),
            arguments.get(1, arguments.get(0)),
            arguments.get(2, PartialValue.of(ONE)))) {
      Operand scalar = bound.scalar();
      if (scalar == null || !scalar.type().isInteger() || scalar.type() == ScalarType.U64) {
        return null;
      }
      bounds.add(ir.convert(scalar, ScalarType.I64));
    }
    Operand step = pe.views().step(PartialValue.of(bounds.getLast()));
    List<Operand> shape = List.of(pe.views().count(bounds.get(0), bounds.get(1), step));
    ScalarType type = arguments.has(3) ? KernelBuiltins.dtype(arguments, 3) : ScalarType.I64;
    pe.host().failUnless(pe.memory().isPossible(shape), fallback, operands);
    View result = pe.memory().allocate(type, shape, false);
    ir.each(
        false,
        shape,
        k ->
            pe.memory()
                .store(
                    result,
                    k,
                    ir.convert(
                        ir.apply(Op.ADD, bounds.getFirst(), ir.apply(Op.MUL, k.getFirst(), step)),
                        type)));
    return result;
  }

  PartialValue concat(View a, View b, long writtenAxis) {
    int axis = Shapes.axis(writtenAxis, a.rank());
    ScalarType type = Typing.common(List.of(a.type(), b.type()));
    if (a.rank() != b.rank()) {
      throw pe.host().fail(fallback, operands);
    }
    List<Operand> shape = new ArrayList<>(a.shape());
    shape.set(axis, b.shape().get(axis));
    pe.host().failUnless(equal(shape, b.shape()), fallback, operands);
    shape.set(axis, ir.apply(Op.ADD, a.shape().get(axis), b.shape().get(axis)));
    pe.memory().checkShape(shape);
    View result = pe.memory().allocate(type, shape, false);
    pe.arrays()
        .fill(result.with(result.offset(), a.shape(), result.strides()), pe.arrays().fused(a));
    pe.arrays()
        .fill(
            result.with(
                ir.apply(
                    Op.ADD,
                    result.offset(),
                    ir.apply(Op.MUL, a.shape().get(axis), result.strides().get(axis))),
                b.shape(),
                result.strides()),
            pe.arrays().fused(b));
    return result;
  }

  /** Elements that are evenly spaced give a view. For any others, the interpreter finds out. */
  PartialValue reshape(View view, List<Operand> written) {
    Operand size = ir.size(view.shape());
    List<Operand> shape = resolved(written, size);
    pe.host()
        .failUnless(
            and(pe.memory().isPossible(shape), ir.apply(Op.EQ, ir.size(shape), size)),
            fallback,
            operands);
    // The stride of an axis of length 1 says nothing.
    int last = view.rank() - 1;
    while (last > 0 && view.shape().get(last).equals(ONE)) {
      last--;
    }
    Operand spacing = view.strides().get(last);
    List<Operand> even = pe.memory().rowMajorStrides(view.shape(), spacing);
    return pe.flow()
        .branch(
            IntStream.range(0, view.rank())
                .mapToObj(axis ->
                    ir.apply(
                        Op.OR,
                        ir.apply(Op.EQ, view.shape().get(axis), ONE),
                        ir.apply(Op.EQ, view.strides().get(axis), even.get(axis))))
                .reduce(Constant.TRUE, this::and),
            () -> view.with(view.offset(), shape, pe.memory().rowMajorStrides(shape, spacing)),
            () -> {
              View other =
                  (View)
                      pe.host()
                          .call(
                              fallback.giving(
                                  new Representation.Array(
                                      view.type(),
                                      WordLayout.lengthsOf(shape),
                                      false,
                                      HeapMemory.isReadOnly(view))),
                              operands);
              return other.with(other.offset(), shape, other.strides());
            });
  }

  /** The first length of -1 becomes what the others leave. If they are wrong, so is the shape. */
  private List<Operand> resolved(List<Operand> written, Operand size) {
    Constant open = Constant.i64(-1);
    Operand others = ir.apply(Op.MAX, ONE, ir.apply(Op.NEG, ir.size(written)));
    List<Operand> shape = new ArrayList<>();
    Operand isFirst = Constant.TRUE;
    for (Operand length : written) {
      Operand isOpen = and(isFirst, ir.apply(Op.EQ, length, open));
      isFirst = and(isFirst, ir.apply(Op.INVERT, isOpen));
      shape.add(
          Objects.requireNonNull(
              pe.flow()
                  .branch(
                      isOpen,
                      () -> PartialValue.of(ir.apply(Op.FLOOR_DIV, size, others)),
                      () -> PartialValue.of(length))
                  .scalar()));
    }
    return shape;
  }
}
