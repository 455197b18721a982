package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Reports;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.Figure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A context's output and error streams. */
public final class Console {
  private final TruffleLanguage.Env env;
  private final ContextState state;
  private final Runnable finishLaunches;
  private @Nullable Consumer<Figure> figures;

  public Console(TruffleLanguage.Env env, ContextState state, Runnable finishLaunches) {
    this.env = env;
    this.state = state;
    this.finishLaunches = finishLaunches;
  }

  public void print(String text) {
    write(env.out(), text);
  }

  /** Has {@link #printValues} hand figures over, for a notebook. */
  public void printFiguresTo(Consumer<Figure> receiver) {
    figures = receiver;
  }

  /** Prints one line. Figures that are handed over follow it. */
  public void printValues(List<Object> values) {
    Consumer<Figure> receiver = figures;
    if (receiver == null || values.stream().noneMatch(Figure.class::isInstance)) {
      print(Display.line(values));
      return;
    }
    List<Object> others = values.stream().filter(value -> !(value instanceof Figure)).toList();
    print(others.isEmpty() ? "" : Display.line(others));
    values.stream().filter(Figure.class::isInstance).map(Figure.class::cast).forEach(receiver);
  }

  public void warn(@Nullable Span span, String sentence, @Nullable String hint) {
    String report = Reports.render("warning", span, sentence, List.of(), hint);
    if (LogHandlers.isSet(env)) {
      finishLaunches.run();
      env.getLogger((String) null).warning(report.stripTrailing());
    } else {
      write(env.err(), report);
    }
  }

  /** Says that something runs otherwise than the options ask. */
  public void note(String sentence, @Nullable String hint) {
    write(env.err(), Reports.render("note", null, sentence, List.of(), hint));
  }

  /** For a report that is neither an error nor a warning. */
  public void inform(String text) {
    write(env.err(), text);
  }

  /** Nothing may show of what follows a launch that fails. */
  private void write(OutputStream stream, String text) {
    finishLaunches.run();
    try {
      stream.write(text.getBytes(StandardCharsets.UTF_8));
      stream.flush();
    } catch (IOException e) {
      throw HeddleError.value("cannot write the output: " + e.getMessage());
    }
    state.checkOpen();
  }
}
