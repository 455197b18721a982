package dev.heddle.launcher.session;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;

/** The language's tooling object, with Java types. */
public final class LanguageServices {
  public static final String ID = "heddle";

  private final Value tooling;

  /** A drawn figure, and the size to show it at. */
  public record Png(String base64, int width, int height) {
    private static Png of(Value tuple) {
      return new Png(
          tuple.getArrayElement(0).asString(),
          tuple.getArrayElement(1).asInt(),
          tuple.getArrayElement(2).asInt());
    }
  }

  /** The context must allow polyglot access. */
  public LanguageServices(Context context) {
    context.initialize(ID);
    tooling = context.getPolyglotBindings().getMember(ID);
  }

  public String devices() {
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
  public String show(Value value) {
    return tooling.invokeMember("show", value).asString();
  }

  /** Empty unless the value is an array or a table. */
  public String html(Value value) {
    return tooling.invokeMember("html", value).asString();
  }

  /** As {@link #show} gives it, but a table is laid out in rows, and abridged. */
  public String summary(Value value) {
    return tooling.invokeMember("summary", value).asString();
  }

  /** Empty unless the value is a figure. */
  public Optional<Png> png(Value value) {
    Value png = tooling.invokeMember("png", value);
    return png.isNull() ? Optional.empty() : Optional.of(Png.of(png));
  }

  /** From now on, {@code print} hands its figures over instead of drawing them as text. */
  public void printFiguresTo(Consumer<Png> receiver) {
    ProxyExecutable callback =
        given -> {
          receiver.accept(Png.of(given[0]));
          return true;
        };
    tooling.invokeMember("printFiguresTo", callback);
  }

  String help(String name) {
    return tooling.invokeMember("help", name).asString();
  }

  /** Empty unless the name is a builtin's or a global's. */
  public Optional<String> knownHelp(String name) {
    return tooling.invokeMember("hasHelp", name).asBoolean()
        ? Optional.of(help(name))
        : Optional.empty();
  }

  /** The members of a global; or, for an empty {@code owner}, all names. */
  List<String> completions(String owner) {
    return List.of(tooling.invokeMember("completions", owner).as(String[].class));
  }

  /** The brackets that would close the text, innermost first. */
  public String closers(String text) {
    return tooling.invokeMember("closers", text).asString();
  }

  public boolean isUnfinished(String text) {
    return tooling.invokeMember("isUnfinished", text).asBoolean();
  }

  public boolean hasMistake(String text) {
    return tooling.invokeMember("hasMistake", text).asBoolean();
  }

  /**
   * Whether a prompt should wait for more. An {@code if} of several lines waits for {@code else} or
   * an empty line.
   */
  public boolean awaitsMore(String text) {
    int lastLine = text.lastIndexOf('\n');
    return isUnfinished(text)
        || (lastLine >= 0 && !text.substring(lastLine).isBlank() && takesElse(text));
  }

  public boolean takesElse(String text) {
    return tooling.invokeMember("takesElse", text).asBoolean();
  }

  /**
   * For each character, the initial of plain, keyword, builtin, number, string, comment or error.
   */
  public String parts(String text) {
    return tooling.invokeMember("parts", text).asString();
  }

  String plot(Value array, ReplView.Screen screen) {
    return tooling
        .invokeMember("plot", array, screen.columns(), screen.rows(), screen.hasColour())
        .asString();
  }
}
