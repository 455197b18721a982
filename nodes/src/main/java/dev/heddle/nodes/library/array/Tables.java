package dev.heddle.nodes.library.array;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Sequences;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes tables, and has the rules for their rows that kernels share. */
public final class Tables {
  private Tables() {}

  /** The builtin {@code table}. */
  public static RecordValue of(Fusion fusion, Foreign foreign, Arguments<Object> arguments) {
    Object given = arguments.get(0);
    if (!(given instanceof RecordValue || Containers.hasItems(given))) {
      throw arguments.misfit(0, "a record of columns, or a list of records", ValueKinds.of(given));
    }
    RecordValue columns =
        given instanceof RecordValue record
            ? record
            : columnsOf(fusion, Containers.items(foreign, given));
    List<String> names = columns.names();
    if (names.isEmpty()) {
      throw HeddleError.value("a table needs at least one column");
    }
    for (String name : names) {
      Object column = columns.field(name);
      if (!(column instanceof ArrayValue
          || ComplexValue.isArray(column)
          || (column instanceof TupleValue tuple && areStrings(tuple.elements())))) {
        throw ValueKinds.expected(
            "the column `" + name + "`", "an array, or a tuple of strings", ValueKinds.of(column));
      }
      long rows = Sequences.count(columns.values()[0]);
      if (Sequences.count(column) != rows) {
        throw HeddleError.value(
            "the column `"
                + name
                + "` has "
                + Wording.count(Sequences.count(column), "row")
                + ", but `"
                + names.getFirst()
                + "` has "
                + rows);
      }
    }
    return new RecordValue(names, columns.values(), true);
  }

  private static boolean areStrings(Object[] values) {
    return Stream.of(values).allMatch(String.class::isInstance);
  }

  private static RecordValue columnsOf(Fusion fusion, Object[] rows) {
    if (rows.length == 0) {
      throw HeddleError.value("no records are given, so the table's columns are not known")
          .withHint("give empty columns, as in `table({x: zeros(0)})`");
    }
    List<String> names = rows[0] instanceof RecordValue first ? first.names() : List.of();
    for (Object row : rows) {
      checkRow(
          names, row instanceof RecordValue record ? record.names() : null, ValueKinds.of(row));
    }
    return new RecordValue(
        names,
        names.stream()
            .map(name -> {
              Object[] cells =
                  Stream.of(rows).map(row -> ((RecordValue) row).field(name)).toArray();
              return areStrings(cells)
                  ? new TupleValue(cells)
                  : ComplexArrays.literal(fusion, new long[] {cells.length}, cells);
            })
            .toArray());
  }

  /** {@code fields} is null unless the row is a record. */
  public static void checkRow(List<String> columns, @Nullable List<String> fields, String found) {
    if (fields == null) {
      throw ValueKinds.expected("a row of a table", "a record", found);
    }
    if (fields.size() != columns.size() || !columns.containsAll(fields)) {
      throw HeddleError.type(
          "the table has the columns "
              + String.join(", ", columns)
              + ", but the row has "
              + String.join(", ", fields));
    }
  }

  public static HeddleError oneIndex() {
    return HeddleError.type("a table takes one index, slice, mask or vector of indices")
        .withHint("take a column first, as in `t.pos[i, 0]`");
  }

  public static HeddleError textIsFixed(String column) {
    return HeddleError.type("the column `" + column + "` holds strings, which cannot be changed");
  }
}
