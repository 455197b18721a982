package dev.heddle.nodes.library.builtin;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.Declaration;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.Topic;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How calls of builtins are matched, alike in ordinary code and in the partial evaluator. */
public final class Signatures {

  private static final Map<Object, Parameters> PARSED = new ConcurrentHashMap<>();

  private Signatures() {}

  /** Given one array, {@code min} and {@code max} are reductions. */
  public static Object meaning(Object callee, int count, List<String> names) {
    if (callee instanceof ScalarFunction(Op op)
        && isExtremum(op)
        && (count < 2 || !names.isEmpty())) {
      return new ReductionFunction(op == Op.MIN ? Reduction.MIN : Reduction.MAX);
    }
    return callee;
  }

  private static boolean isExtremum(Op op) {
    return op == Op.MIN || op == Op.MAX;
  }

  /** Null if it is no builtin or type. */
  public static @Nullable Parameters of(Object callee) {
    boolean callable =
        callee instanceof TypeValue
            || callee instanceof ComplexType
            || (ValueKinds.isFunction(callee) && !(callee instanceof Closure));
    return callable ? PARSED.computeIfAbsent(callee, key -> declaration(key).parameters()) : null;
  }

  /** Takes a builtin function or a type. */
  public static Declaration declaration(Object callee) {
    return switch (callee) {
      case TypeValue(ScalarType type) ->
          new Declaration(Topic.TYPES, type.toString(), "x", type.doc());
      case ComplexType type -> type.declaration();
      case ReductionFunction(Reduction reduction) ->
          new Declaration(
              Topic.REDUCTIONS, reduction.toString(), reduction.signature(), reduction.doc());
      case AtomicFunction(AtomicOp op) ->
          new Declaration(Topic.ATOMICS, op.spelling(), op.signature(), op.doc());
      case ScalarFunction(Op op) ->
          new Declaration(
              op.isMathFunction() ? Topic.MATH : Topic.SCALARS,
              op.spelling(),
              op.signature(),
              op.doc());
      default -> ((Builtin) callee).declaration();
    };
  }

  /** Folds the many operands of {@code min} or {@code max}, typed ones first so literals adapt. */
  public static <T> T applyScalar(
      Op op, List<T> operands, Predicate<T> isLiteral, Function<List<T>, T> apply) {
    if (operands.size() == op.arity()) {
      return apply.apply(operands);
    }
    return operands.stream()
        .sorted(Comparator.comparing(isLiteral::test))
        .reduce((a, b) -> apply.apply(List.of(a, b)))
        .orElseThrow();
  }
}
