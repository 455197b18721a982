package dev.heddle.launcher;

import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.Suggestions;
import java.util.List;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** Hands the line editor what Tab offers. */
record Completion(LanguageServices language) implements Completer {
  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    for (String each : new Suggestions(language).after(line.line().substring(0, line.cursor()))) {
      // Only a command is followed by a space.
      candidates.add(new Candidate(each, each, null, null, null, null, each.startsWith(":")));
    }
  }
}
