package dev.heddle.nodes.library.builtin;

import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.ReductionFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The forms of primitive operations that the library builds from the plain ones. */
public final class LibraryForms<T> {
  private static final String FILE = "library/forms.hed";
  private static final String SPARSE = "library/sparse.hed";
  private static final String TUPLE = "a tuple";
  private static final List<String> SPARSE_FIELDS = List.of("shape", "by_rows", "by_columns");

  private final Evaluator<T> evaluator;
  private final T none;

  public LibraryForms(Evaluator<T> evaluator) {
    this.evaluator = evaluator;
    none = evaluator.constant(None.VALUE);
  }

  public static boolean concerns(Object callee) {
    return callee instanceof ReductionFunction
        || callee == Builtin.SORT
        || callee == Builtin.ARGSORT
        || callee == Builtin.CONCAT;
  }

  /** Null for a plain call. {@code plain} makes one. */
  public @Nullable T call(Object callee, Arguments<T> arguments, Function<Arguments<T>, T> plain) {
    if (callee instanceof ReductionFunction) {
      return reduce(callee, arguments, plain);
    }
    if ((callee == Builtin.SORT || callee == Builtin.ARGSORT) && arguments.given().size() > 1) {
      return evaluator.call(
          FILE,
          "sort_along",
          List.of(
              arguments.get(0),
              arguments.get(1, evaluator.constant(-1L)),
              arguments.get(2, evaluator.constant(false)),
              evaluator.constant(callee == Builtin.ARGSORT)));
    }
    if (callee == Builtin.CONCAT
        && (!arguments.has(1) || evaluator.describe(arguments.get(0)).matches(TUPLE + "|a list"))) {
      return evaluator.call(
          FILE,
          "concat_all",
          List.of(arguments.get(0), arguments.get(1, arguments.get(2, evaluator.constant(0L)))));
    }
    return null;
  }

  private @Nullable T reduce(
      Object callee, Arguments<T> arguments, Function<Arguments<T>, T> plain) {
    int keeps = arguments.values().size() - 1;
    T axis = arguments.get(1, none);
    boolean isNone = arguments.has(1) && none.equals(axis);
    int rank =
        isNone || arguments.has(keeps) || arguments.has(1) ? evaluator.rank(arguments.get(0)) : 0;
    if (rank == 0) {
      return null;
    }
    if (evaluator.describe(axis).equals(TUPLE)) {
      return evaluator.call(
          FILE,
          "reduce_axes",
          List.of(
              evaluator.constant(callee),
              evaluator.constant(arguments.parameters().function()),
              arguments.get(0),
              axis,
              keeps > 2 ? arguments.get(2, none) : none,
              arguments.get(keeps, evaluator.constant(false))));
    }
    if (!isNone && !arguments.has(keeps)) {
      return null;
    }
    // The plain reduction still fuses with its operand.
    List<@Nullable T> values = new ArrayList<>(arguments.values());
    values.set(1, isNone ? null : values.get(1));
    values.set(keeps, null);
    T result = plain.apply(new Arguments<>(arguments.parameters(), values));
    return arguments.has(keeps)
        ? evaluator.call(
            FILE,
            "kept",
            List.of(result, evaluator.constant((long) rank), axis, arguments.get(keeps)))
        : result;
  }

  /** {@code a @ b} for stacks of matrices and sparse ones; null for others. */
  public @Nullable T multiply(T a, T b) {
    int lesser = Math.min(evaluator.rank(a), evaluator.rank(b));
    int greater = Math.max(evaluator.rank(a), evaluator.rank(b));
    if (lesser > 0) {
      return greater > 2 ? evaluator.call("library/products.hed", "matmul", List.of(a, b)) : null;
    }
    return greater > 0 && evaluator.describe(evaluator.rank(a) == 0 ? a : b).equals("a record")
        ? evaluator.call(SPARSE, "product", List.of(a, b))
        : null;
  }

  /** The member of a record that is no field: a sparse matrix's {@code T}. Null for any other. */
  public @Nullable T member(T record, List<String> fields, String name) {
    return name.equals("T") && fields.equals(SPARSE_FIELDS)
        ? evaluator.call(SPARSE, "transposed", List.of(record))
        : null;
  }
}
