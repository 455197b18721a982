package dev.heddle.launcher;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Inputs from a pipe or a file, without prompts. Each runs as soon as it is known to be whole. */
final class PipedInputs implements Inputs {
  private final BufferedReader lines;
  private final Language language;
  private @Nullable String ahead;

  PipedInputs(InputStream in, Language language) {
    lines = new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder()));
    this.language = language;
  }

  @Override
  public @Nullable String next() throws IOException {
    String input = take();
    while (input != null) {
      String code = Directive.Line.of(input).code();
      boolean isUnfinished = language.isUnfinished(code);
      if (!isUnfinished && !language.takesElse(code)) {
        break;
      }
      ahead = take();
      if (ahead == null || (!isUnfinished && !ahead.matches("\\s*(else\\b.*|#.*)?"))) {
        break;
      }
      input += "\n" + take();
    }
    return input;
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
