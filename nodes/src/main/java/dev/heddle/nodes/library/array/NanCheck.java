package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.DeferredComplex;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.LibraryFile;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.stream.Stream;

/** {@code --check-nans} in the interpreter. Operands and results may be deferred arrays. */
public final class NanCheck {
  private NanCheck() {}

  public static HeddleError error(String operation) {
    return HeddleError.value("`" + operation + "` gives NaN here, though no operand is NaN");
  }

  /** Each element of the result is held against the operands' elements at its place. */
  @TruffleBoundary
  public static void ofElements(Fusion fusion, Op op, Object result, Object... operands) {
    if (!hasNan(fusion, result)) {
      return;
    }
    Object isNew = isNan(fusion, result);
    for (Object operand : operands) {
      if (isFloat(operand)) {
        isNew =
            Operators.apply(
                fusion,
                Op.AND,
                List.of(isNew, Operators.apply(fusion, Op.EQ, List.of(operand, operand))));
      }
    }
    if (any(fusion, isNew)) {
      throw error(op.spelling());
    }
  }

  /** Whether a builtin combines elements by itself, rather than in code of the program's. */
  public static boolean combines(Object callee, boolean takesClosure) {
    return callee instanceof ReductionFunction
        || callee == Builtin.DOT
        || callee == Builtin.CUMSUM
        || (!takesClosure
            && (callee == Builtin.MAP || callee == Builtin.REDUCE || callee == Builtin.SCAN));
  }

  @TruffleBoundary
  public static void ofCall(Fusion fusion, Object callee, Object result, Object[] arguments) {
    if (callee instanceof ScalarFunction(Op op) && op != Op.MIN && op != Op.MAX) {
      ofElements(fusion, op, result, arguments);
    } else if (callee instanceof Closure closure) {
      if (LibraryFile.inliningOf(closure.code()) != null
          && Stream.of(arguments).noneMatch(each -> isContainer(ValueKinds.of(each)))) {
        ofWhole(fusion, closure.code().name(), result, arguments);
      }
    } else if (combines(callee, Stream.of(arguments).anyMatch(Closure.class::isInstance))) {
      ofWhole(
          fusion,
          callee instanceof ReductionFunction(Reduction reduction)
              ? reduction.toString()
              : callee.toString(),
          result,
          arguments);
    }
  }

  /** A function of the library may have its NaN from inside such an argument. */
  public static boolean isContainer(String described) {
    return described.matches("a (tuple|list|record|table)");
  }

  /** A NaN anywhere in the operands accounts for all in the result. */
  @TruffleBoundary
  public static void ofWhole(Fusion fusion, String operation, Object result, Object[] operands) {
    if (hasNan(fusion, result) && Stream.of(operands).noneMatch(each -> hasNan(fusion, each))) {
      throw error(operation);
    }
  }

  private static boolean isFloat(Object value) {
    if (value instanceof ComplexValue || value instanceof DeferredComplex) {
      return true;
    }
    DeferredArray array = DeferredArray.from(value);
    OperandType type =
        array != null ? array.type() : Scalars.operandType(ActiveScalar.plain(value));
    return type != null && type.isFloat();
  }

  private static boolean hasNan(Fusion fusion, Object value) {
    return isFloat(value) && any(fusion, isNan(fusion, value));
  }

  private static Object isNan(Fusion fusion, Object value) {
    return Operators.apply(fusion, Op.ISNAN, List.of(value));
  }

  private static boolean any(Fusion fusion, Object truths) {
    return (Boolean)
        (truths instanceof Boolean ? truths : Reductions.whole(fusion, Reduction.ANY, truths));
  }
}
