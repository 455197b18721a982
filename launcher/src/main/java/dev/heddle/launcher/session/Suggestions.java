package dev.heddle.launcher.session;

import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What Tab offers: commands, names, members, backends and files. It never runs code. */
public record Suggestions(LanguageServices language) {
  /** What may stand in place of the text's last word, whatever that starts with. */
  public List<String> after(String text) {
    String word = wordAtEnd(text);
    if (word.startsWith(":")) {
      return ReplCommand.words();
    }
    String before = text.substring(0, text.length() - word.length());
    return switch (ReplCommand.Line.of(before).directive().orElse(null)) {
      case LOAD -> files(word.substring(0, word.lastIndexOf('/') + 1));
      case BACKEND -> List.of("auto", "interp", "cpu", "cuda");
      case null, default -> {
        String owner =
            before.endsWith(".") ? nameAtEnd(before.substring(0, before.length() - 1)) : "";
        yield before.endsWith(".") && owner.isEmpty() ? List.of() : language.completions(owner);
      }
    };
  }

  /** The command, file or name that is being typed. */
  public static String wordAtEnd(String input) {
    ReplCommand.Line line = ReplCommand.Line.of(input);
    if (input.stripLeading().equals(line.word())) {
      return line.word();
    }
    if (line.directive().equals(Optional.of(ReplCommand.LOAD))) {
      return line.rest();
    }
    return nameAtEnd(input);
  }

  public static String nameAtEnd(String text) {
    int start = text.length();
    while (start > 0 && Character.isUnicodeIdentifierPart(text.codePointBefore(start))) {
      start = text.offsetByCodePoints(start, -1);
    }
    return text.substring(start);
  }

  private static List<String> files(String folder) {
    File[] files = new File(folder.isEmpty() ? "." : Programs.withHome(folder)).listFiles();
    return Stream.of(files == null ? new File[0] : files)
        .filter(file -> !file.isHidden() && (file.isDirectory() || file.getName().endsWith(".hed")))
        .map(file -> folder + file.getName() + (file.isDirectory() ? "/" : ""))
        .toList();
  }
}
