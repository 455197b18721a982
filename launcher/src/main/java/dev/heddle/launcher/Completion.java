package dev.heddle.launcher;

import java.io.File;
import java.util.List;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** What Tab offers: commands, names, members, backends and files. It never runs code. */
record Completion(LanguageServices language) implements Completer {
  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    String before = line.line().substring(0, line.cursor() - line.word().length());
    if (line.word().startsWith(":")) {
      ReplCommand.words().forEach(word -> candidates.add(new Candidate(word)));
    } else {
      choices(before, line.word())
          .forEach(
              each -> candidates.add(new Candidate(each, each, null, null, null, null, false)));
    }
  }

  private List<String> choices(String before, String word) {
    return switch (ReplCommand.Line.of(before).directive().orElse(null)) {
      case LOAD -> files(word.substring(0, word.lastIndexOf('/') + 1));
      case BACKEND -> List.of("auto", "interp", "cpu", "cuda");
      case null, default -> {
        String owner =
            before.endsWith(".")
                ? LineEditing.nameAtEnd(before.substring(0, before.length() - 1))
                : "";
        yield before.endsWith(".") && owner.isEmpty() ? List.of() : language.completions(owner);
      }
    };
  }

  private static List<String> files(String folder) {
    File[] files = new File(folder.isEmpty() ? "." : Programs.withHome(folder)).listFiles();
    return Stream.of(files == null ? new File[0] : files)
        .filter(file -> !file.isHidden() && (file.isDirectory() || file.getName().endsWith(".hed")))
        .map(file -> folder + file.getName() + (file.isDirectory() ? "/" : ""))
        .toList();
  }
}
