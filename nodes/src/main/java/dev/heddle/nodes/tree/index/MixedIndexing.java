package dev.heddle.nodes.tree.index;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.nodes.library.builtin.Evaluator;
import dev.heddle.nodes.library.builtin.Interpretation;
import dev.heddle.nodes.value.ArrayValue;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code a[...]} where arrays stand beside other subscripts. The library does the picking. */
public final class MixedIndexing<T> {
  private static final String FILE = "library/indexing.hed";

  private final Evaluator<T> evaluator;
  private final List<T> arguments;

  /** {@code view} is the result of the plan's steps, and {@code indices} gives each subscript. */
  public MixedIndexing(
      Evaluator<T> evaluator,
      SubscriptsNode subscripts,
      IndexPlan plan,
      T array,
      T view,
      IntFunction<T> indices) {
    this.evaluator = evaluator;
    List<T> picks =
        plan.picks().stream()
            .map(pick ->
                evaluator.tuple(
                    List.of(
                        indices.apply(pick.subscript()),
                        evaluator.constant((long) pick.place()),
                        evaluator.constant((long) pick.axis()))))
            .toList();
    arguments =
        List.of(
            view,
            evaluator.tuple(picks),
            evaluator.constant(plan.areAdjacent()),
            array,
            evaluator.constant(subscripts.subject()));
  }

  @TruffleBoundary
  static MixedIndexing<Object> of(IndexNode node, ArrayValue array, @Nullable Object[] values) {
    IntFunction<Object> indices = i -> Objects.requireNonNull(values[SubscriptsNode.PARTS * i]);
    IndexPlan plan =
        IndexPlan.of(
            node.subscripts(),
            array.data().rank(),
            i ->
                indices.apply(i) instanceof ArrayValue index
                    ? IndexPlan.width(index.data().type(), index.data().rank())
                    : IndexPlan.NO_ARRAY);
    return new MixedIndexing<>(
        new Interpretation(node.context().fusion(), node),
        node.subscripts(),
        plan,
        array,
        array.with(node.subscripts().view(array.data(), values, plan)),
        indices);
  }

  @TruffleBoundary
  public T read() {
    return evaluator.call(FILE, "gather", arguments);
  }

  @TruffleBoundary
  public void write(T value) {
    evaluator.call(FILE, "scatter", Stream.concat(arguments.stream(), Stream.of(value)).toList());
  }
}
