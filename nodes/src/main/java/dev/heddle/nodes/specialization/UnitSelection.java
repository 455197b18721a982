package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Selection;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.index.SubscriptsNode;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code a[mask]} and {@code a[indices]} in ordinary code, as {@link Selection} defines them. */
final class UnitSelection {
  /** The interpreter takes one with more elements, since its kernels use all cores. */
  private static final Constant LARGEST = Constant.i64(1 << 20);

  private static final Constant ZERO = Constant.i64(0);

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final View array;
  private final View selector;
  private final SubscriptsNode subscripts;
  private final Callbacks.Fallback reading;
  private final List<PartialValue> operands;
  private final boolean isMask;
  private final List<Operand> row;

  /**
   * Checks a mask's shape. {@code reading} and its {@code operands} are how the interpreter reads
   * the selection.
   */
  UnitSelection(
      UnitEvaluator pe,
      IrBuilder ir,
      View array,
      View selector,
      SubscriptsNode subscripts,
      Callbacks.Fallback reading,
      List<PartialValue> operands) {
    this.pe = pe;
    this.ir = ir;
    this.array = array;
    this.selector = selector;
    this.subscripts = subscripts;
    this.reading = reading;
    this.operands = operands;
    isMask = selector.type() == ScalarType.BOOL;
    int axes = isMask ? selector.rank() : 1;
    if (axes > array.rank()) {
      throw pe.host().fail(reading, operands);
    }
    row = array.shape().subList(axes, array.rank());
    if (isMask) {
      pe.host()
          .failUnless(
              IntStream.range(0, axes)
                  .mapToObj(
                      axis -> ir.apply(Op.EQ, selector.shape().get(axis), array.shape().get(axis)))
                  .reduce(Constant.TRUE, (a, b) -> ir.apply(Op.AND, a, b)),
              reading,
              operands);
    } else {
      Selection.checkIndexType(selector.type());
      Shapes.checkRank(selector.rank() + row.size());
    }
    pe.memory().checkReadable(selector);
  }

  private Operand isSmall() {
    return ir.apply(Op.LE, ir.apply(Op.MUL, ir.size(selector.shape()), ir.size(row)), LARGEST);
  }

  PartialValue read() {
    List<Long> lengths =
        WordLayout.lengthsOf(
            join(
                isMask ? List.of(Constant.i64(Representation.ANY_LENGTH)) : selector.shape(), row));
    return pe.flow()
        .branch(
            isSmall(),
            this::gather,
            () ->
                pe.host()
                    .call(
                        reading.giving(
                            new Representation.Array(array.type(), lengths, true, false)),
                        operands));
  }

  private List<Operand> shape() {
    if (!isMask) {
      return join(selector.shape(), row);
    }
    return join(
        List.of(
            Objects.requireNonNull(
                new FusedReductions(pe, ir).reduce(Reduction.SUM, selector, null).scalar())),
        row);
  }

  private View gather() {
    View result = pe.memory().allocate(array.type(), shape(), false);
    pe.memory().checkReadable(array);
    if (isMask && row.isEmpty()) {
      compress(result);
    } else {
      eachElement(
          result.shape().getFirst(),
          (own, selected) -> pe.memory().store(result, selected, pe.memory().load(array, own)));
    }
    return result;
  }

  /**
   * Every element is stored, and the next overwrites it unless it was chosen, since a processor
   * cannot foresee a branch on the mask.
   */
  private void compress(View result) {
    Variable taken = ir.slot(ZERO);
    ir.forEach(
        selector.shape(),
        position ->
            ir.when(
                ir.apply(Op.LT, taken, result.shape().getFirst()),
                () -> {
                  pe.memory().store(result, List.of(taken), pe.memory().load(array, position));
                  ir.assign(
                      taken,
                      ir.apply(
                          Op.ADD,
                          taken,
                          ir.convert(pe.memory().load(selector, position), ScalarType.I64)));
                }));
  }

  /**
   * Visits the chosen elements in order, with their positions in the array and in the selection.
   */
  private void eachElement(Operand count, BiConsumer<List<Operand>, List<Operand>> visitor) {
    Variable taken = ir.slot(ZERO);
    ir.forEach(
        selector.shape(),
        position -> {
          Operand chosen = pe.memory().load(selector, position);
          if (isMask) {
            // Another thread may have changed the mask since it was counted.
            ir.when(
                ir.apply(Op.AND, chosen, ir.apply(Op.LT, taken, count)),
                () -> {
                  ir.forEach(
                      row,
                      inner -> visitor.accept(join(position, inner), join(List.of(taken), inner)));
                  ir.assign(taken, ir.apply(Op.ADD, taken, Constant.i64(1)));
                });
          } else {
            List<Operand> index = List.of(checked(chosen));
            ir.forEach(row, inner -> visitor.accept(join(index, inner), join(position, inner)));
          }
        });
  }

  private Operand checked(Operand index) {
    return pe.views().position(array, 0, subscripts, PartialValue.of(index));
  }

  /**
   * Assigns the value, or with {@code op} updates by it at the site {@code update}. {@code
   * interpreted} has the interpreter do the same.
   */
  PartialValue change(
      @Nullable Op op, Site update, PartialValue value, Supplier<PartialValue> interpreted) {
    PartialValue given = pe.arrays().stored(value);
    if (HeapMemory.isReadOnly(array)) {
      throw HeddleError.rule("the array may be read-only");
    }
    Operand scalar = given.scalar();
    if (op == null && isMask && scalar != null) {
      blend(scalar);
      return PartialValue.Static.NONE;
    }
    boolean isUniform =
        op == null && isMask && given instanceof ArrayLike values && values.rank() <= row.size();
    return isUniform
        ? interpreted.get()
        : pe.flow()
            .branch(
                isSmall(),
                () ->
                    pe.at(
                        ir.site(),
                        () -> {
                          PartialValue source = given;
                          if (op != null) {
                            View old = gather();
                            source =
                                pe.at(update, () -> pe.scalars().operate(op, List.of(old, given)));
                          }
                          scatter(source);
                          return PartialValue.Static.NONE;
                        }),
                interpreted);
  }

  private void blend(Operand value) {
    Conversions.checkStore(value.type(), array.type());
    Operand stored = ir.convert(value, array.type());
    View mask =
        selector.with(
            selector.offset(),
            join(selector.shape(), Collections.nCopies(row.size(), Constant.i64(1))),
            join(selector.strides(), Collections.nCopies(row.size(), ZERO)));
    pe.arrays()
        .assign(
            array,
            pe.arrays()
                .expression(
                    array.type(),
                    array.shape(),
                    elements -> ir.select(elements.apply(mask), stored, elements.apply(array)),
                    Stream.of(mask, array).distinct().toList()));
  }

  /** Through copies, since the values and the selector may be views of the array. */
  private void scatter(PartialValue value) {
    if (!isMask) {
      ir.forEach(selector.shape(), position -> checked(pe.memory().load(selector, position)));
    }
    View values = pe.memory().allocate(array.type(), shape(), false);
    pe.arrays().assign(values, value);
    UnitSelection fixed =
        new UnitSelection(
            pe,
            ir,
            array,
            pe.arrays().copy(pe.arrays().fused(selector)),
            subscripts,
            reading,
            operands);
    pe.memory().checkWritable(array, null);
    fixed.eachElement(
        values.shape().getFirst(),
        (own, selected) -> pe.memory().store(array, own, pe.memory().load(values, selected)));
  }

  private static List<Operand> join(List<Operand> first, List<Operand> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
