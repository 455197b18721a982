package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.JavaArrays;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Sequences;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The builtins for lists, tuples and records. */
public final class Containers {
  private Containers() {}

  public static ListValue list(Arguments<Object> arguments) {
    if (arguments.get(0) instanceof ListValue list) {
      return list;
    }
    throw arguments
        .misfit(0, "a list", ValueKinds.of(arguments.get(0)))
        .withHint("`list()` makes one; an array or a tuple cannot grow");
  }

  public static Object push(Arguments<Object> arguments) {
    list(arguments).push(arguments.get(1));
    return None.VALUE;
  }

  public static TupleValue tuple(Foreign foreign, Arguments<Object> arguments) {
    if (!hasItems(arguments.get(0))) {
      throw arguments.misfit(
          0, "a list, or something else that `for` runs over", ValueKinds.of(arguments.get(0)));
    }
    return new TupleValue(items(foreign, arguments.get(0)));
  }

  static boolean hasItems(Object value) {
    return Sequences.is(value) || Foreign.hasItems(value);
  }

  /** In a new array. */
  static Object[] items(Foreign foreign, Object value) {
    Object sequence = Sequences.is(value) ? value : foreign.items(value);
    long count = Sequences.count(sequence);
    if (count > JavaArrays.LONGEST) {
      throw HeddleError.value(
          "a tuple holds at most " + JavaArrays.LONGEST + " values, not " + count);
    }
    Object[] items = new Object[(int) count];
    for (int i = 0; i < items.length; i++) {
      TruffleSafepoint.poll(null);
      items[i] = Sequences.item(sequence, i);
    }
    return items;
  }

  public static RecordValue record(Foreign foreign, Arguments<Object> arguments) {
    for (int i = 0; i < 2; i++) {
      if (!hasItems(arguments.get(i))) {
        throw arguments.misfit(i, "a tuple or a list", ValueKinds.of(arguments.get(i)));
      }
    }
    Set<String> names = new LinkedHashSet<>();
    for (Object item : items(foreign, arguments.get(0))) {
      if (!(item instanceof String name)) {
        throw ValueKinds.expected("the name of a field", "a string", ValueKinds.of(item));
      } else if (!names.add(name)) {
        throw HeddleError.value("the field `" + name + "` is given twice");
      }
    }
    Object[] values = items(foreign, arguments.get(1));
    if (values.length != names.size()) {
      throw HeddleError.value(
          "`record` is given "
              + Wording.count(names.size(), "name")
              + ", but "
              + Wording.count(values.length, "value"));
    }
    return new RecordValue(List.copyOf(names), values);
  }

  public static TupleValue fields(Arguments<Object> arguments) {
    if (arguments.get(0) instanceof RecordValue record) {
      return new TupleValue(record.names().toArray());
    }
    throw arguments.misfit(0, "a record or a table", ValueKinds.of(arguments.get(0)));
  }

  public static HeddleError cannotSpread(String found) {
    return ValueKinds.expected("what follows `...`", "a record or a table", found);
  }

  public static HeddleError notFieldName(String found) {
    return ValueKinds.expected("the index of a record", "the name of a field, as a string", found);
  }
}
