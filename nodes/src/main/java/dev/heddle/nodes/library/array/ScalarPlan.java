package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.ExactIntegers;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.runtime.TieredMath;
import dev.heddle.nodes.value.Scalars;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operation resolved for the types of its operands and the values of its literals. Graal folds a
 * constant plan down to a few class checks and the arithmetic.
 */
public record ScalarPlan(
    Input first,
    Input second,
    Input third,
    Operation operation,
    @Nullable TieredMath math,
    @Nullable Object constant) {

  /** An operand of type {@code from}, or else exactly {@code literal}, whose value is known. */
  record Input(@Nullable ScalarType from, @Nullable Object literal, long literalBits) {
    @SuppressWarnings("ReferenceEquality") // Identity is what compiled code can fold.
    boolean accepts(@Nullable Object value) {
      return from == null ? value == literal : Scalars.is(value, from);
    }

    long bits(@Nullable Object value, ScalarType to) {
      return from == null || value == null
          ? literalBits
          : Conversions.convert(from, to, Scalars.bits(value, from));
    }
  }

  /** Null unless every operand is a scalar or a literal. Those past the arity are null. */
  @TruffleBoundary
  public static @Nullable ScalarPlan of(
      Prelude prelude, Op op, @Nullable Object a, @Nullable Object b, @Nullable Object c) {
    @Nullable Object[] operands = {a, b, c};
    List<OperandType> types = new ArrayList<>();
    for (int i = 0; i < op.arity(); i++) {
      OperandType type = Scalars.operandType(operands[i]);
      if (type == null) {
        return null;
      }
      types.add(type);
    }
    Operation operation = Typing.resolve(op, types);
    Object constant = exact(operation, types);
    Input[] inputs = new Input[3];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] =
          operands[i] instanceof Literal literal
              ? new Input(null, literal, constant != null ? 0 : operation.bitsOf(i, literal))
              : new Input(Scalars.typeOf(operands[i]), null, 0);
    }
    TieredMath math = prelude.tiered(operation);
    ScalarPlan plan = new ScalarPlan(inputs[0], inputs[1], inputs[2], operation, math, constant);
    if (constant == null && types.stream().allMatch(Literal.class::isInstance)) {
      Object result = plan.apply(a, b, c);
      ScalarType type = operation.result();
      return new ScalarPlan(
          inputs[0],
          inputs[1],
          inputs[2],
          operation,
          null,
          type == ScalarType.BOOL ? result : Literal.of(type, Scalars.bits(result, type)));
    }
    return plan;
  }

  /** The result where integer literals decide it without being cut to 64 bits. */
  private static @Nullable Object exact(Operation operation, List<OperandType> types) {
    if (!types.stream().allMatch(Literal.Whole.class::isInstance)) {
      return Typing.decided(operation.op(), types);
    }
    List<BigInteger> values = types.stream().map(type -> ((Literal.Whole) type).value()).toList();
    if (operation.op().isComparison()) {
      return operation.op().holdsFor(values.getFirst().compareTo(values.getLast()));
    }
    BigInteger result = ExactIntegers.apply(operation.op(), values);
    return result == null ? null : new Literal.Whole(result);
  }

  public boolean accepts(@Nullable Object a, @Nullable Object b, @Nullable Object c) {
    return first.accepts(a) && second.accepts(b) && third.accepts(c);
  }

  public Object apply(@Nullable Object a, @Nullable Object b, @Nullable Object c) {
    if (constant != null) {
      return constant;
    }
    long x = first.bits(a, operation.first());
    long y = second.bits(b, operation.second());
    long z = third.bits(c, operation.third());
    return Scalars.box(operation.result(), Prelude.evaluate(operation, math, x, y, z));
  }
}
