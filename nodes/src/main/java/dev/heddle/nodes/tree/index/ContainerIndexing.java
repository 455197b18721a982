package dev.heddle.nodes.tree.index;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Containers;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.array.Tables;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Indexes lists, records, tables and complex arrays. The last two pass the subscripts on to each
 * column or part.
 */
final class ContainerIndexing {
  private final IndexNode node;
  private final SubscriptsNode subscripts;
  private final @Nullable Object[] values;

  /** {@code values} are the node's subscripts. */
  ContainerIndexing(IndexNode node, @Nullable Object[] values) {
    this.node = node;
    this.values = values;
    subscripts = node.subscripts();
  }

  static boolean takes(Object container) {
    return container instanceof RecordValue
        || container instanceof ListValue
        || ComplexValue.isArray(container);
  }

  @TruffleBoundary
  Object read(Object container) {
    if (container instanceof ComplexValue complex) {
      return complex.map(part -> node.read(part, values));
    }
    if (container instanceof ListValue list) {
      return subscripts.count() == 1 && subscripts.isSlice(0)
          ? new ListValue(subscripts.tupleSlice(List.of(list.frozen().elements()), values))
          : list.get(position(list));
    }
    RecordValue record = (RecordValue) container;
    if (!selectsRows(record)) {
      return record.field(key());
    }
    String only = node.field();
    List<String> names =
        only != null && record.names().contains(only) ? List.of(only) : record.names();
    return new RecordValue(
        names,
        names.stream().map(name -> rows(record.field(name))).toArray(),
        subscripts.isSlice(0) || values[0] instanceof ArrayValue);
  }

  private Object rows(Object column) {
    if (column instanceof TupleValue strings && values[0] instanceof ArrayValue) {
      NdArray numbers = NdArray.zeros(ScalarType.I64, strings.elements().length);
      Cursor out = new Cursor(numbers);
      LongStream.range(0, numbers.size()).forEach(out::write);
      NdArray chosen = ((ArrayValue) node.read(new ArrayValue(numbers), values)).data();
      return new TupleValue(
          LongStream.range(0, chosen.size())
              .mapToObj(i ->
                  strings.elements()[(int) chosen.load(chosen.offset() + i * chosen.stride(0))])
              .toArray());
    }
    return node.read(column, values);
  }

  private boolean selectsRows(RecordValue record) {
    if (!record.isTable() || (subscripts.selectsElement(1) && values[0] instanceof String)) {
      return false;
    }
    subscripts.refuseAxisChanges();
    if (subscripts.count() > 1
        || (values[0] instanceof ArrayValue selector && selector.data().rank() > 1)) {
      throw Tables.oneIndex();
    }
    return true;
  }

  private String key() {
    if (subscripts.selectsElement(1) && values[0] instanceof String name) {
      return name;
    }
    throw Containers.notFieldName(
        subscripts.selectsElement(1)
            ? ValueKinds.of(Objects.requireNonNull(values[0]))
            : "a slice or several indices");
  }

  private int position(ListValue list) {
    if (!subscripts.selectsElement(1)) {
      throw HeddleError.type("a list takes one index, or to read also a slice");
    }
    long index = Scalars.integer(Objects.requireNonNull(values[0]), "an index");
    long position = subscripts.countsFromEnd(0) && index < 0 ? index + list.size() : index;
    if (position < 0 || position >= list.size()) {
      throw HeddleError.value(
          "index "
              + index
              + " is out of bounds for a list of "
              + Wording.count(list.size(), "value"));
    }
    return (int) position;
  }

  /** The array that {@code t[i].name} stands in; null for any other target. */
  @TruffleBoundary
  @Nullable Object column(Object container) {
    String name = node.field();
    return name != null && container instanceof RecordValue record && selectsRows(record)
        ? changeable(record, name)
        : null;
  }

  private static Object changeable(RecordValue table, String name) {
    if (table.field(name) instanceof TupleValue) {
      throw Tables.textIsFixed(name);
    }
    return table.field(name);
  }

  /** {@code store} writes a value to the selected rows of a column. */
  @TruffleBoundary
  void write(Object container, Object value, BiConsumer<Object, Object> store) {
    if (container instanceof ListValue list) {
      list.set(position(list), node.context().fusion().force(value));
      node.context().fusion().traced().noteChanged(list);
      return;
    }
    RecordValue table = (RecordValue) container;
    if (!selectsRows(table)) {
      throw ValueKinds.immutable(key());
    }
    Tables.checkRow(
        table.names(), value instanceof RecordValue row ? row.names() : null, ValueKinds.of(value));
    RecordValue row = (RecordValue) value;
    for (String name : table.names()) {
      if (changeable(table, name) instanceof ArrayValue column) {
        Elementwise.checkStore(row.field(name), column.data().type());
      }
    }
    table.names().forEach(name -> store.accept(changeable(table, name), row.field(name)));
  }
}
