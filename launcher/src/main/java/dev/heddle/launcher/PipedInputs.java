package dev.heddle.launcher;

import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.ReplCommand;
import dev.heddle.launcher.session.ReplView.Screen;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Inputs from a pipe or a file, without prompts. Each runs as soon as it is known to be whole. */
final class PipedInputs implements ReplInputs {
  private final BufferedReader lines;
  private final LanguageServices language;
  private @Nullable String ahead;

  PipedInputs(InputStream in, LanguageServices language) {
    lines = new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder()));
    this.language = language;
  }

  @Override
  public @Nullable String next() throws IOException {
    String input = takeBracketed();
    while (input != null) {
      String code = ReplCommand.Line.of(input).code();
      boolean isUnfinished = language.isUnfinished(code);
      if (!isUnfinished && !language.takesElse(code)) {
        break;
      }
      ahead = take();
      if (ahead == null || (!isUnfinished && !ahead.matches("\\s*(else\\b.*|#.*)?"))) {
        break;
      }
      input += "\n" + takeBracketed();
    }
    return input;
  }

  /**
   * A line, and the next ones while its brackets are open. Only the open brackets are looked at
   * again, since parsing a long block after each of its lines would take quadratic time.
   */
  private @Nullable String takeBracketed() throws IOException {
    String line = take();
    if (line == null) {
      return null;
    }
    StringBuilder text = new StringBuilder(line);
    String closers = language.closers(ReplCommand.Line.of(line).code());
    while (!closers.isEmpty() && (line = take()) != null) {
      text.append('\n').append(line);
      String openers =
          new StringBuilder(closers)
              .reverse()
              .toString()
              .replace(')', '(')
              .replace(']', '[')
              .replace('}', '{');
      closers = language.closers(openers + "\n" + line);
    }
    return text.toString();
  }

  private @Nullable String take() throws IOException {
    String line = ahead != null ? ahead : lines.readLine();
    ahead = null;
    return line;
  }

  @Override
  public Screen screen() {
    return Screen.USUAL;
  }
}
