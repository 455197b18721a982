package dev.heddle.launcher;

import java.util.List;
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

  String plot(Value array, ReplInputs.Screen screen) {
    return tooling
        .invokeMember("plot", array, screen.columns(), screen.rows(), screen.hasColour())
        .asString();
  }
}
