package dev.heddle.nodes.library.builtin;

import dev.heddle.nodes.runtime.Prelude;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A use of a builtin, from the prelude's {@code examples.txt}.
 *
 * @param value how its last expression prints
 */
public record Example(String code, String value) {
  private static final String ARROW = "   #> ";

  /** By the builtin's name. */
  public static Map<String, Example> all() {
    return Prelude.resource("examples.txt")
        .lines()
        .filter(line -> !line.startsWith("#"))
        .map(line -> line.replaceFirst(": ", ARROW).split(ARROW, -1))
        .collect(Collectors.toMap(parts -> parts[0], parts -> new Example(parts[1], parts[2])));
  }

  /** As Markdown. */
  public String text() {
    return "`" + code + "`" + (value.equals("none") ? "" : " gives `" + value + "`");
  }
}
