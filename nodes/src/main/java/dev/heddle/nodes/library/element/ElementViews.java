package dev.heddle.nodes.library.element;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.GatheredRows;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.Operation;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.ElementParts;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * What each interpreted element sees, and what follows when it ends: the twin of the code that
 * {@code partial} generates. The elements must come in order.
 */
public final class ElementViews {
  private final ElementSchedule schedule;
  private final List<ElementBinding> bindings;

  /** For each binding, how many of its updates have been staged. */
  private final long[] staged;

  public ElementViews(ElementSchedule schedule) {
    this.schedule = schedule;
    bindings = schedule.set().bindings();
    staged = new long[bindings.size()];
  }

  /** Runs {@code body} with the launch's arguments as this element sees them. */
  public void run(long element, Object[] arguments, Consumer<Object[]> body) {
    Object[] own = arguments.clone();
    NdArray[] views = new NdArray[bindings.size()];
    for (int i = 0; i < views.length; i++) {
      views[i] = view(bindings.get(i), element);
    }
    Iterator<ElementBinding> next = bindings.iterator();
    for (int position = 0; position < own.length; position++) {
      if (own[position] instanceof ElementArgument) {
        own[position] = seen(next.next(), views);
      } else if (own[position] instanceof ElementParts parts) {
        own[position] = parts.seen(_ -> seen(next.next(), views));
      }
    }
    body.accept(own);
    for (int i = 0; i < views.length; i++) {
      if (bindings.get(i).collects()) {
        scatter(i, element, views[i]);
      }
    }
  }

  private static ArrayValue seen(ElementBinding binding, NdArray[] views) {
    Access access = binding.access();
    return new ArrayValue(
        views[binding.number()], access != null && access.accumulates() ? access : null);
  }

  private NdArray view(ElementBinding binding, long element) {
    ElementArgument argument = binding.argument();
    NdArray array = binding.array();
    if (binding.collects()) {
      return cleared(binding, NdArray.zeros(array.type(), argument.shape()));
    }
    return switch (binding.route()) {
      case ROW -> row(array, element);
      case VIA ->
          argument.gathers()
              ? GatheredRows.rows(array, rowsOf(argument, element))
              : row(array, rowsOf(argument, element)[0]);
      case WHOLE ->
          schedule.sumOf(binding) instanceof OrderedSum.Whole sum ? partial(sum, element) : array;
    };
  }

  private NdArray partial(OrderedSum.Whole sum, long element) {
    long[] shape = sum.binding().array().shape();
    NdArray copy =
        sum.partials()
            .view(
                element / schedule.runLength() * Shapes.size(shape),
                shape,
                Shapes.rowMajorStrides(shape));
    return element % schedule.runLength() == 0 ? cleared(sum.binding(), copy) : copy;
  }

  private static NdArray cleared(ElementBinding binding, NdArray dense) {
    long identity = Objects.requireNonNull(binding.access()).identity(dense.type());
    for (long i = 0; i < dense.size(); i++) {
      dense.store(dense.offset() + i, identity);
    }
    return dense;
  }

  private static NdArray row(NdArray array, long row) {
    return array.rank() > 1
        ? array.select(0, row)
        : array.view(array.offset() + row * array.stride(0), new long[] {1}, new long[] {1});
  }

  /** Read in runs, of which a race check is not told: no statement of the kernel reads them. */
  private static long[] rowsOf(ElementArgument via, long element) {
    NdArray entries = row(via.requireMap(), element);
    long[] rows = new long[Math.toIntExact(via.slots())];
    Arrays.setAll(rows, slot -> entries.loadRun(entries.offset() + slot * entries.stride(0), 1)[0]);
    return rows;
  }

  private void scatter(int index, long element, NdArray updates) {
    ElementBinding binding = bindings.get(index);
    long[] rows = rowsOf(binding.argument(), element);
    int width = (int) binding.argument().width();
    Operation combiner =
        Operation.of(Objects.requireNonNull(binding.access()).combiner(), updates.type());
    for (int slot = 0; slot < rows.length; slot++) {
      long[] update = updates.loadRun((long) slot * width, width);
      if (schedule.sumOf(binding) instanceof OrderedSum.Mapped sum
          && sum.plan().isStaged().load(element * rows.length + slot) != 0) {
        sum.stage().storeRun(sum.plan().places().load(staged[index]++) * width, update);
        continue;
      }
      NdArray row = row(binding.array(), rows[slot]);
      Cursor cursor = new Cursor(row);
      for (long value : update) {
        long at = cursor.next();
        row.store(at, combiner.apply(row.load(at), value, 0));
      }
    }
  }
}
