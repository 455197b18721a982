package dev.heddle.nodes.library.builtin;

import dev.heddle.nodes.runtime.LibraryFile;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.value.Declaration;
import dev.heddle.nodes.value.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the declarations of the library's builtins from its source. */
final class LibraryDeclarations {
  private LibraryDeclarations() {}

  static List<Declaration> all() {
    List<Declaration> all = new ArrayList<>();
    for (Topic topic : Topic.values()) {
      String module = topic.module();
      if (module != null) {
        all.add(new Declaration(topic, module, null, "The record of these functions."));
      }
    }
    for (LibraryFile file : LibraryFile.values()) {
      String source = Prelude.resource(file.path());
      file.functions().forEach(function -> all.add(of(file.topic(), function, source)));
    }
    return all;
  }

  private static Declaration of(Topic topic, String function, String source) {
    Matcher found =
        Pattern.compile("((?:^# .*\\R)+)fn " + function + "\\((.*?)\\) \\{", Pattern.MULTILINE)
            .matcher(source);
    if (!found.find()) {
      throw new IllegalStateException("no comment declares " + function);
    }
    return new Declaration(
        topic,
        topic.module() == null ? function : topic.module() + "." + function,
        found.group(2).replace("=none", "?"),
        found.group(1).lines().map(line -> line.substring(2)).collect(Collectors.joining(" ")));
  }
}
