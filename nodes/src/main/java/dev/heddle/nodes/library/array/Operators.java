package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.NumberText;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.complex.ComplexMath;
import dev.heddle.nodes.library.fusion.Deferred;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each operator does with each kind of value. */
public final class Operators {
  private Operators() {}

  @TruffleBoundary
  public static Object apply(
      Fusion fusion, Op op, Object a, @Nullable Object b, @Nullable Object c) {
    return apply(fusion, op, b == null ? List.of(a) : c == null ? List.of(a, b) : List.of(a, b, c));
  }

  /**
   * Operands may be literals, and the result is one if they all are. An array that it gives is
   * {@link DeferredArray}.
   */
  @TruffleBoundary
  public static Object apply(Fusion fusion, Op op, List<Object> operands) {
    Object a = operands.getFirst();
    Object b = operands.size() > 1 ? operands.get(1) : null;
    Object c = operands.size() > 2 ? operands.get(2) : null;
    ScalarPlan plan = ScalarPlan.of(fusion.prelude(), op, a, b, c);
    if (plan != null) {
      return plan.apply(a, b, c);
    }
    Object active =
        ActiveScalars.isAmong(a, b, c) ? ActiveScalars.apply(fusion, op, operands) : null;
    if (active != null) {
      return active;
    }
    if (isElementwise(a) && isElementwise(b) && isElementwise(c)) {
      return Elementwise.apply(fusion, op, operands);
    }
    Object complex = new ComplexMath<>(new ConcreteReals(fusion)).apply(op, operands);
    if (complex != null) {
      return complex;
    }
    if (operands.stream().anyMatch(Deferred.class::isInstance)) {
      return apply(fusion, op, operands.stream().map(fusion::force).toList());
    }
    if (op == Op.EQ || op == Op.NE) {
      return equal(fusion, a, operands.getLast()) == (op == Op.EQ);
    }
    if (op == Op.ADD && a instanceof String left && b instanceof String right) {
      return left + right;
    }
    if (op == Op.ADD && a instanceof TupleValue left && b instanceof TupleValue right) {
      return new TupleValue(
          Stream.concat(Stream.of(left.elements()), Stream.of(right.elements())).toArray());
    }
    throw misfit(op, operands.stream().map(ValueKinds::of).toList());
  }

  static boolean isElementwise(@Nullable Object operand) {
    return operand == null
        || operand instanceof ArrayValue
        || operand instanceof DeferredArray
        || Scalars.operandType(ActiveScalar.plain(operand)) != null;
  }

  public static HeddleError misfit(Op op, List<String> kinds) {
    return Typing.misfit(op.spelling(), kinds)
        .withHint(
            op == Op.ADD && kinds.contains("a string")
                ? "convert with `str(...)`, or use an f-string"
                : null);
  }

  private static boolean equal(Fusion fusion, Object a, Object b) {
    if (isNumber(a) && isNumber(b)) {
      return (Boolean) apply(fusion, Op.EQ, List.of(a, b));
    }
    if ((a instanceof ArrayValue || ComplexValue.isArray(a))
        && (b instanceof ArrayValue || ComplexValue.isArray(b))) {
      throw nestedArrays();
    }
    TruffleSafepoint.poll(null);
    if (a instanceof ListValue first && b instanceof ListValue second) {
      return first.equals(second) || equal(fusion, first.frozen(), second.frozen());
    }
    if (a instanceof TupleValue first && b instanceof TupleValue second) {
      Object[] left = first.elements();
      Object[] right = second.elements();
      return left.length == right.length
          && IntStream.range(0, left.length).allMatch(i -> equal(fusion, left[i], right[i]));
    }
    if (a instanceof RecordValue first && b instanceof RecordValue right) {
      List<String> names = first.names();
      Object[] left = first.values();
      return Set.copyOf(names).equals(Set.copyOf(right.names()))
          && IntStream.range(0, left.length)
              .allMatch(
                  i -> equal(fusion, left[i], right.values()[right.names().indexOf(names.get(i))]));
    }
    return a.equals(b);
  }

  private static boolean isNumber(Object value) {
    return Scalars.operandType(ActiveScalar.plain(value)) != null
        || (value instanceof ComplexValue complex && complex.rank() == 0);
  }

  public static HeddleError nestedArrays() {
    return HeddleError.type("`==` cannot compare arrays inside tuples, lists or records")
        .withHint("compare the arrays themselves: `all(a == b)`");
  }

  /** What calling a type does. */
  @TruffleBoundary
  public static Object convert(Object value, ScalarType to) {
    DeferredArray array = DeferredArray.from(value);
    if (array != null) {
      return array.as(to);
    }
    if (value instanceof String text) {
      return Scalars.box(to, NumberText.parse(to, text));
    }
    if (Scalars.typeOf(value) == null) {
      throw ValueKinds.cannotConvert(ValueKinds.of(value), to);
    }
    return Scalars.box(to, Scalars.convert(value, to));
  }
}
