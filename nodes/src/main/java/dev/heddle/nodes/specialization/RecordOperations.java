package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.syntax.NameList;
import dev.heddle.nodes.library.array.Containers;
import dev.heddle.nodes.library.array.Tables;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.Fields;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ValueKinds;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Records and tables, as {@code ContainerIndexing} and {@link MergeNode} define them. */
final class RecordOperations {
  /** What a kernel has in place of a column of strings. */
  enum Unreadable {
    TEXT
  }

  private RecordOperations() {}

  static HeddleError unreadable() {
    return HeddleError.rule("a kernel cannot read a column of strings");
  }

  static PartialValue readable(PartialValue value) {
    if (value instanceof Static(Unreadable _)) {
      throw unreadable();
    }
    return value;
  }

  static boolean isTable(PartialValue value) {
    return value instanceof Compound(Fields fields, var _) && fields.isTable();
  }

  private static List<String> names(Compound record) {
    return ((Fields) record.kind()).names();
  }

  /** The builtin {@code fields}. */
  static PartialValue names(Arguments<PartialValue> arguments) {
    if (arguments.get(0) instanceof Compound(Fields fields, var _)) {
      return PartialValue.tuple(fields.names().stream().<PartialValue>map(Static::new).toList());
    }
    throw arguments.misfit(0, "a record or a table", arguments.get(0).describe());
  }

  static PartialValue field(Compound record, String name) {
    int position = names(record).indexOf(name);
    if (position < 0) {
      throw ValueKinds.noMember(record.describe(), name, names(record));
    }
    return readable(record.parts().get(position));
  }

  static PartialValue merge(List<PartialValue> records) {
    Map<String, PartialValue> merged = new LinkedHashMap<>();
    for (PartialValue record : records) {
      if (!(record instanceof Compound(Fields fields, List<PartialValue> parts))) {
        throw Containers.cannotSpread(record.describe());
      }
      for (int i = 0; i < parts.size(); i++) {
        merged.put(fields.names().get(i), parts.get(i));
      }
    }
    return new Compound(
        new Fields(NameList.of(List.copyOf(merged.keySet())), false), List.copyOf(merged.values()));
  }

  /** Of a table, or of a complex array. */
  static Operand length(Compound table) {
    for (PartialValue column : table.parts()) {
      if (column instanceof PartialValue.ArrayLike array) {
        return array.shape().getFirst();
      } else if (ComplexOperations.is(column)) {
        return length((Compound) column);
      }
    }
    throw unreadable();
  }

  /** Whether {@code for} runs over its rows. */
  static boolean hasRows(PartialValue value) {
    return isTable(value) || ComplexOperations.isComplexArray(value);
  }

  /** The result of {@code select} on each column, or only on the one that is named. */
  static PartialValue rows(
      Compound table, @Nullable String only, boolean isTable, UnaryOperator<PartialValue> select) {
    List<String> names = only != null && names(table).contains(only) ? List.of(only) : names(table);
    return new Compound(
        new Fields(names, isTable),
        names.stream()
            .map(name -> table.parts().get(names(table).indexOf(name)))
            .map(column ->
                column instanceof Static(Unreadable _) ? column : select.apply(array(column)))
            .toList());
  }

  /** In ordinary code, the rule leaves any other column to the interpreter. */
  private static PartialValue array(PartialValue column) {
    if (column instanceof View
        || (ComplexOperations.is(column)
            && ((Compound) column).parts().stream().allMatch(View.class::isInstance))) {
      return column;
    }
    throw unreadable();
  }

  /** {@code record[subscripts]}. {@code select} applies the subscripts to a column. */
  static PartialValue read(
      IndexNode node,
      Compound record,
      List<@Nullable PartialValue> parts,
      UnaryOperator<PartialValue> select) {
    return selectsRows(node, record, parts)
        ? rows(
            record,
            node.field(),
            node.subscripts().isSlice(0) || parts.getFirst() instanceof PartialValue.ArrayLike,
            select)
        : field(record, key(node, parts));
  }

  private static boolean selectsRows(
      IndexNode node, PartialValue container, List<@Nullable PartialValue> parts) {
    if (!isTable(container) || ViewOperations.selector(node, parts) instanceof Static(String _)) {
      return false;
    }
    node.subscripts().refuseAxisChanges();
    if (node.subscripts().count() > 1
        || (parts.getFirst() instanceof PartialValue.ArrayLike selector && selector.rank() > 1)) {
      throw Tables.oneIndex();
    }
    return true;
  }

  private static String key(IndexNode node, List<@Nullable PartialValue> parts) {
    PartialValue key = ViewOperations.selector(node, parts);
    if (key instanceof Static(String name)) {
      return name;
    }
    throw Containers.notFieldName(key == null ? "a slice or several indices" : key.describe());
  }

  /** Whether {@link #change} is for this target. */
  static boolean changesPart(IndexNode node, PartialValue container) {
    return node.field() != null
        || (container instanceof Compound && !ComplexOperations.is(container));
  }

  /**
   * Assigns to a part of a container, or with an {@code op} updates it. {@code store} does that to
   * a column.
   */
  static void change(
      PartialEvaluator pe,
      IndexNode node,
      PartialValue container,
      List<@Nullable PartialValue> parts,
      @Nullable Op op,
      PartialValue value,
      BiConsumer<PartialValue, PartialValue> store) {
    String field = node.field();
    if (selectsRows(node, container, parts) && (field != null || op == null)) {
      Compound table = (Compound) container;
      if (field != null) {
        store.accept(array(field(table, field)), value);
        return;
      }
      Tables.checkRow(
          names(table),
          value instanceof Compound(Fields fields, var _) ? fields.names() : null,
          value.describe());
      names(table)
          .forEach(name -> store.accept(array(field(table, name)), field((Compound) value, name)));
      return;
    }
    if (op != null) {
      PartialValue part = pe.views().read(node, container, parts);
      part =
          field != null && part instanceof Compound(Fields _, var _)
              ? field((Compound) part, field)
              : field == null ? part : Static.NONE;
      if (ComplexOperations.isComplexArray(part)) {
        new ComplexOperations(pe, pe.ir()).update((Compound) part, op, value);
        return;
      }
      if (part instanceof View array) {
        pe.arrays().update(array, op, value);
        return;
      }
    }
    throw field != null
        ? ValueKinds.immutable(field)
        : container instanceof Compound(Fields _, var _)
            ? ValueKinds.immutable(key(node, parts))
            : IndexNode.notAssignable(container.describe());
  }
}
