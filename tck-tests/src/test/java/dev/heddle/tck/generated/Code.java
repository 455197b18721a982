package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Source text that knows how it may be made smaller. Whatever keeps a program free of races and
 * endless loops is fixed text, so shrinking cannot remove it alone.
 */
public sealed interface Code {
  record Text(String text) implements Code {}

  /** Parts that stay together. */
  record Joined(List<Code> parts) implements Code {}

  /** Statements, any of which may be dropped. */
  record Block(List<Code> statements) implements Code {}

  /** Code for which any of the simpler forms may stand. */
  record Replaceable(Code code, List<Code> simpler) implements Code {}

  /** Fills each {@code $} of the template with the next argument. */
  static Code of(String template, Object... arguments) {
    String[] pieces = template.split("\\$", -1);
    if (pieces.length != arguments.length + 1) {
      throw new IllegalArgumentException(arguments.length + " arguments for " + template);
    }
    List<Code> parts = new ArrayList<>(List.of(new Text(pieces[0])));
    for (int i = 0; i < arguments.length; i++) {
      parts.add(arguments[i] instanceof Code code ? code : new Text(arguments[i].toString()));
      parts.add(new Text(pieces[i + 1]));
    }
    return new Joined(parts);
  }

  static Code commaSeparated(int count, Supplier<Code> item) {
    Code list = item.get();
    for (int i = 1; i < count; i++) {
      list = of("$, $", list, item.get());
    }
    return list;
  }

  static Set<String> names(String text) {
    return Pattern.compile("\\w+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toCollection(HashSet::new));
  }

  static String indented(String text) {
    StringBuilder result = new StringBuilder();
    int depth = 0;
    for (String line : text.lines().filter(each -> !each.isEmpty()).toList()) {
      depth -= line.startsWith("}") ? 1 : 0;
      result.repeat("    ", depth).append(line).append('\n');
      depth += line.endsWith("{") ? 1 : 0;
    }
    return result.toString();
  }

  default Code or(Code... simpler) {
    return new Replaceable(this, List.of(simpler));
  }

  default String text() {
    return switch (this) {
      case Text(String text) -> text;
      case Joined(List<Code> parts) -> parts.stream().map(Code::text).collect(Collectors.joining());
      case Block(List<Code> statements) ->
          statements.stream().map(Code::text).collect(Collectors.joining("\n"));
      case Replaceable replaceable -> replaceable.code().text();
    };
  }
}
