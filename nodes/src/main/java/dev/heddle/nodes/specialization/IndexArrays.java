package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Selection;
import dev.heddle.nodes.specialization.PartialValue.Lazy;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.index.SubscriptsNode;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** {@code a[indices]} inside a work-item, as {@link Selection} defines it. */
final class IndexArrays {
  private final PartialEvaluator pe;
  private final IrBuilder ir;
  private final View array;
  private final SubscriptsNode subscripts;
  private final Lazy indices;
  private final List<Operand> shape;

  IndexArrays(
      PartialEvaluator pe,
      IrBuilder ir,
      View array,
      SubscriptsNode subscripts,
      PartialValue.ArrayLike selector) {
    checkType(selector.type());
    this.pe = pe;
    this.ir = ir;
    this.array = array;
    this.subscripts = subscripts;
    indices = pe.arrays().lazy(selector);
    shape = Stream.concat(indices.shape().stream(), array.shape().stream().skip(1)).toList();
    Shapes.checkRank(shape.size());
    ir.forEach(indices.shape(), position -> row(indices, position));
  }

  static void checkType(ScalarType type) {
    if (type == ScalarType.BOOL) {
      throw HeddleError.rule("a mask cannot be an index in a kernel")
          .withHint("use `where`, or a loop with `if`");
    }
    Selection.checkIndexType(type);
  }

  /** Each use checks its index again, since another work-item may have changed it. */
  private Operand row(Lazy source, List<Operand> position) {
    return pe.views()
        .position(
            array,
            0,
            subscripts,
            PartialValue.of(source.element().apply(position.subList(0, source.rank()))));
  }

  private List<Operand> place(Lazy source, List<Operand> position) {
    return Stream.concat(Stream.of(row(source, position)), position.stream().skip(source.rank()))
        .toList();
  }

  Lazy read() {
    pe.memory().checkReadable(array);
    pe.willRead(array);
    // No element is read from its own position, so no source counts as an assignment's target
    // itself.
    List<View> sources =
        Stream.concat(Stream.of(array), indices.sources().stream())
            .map(view -> view.with(view.offset(), List.of(), List.of()))
            .toList();
    return pe.arrays()
        .make(
            array.type(),
            shape,
            position -> pe.memory().load(array, place(indices, position)),
            sources);
  }

  /** Lets {@code change} work on a private copy of the rows, and stores that. */
  void change(boolean readsOld, Consumer<View> change) {
    Lazy fixed = pe.arrays().lazy((View) pe.arrays().stored(indices));
    View rows =
        readsOld
            ? (View) pe.arrays().stored(read())
            : pe.memory()
                .allocatePrivate(
                    array.type(), array.with(array.offset(), shape, shape).staticShape());
    change.accept(rows);
    pe.memory().checkWritable(array, null);
    ir.forEach(
        shape,
        position ->
            pe.memory().store(array, place(fixed, position), pe.memory().load(rows, position)));
  }
}
