package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.library.fusion.TracedArrays;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Operations on scalars of which one is an {@link ActiveScalar}. */
public final class ActiveScalars {
  private ActiveScalars() {}

  public static boolean isAmong(Object a, @Nullable Object b, @Nullable Object c) {
    return a instanceof ActiveScalar || b instanceof ActiveScalar || c instanceof ActiveScalar;
  }

  /** Null unless all operands are scalars or literals. */
  static @Nullable Object apply(Fusion fusion, Op op, List<Object> operands) {
    List<Object> plain = operands.stream().map(ActiveScalar::plain).toList();
    List<OperandType> types = new ArrayList<>();
    for (Object operand : plain) {
      OperandType type = Scalars.operandType(operand);
      if (type == null) {
        return null;
      }
      types.add(type);
    }
    Operation operation = Typing.resolve(op, types);
    if (!operation.result().isFloat()) {
      return Operators.apply(fusion, op, plain);
    }
    return fusion
        .traced()
        .scalar(
            new Term.Apply(
                operation,
                IntStream.range(0, operands.size())
                    .mapToObj(i -> TracedArrays.termOf(operands.get(i), operation.operand(i)))
                    .toList()));
  }

  /** As {@link Operators#convert}, for any value. */
  @TruffleBoundary
  public static Object convert(Fusion fusion, Object value, ScalarType to) {
    return value instanceof ActiveScalar active && active.cell().type() != to
        ? fusion.traced().scalar(TracedArrays.termOf(value, to))
        : value instanceof ActiveScalar ? value : Operators.convert(value, to);
  }

  /**
   * The numbers from {@code first} in equal steps, which {@code values} has without their
   * derivative.
   */
  static ArrayValue sequence(Fusion fusion, ArrayValue values, Object first, Object step) {
    if (!isAmong(first, step, null) || !values.data().type().isFloat()) {
      return values;
    }
    Object places =
        Constructors.sequence(fusion, values.data().size(), ScalarType.F64, 0.0, 1.0, null);
    Object smooth =
        Operators.apply(
            fusion, Op.ADD, first, Operators.apply(fusion, Op.MUL, places, step, null), null);
    return (ArrayValue)
        fusion.force(
            Operators.apply(
                fusion,
                Op.WITH_SLOPE,
                values,
                Operators.convert(smooth, values.data().type()),
                null));
  }
}
