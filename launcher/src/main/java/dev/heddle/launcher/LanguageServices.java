package dev.heddle.launcher;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;

/** The language's tooling object, with Java types. */
final class LanguageServices {
  static final String ID = "heddle";

  private final Value tooling;

  /** The context must allow polyglot access. */
  LanguageServices(Context context) {
    context.initialize(ID);
    tooling = context.getPolyglotBindings().getMember(ID);
  }

  String devices() {
    return tooling.invokeMember("devices").asString();
  }

  /** From now on the backend may change, and each kernel's code can be asked for. */
  void beginSession() {
    tooling.invokeMember("beginSession");
  }

  String backend() {
    return tooling.invokeMember("backend").asString();
  }

  void useBackend(String name) {
    tooling.invokeMember("useBackend", name);
  }

  /** The text that {@code --dump} writes to the file with this extension. */
  String stage(Value kernel, String extension) {
    return tooling.invokeMember("stage", kernel, extension).asString();
  }

  String explain(Value function) {
    return tooling.invokeMember("explain", function).asString();
  }

  /** With its type and shape; empty for {@code none}. */
  String show(Value value) {
    return tooling.invokeMember("show", value).asString();
  }

  String help(String name) {
    return tooling.invokeMember("help", name).asString();
  }

  /** The members of a global; or, for an empty {@code owner}, all names. */
  List<String> completions(String owner) {
    return List.of(tooling.invokeMember("completions", owner).as(String[].class));
  }

  /** The brackets that would close the text, innermost first. */
  String closers(String text) {
    return tooling.invokeMember("closers", text).asString();
  }

  boolean isUnfinished(String text) {
    return tooling.invokeMember("isUnfinished", text).asBoolean();
  }

  boolean takesElse(String text) {
    return tooling.invokeMember("takesElse", text).asBoolean();
  }

  /**
   * For each character, the initial of plain, keyword, builtin, number, string, comment or error.
   */
  String parts(String text) {
    return tooling.invokeMember("parts", text).asString();
  }

  /** An array that can be plotted. */
  record Layout(String type, List<Long> shape) {}

  Layout layout(Value array) {
    Value layout = tooling.invokeMember("layout", array);
    return new Layout(
        layout.getArrayElement(0).asString(),
        LongStream.range(1, layout.getArraySize())
            .mapToObj(i -> layout.getArrayElement(i).asLong())
            .toList());
  }

  /** A block of elements. The figures are of the finite ones, and NaN if there are none. */
  record Bin(double least, double mean, double greatest, long notFinite) {}

  /** In row-major order. A vector is one row. */
  List<Bin> bins(Value array, int rows, int columns) {
    double[] numbers = tooling.invokeMember("bins", array, rows, columns).as(double[].class);
    return IntStream.iterate(0, at -> at < numbers.length, at -> at + 4)
        .mapToObj(
            at -> new Bin(numbers[at], numbers[at + 1], numbers[at + 2], (long) numbers[at + 3]))
        .toList();
  }
}
