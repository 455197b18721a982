package dev.heddle.tck.kit;

import static org.graalvm.polyglot.tck.TypeDescriptor.ARRAY;
import static org.graalvm.polyglot.tck.TypeDescriptor.BOOLEAN;
import static org.graalvm.polyglot.tck.TypeDescriptor.EXECUTABLE;
import static org.graalvm.polyglot.tck.TypeDescriptor.ITERABLE;
import static org.graalvm.polyglot.tck.TypeDescriptor.NULL;
import static org.graalvm.polyglot.tck.TypeDescriptor.NUMBER;
import static org.graalvm.polyglot.tck.TypeDescriptor.OBJECT;
import static org.graalvm.polyglot.tck.TypeDescriptor.STRING;
import static org.graalvm.polyglot.tck.TypeDescriptor.array;
import static org.graalvm.polyglot.tck.TypeDescriptor.intersection;
import static org.graalvm.polyglot.tck.TypeDescriptor.iterable;

import java.util.ArrayList;
import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.tck.Snippet;
import org.graalvm.polyglot.tck.TypeDescriptor;

/** A value of each kind. Arrays have two columns, as the kit's own do, so that all broadcast. */
final class Values {
  private final Context context;
  private final List<Snippet> snippets = new ArrayList<>();

  private Values(Context context) {
    this.context = context;
  }

  static List<Snippet> all(Context context) {
    Values values = new Values(context);
    values.add(NULL, "none");
    values.add(BOOLEAN, "true");
    values.add(NUMBER, "0", "i8(-3)", "i16(300)", "i32(7)", "u8(2)", "u16(9)", "u32(70000)");
    values.add(NUMBER, "0xffffffffffffffff", "f32(0.5)", "-2.25", "nan");
    values.add(STRING, "\"\u03b1\"");
    values.add(sequence(NUMBER), "[1, 2]", "f32([0.5, 2])", "arange(1, 5)[::2]");
    values.add(sequence(BOOLEAN), "[true, false]");
    values.add(sequence(sequence(NUMBER)), "[[1.0, 2.0], [3.0, 4.0]]");
    values.add(intersection(ARRAY, ITERABLE), "(1, \"a\")");
    values.add(sequence(NUMBER), "range(1, 6, 2)");
    values.add(OBJECT, "{dt: 0.1, f: x => x}");
    values.add(EXECUTABLE, "x => x", "str", "abs", "sum", "atomic_add", "f32");
    values.add(intersection(), "whole([1, 2])");
    values.define(
        "kernel", "kernel k[i](write a) { a[i] = i }; () => k", intersection(EXECUTABLE, OBJECT));
    return values.snippets;
  }

  private static TypeDescriptor sequence(TypeDescriptor element) {
    return intersection(array(element), iterable(element));
  }

  private void add(TypeDescriptor type, String... expressions) {
    for (String expression : expressions) {
      define(expression, "() => (" + expression + ")", type);
    }
  }

  private void define(String id, String code, TypeDescriptor type) {
    snippets.add(Snippet.newBuilder(id, context.eval(HeddleProvider.ID, code), type).build());
  }
}
