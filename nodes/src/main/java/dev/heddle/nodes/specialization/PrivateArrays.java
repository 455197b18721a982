package dev.heddle.nodes.specialization;

import dev.heddle.language.array.NdArray;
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
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The constructors, inside a work-item. */
final class PrivateArrays {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  PrivateArrays(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  /** As {@link Constructors#literal}. */
  PartialValue literal(long[] outer, List<PartialValue> written) {
    List<PartialValue> leaves = withOneTypeEach(written);
    long[] inner = leaves.isEmpty() ? new long[0] : shapeOf(leaves.getFirst());
    for (PartialValue leaf : leaves) {
      typeOf(leaf);
      if (!Arrays.equals(inner, shapeOf(leaf))) {
        throw Constructors.ragged(inner, shapeOf(leaf));
      }
    }
    ScalarType type =
        leaves.isEmpty()
            ? ScalarType.F64
            : Typing.common(leaves.stream().map(PrivateArrays::typeOf).toList());
    View result =
        pe.memory()
            .allocatePrivate(
                type, LongStream.concat(Arrays.stream(outer), Arrays.stream(inner)).toArray());
    for (int i = 0; i < leaves.size(); i++) {
      View part =
          result.with(
              Constant.i64(i * Shapes.size(inner)),
              MemoryOperations.constants(inner),
              MemoryOperations.constants(Shapes.rowMajorStrides(inner)));
      if (leaves.get(i) instanceof ArrayLike array) {
        copyInto(part, array);
      } else {
        pe.memory().store(part, List.of(), pe.scalars().as(leaves.get(i), type));
      }
    }
    return result;
  }

  /** Converts polymorphic leaves, if the array's type is the same whichever type they have. */
  private List<PartialValue> withOneTypeEach(List<PartialValue> leaves) {
    List<OperandType> fixed =
        leaves.stream()
            .filter(leaf -> !(leaf instanceof PartialValue.Choice))
            .map(PrivateArrays::typeOf)
            .toList();
    return leaves.stream()
        .map(leaf -> {
          if (!(leaf instanceof PartialValue.Choice)) {
            return leaf;
          }
          PartialValue converted =
              pe.flow()
                  .dispatch(
                      leaf,
                      each ->
                          PartialValue.of(
                              pe.scalars()
                                  .as(
                                      each,
                                      Typing.common(
                                          Stream.concat(fixed.stream(), Stream.of(typeOf(each)))
                                              .toList()))));
          if (converted instanceof PartialValue.Choice) {
            throw HeddleError.rule(
                    "the type of this array depends on whether an element is " + leaf.describe())
                .withHint("convert that element, as in `f64(...)`");
          }
          return converted;
        })
        .toList();
  }

  private static OperandType typeOf(PartialValue leaf) {
    OperandType type = leaf instanceof ArrayLike array ? array.type() : leaf.operandType();
    if (type == null) {
      throw Constructors.notElement(leaf.describe());
    }
    return type;
  }

  private static long[] shapeOf(PartialValue leaf) {
    return leaf instanceof ArrayLike array ? staticShape(array) : new long[0];
  }

  private static long[] staticShape(ArrayLike array) {
    long[] shape = array.staticShape();
    if (shape == null) {
      throw MemoryOperations.needsStaticShape();
    }
    return shape;
  }

  private void copyInto(View target, ArrayLike source) {
    PartialValue.Lazy elements = pe.arrays().lazy(source);
    ir.forEach(
        source.shape(),
        position ->
            pe.memory()
                .store(
                    target,
                    position,
                    ir.convert(elements.element().apply(position), target.type())));
  }

  /** An integer or a tuple of them. */
  long[] shape(PartialValue value) {
    List<PartialValue> lengths =
        value instanceof PartialValue.Compound(Object kind, List<PartialValue> parts)
                && kind == PartialValue.Plain.TUPLE
            ? parts
            : List.of(value);
    Shapes.checkRank(lengths.size());
    long[] shape = new long[lengths.size()];
    for (int axis = 0; axis < shape.length; axis++) {
      if (!(pe.assumed(pe.scalars().decisive(lengths.get(axis), "a length"))
          instanceof Constant length)) {
        throw MemoryOperations.needsStaticShape();
      }
      shape[axis] = length.bits();
    }
    return shape;
  }

  PartialValue full(long[] shape, PartialValue value) {
    Operand scalar = value.scalar();
    if (scalar == null) {
      throw Constructors.notElement(value.describe());
    }
    return pe.memory().create(scalar.type(), shape, _ -> scalar);
  }

  /** A constructor whose arguments are all static: ordinary code computes the elements. */
  PartialValue precomputed(Builtin builtin, Arguments<PartialValue> arguments) {
    List<@Nullable Object> known = new ArrayList<>();
    for (int i = 0; i < arguments.values().size(); i++) {
      PartialValue argument = arguments.has(i) ? pe.debug().pin(arguments.get(i)) : null;
      if (argument != null && !(argument instanceof Static)) {
        throw HeddleError.rule("the arguments of `" + builtin + "` must be static in a kernel")
            .withHint("loop over a `range` instead");
      }
      known.add(argument instanceof Static(Object value) ? value : null);
    }
    NdArray data =
        ((ArrayValue)
                pe.builtins()
                    .call(
                        builtin,
                        new Arguments<Object>(arguments.parameters(), known),
                        ir.site().span()))
            .data();
    View result = pe.memory().allocatePrivate(data.type(), data.shape());
    for (long k = 0; k < data.size(); k++) {
      pe.memory().store(result, List.of(Constant.i64(k)), new Constant(data.type(), data.load(k)));
    }
    return result;
  }

  PartialValue concat(ArrayLike a, ArrayLike b, long writtenAxis) {
    int axis = Shapes.axis(writtenAxis, a.rank());
    ScalarType type = Typing.common(List.of(a.type(), b.type()));
    View result =
        pe.memory()
            .allocatePrivate(type, Constructors.joined(staticShape(a), staticShape(b), axis));
    copyInto(result, a);
    copyInto(
        result.with(
            ir.apply(Op.MUL, a.shape().get(axis), result.strides().get(axis)),
            b.shape(),
            result.strides()),
        b);
    return result;
  }

  /** Only where the result is a view whatever the launch, since a copy would behave differently. */
  PartialValue reshape(View view, long[] written) {
    long[] from = staticShape(view);
    long[] shape = Shapes.reshaped(from, written);
    if (view.rank() > 1
        && !view.strides().equals(MemoryOperations.constants(Shapes.rowMajorStrides(from)))) {
      throw HeddleError.rule(
              "in a kernel, `reshape` takes a vector or a whole private or shared array")
          .withHint("reshape a `copy`");
    }
    List<Operand> strides =
        MemoryOperations.constants(Shapes.rowMajorStrides(shape)).stream()
            .map(stride -> ir.apply(Op.MUL, stride, view.strides().getLast()))
            .toList();
    return view.with(view.offset(), MemoryOperations.constants(shape), strides);
  }
}
