package dev.heddle.nodes.boundary.tools;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.syntax.PartialInput;
import dev.heddle.nodes.library.builtin.Example;
import dev.heddle.nodes.library.builtin.Manual;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.tree.expression.MemberNode;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.Declaration;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a REPL session's names mean: for help, completion and highlighting. */
final class ReplSymbols {
  private final Globals globals;

  /** Only a REPL needs these. */
  private static final class BuiltinIndex {
    static final Map<String, List<Declaration>> BY_NAME =
        Manual.declarations().stream().collect(Collectors.groupingBy(Declaration::name));
    static final Map<String, Example> EXAMPLES = Example.all();
  }

  ReplSymbols(Globals globals) {
    this.globals = globals;
  }

  PartialInput draft(String text) {
    return new PartialInput(text, BuiltinIndex.BY_NAME.keySet());
  }

  /** The members of the global {@code owner}; or, if that is empty, every name and keyword. */
  List<String> completions(String owner) {
    if (owner.isEmpty()) {
      return Stream.concat(
              names().filter(name -> !name.contains(".")), PartialInput.keywords().stream())
          .distinct()
          .toList();
    }
    return switch (valueOf(owner)) {
      case ArrayValue _ -> MemberNode.ARRAY_MEMBERS;
      case RecordValue record -> record.names();
      case null ->
          BuiltinIndex.BY_NAME.keySet().stream()
              .filter(name -> name.startsWith(owner + "."))
              .map(name -> name.substring(owner.length() + 1))
              .toList();
      default -> List.of();
    };
  }

  boolean hasHelp(String name) {
    return names().anyMatch(name::equals);
  }

  String help(String name) {
    Object own = valueOf(name);
    List<Declaration> builtins = BuiltinIndex.BY_NAME.getOrDefault(name, List.of());
    if (own == null && builtins.isEmpty()) {
      throw PartialInput.keywords().contains(name)
          ? HeddleError.value(
                  "`" + name + "` is a keyword, and only builtins and globals have help")
              .withHint("see docs/language.md")
          : HeddleError.value("`" + name + "` is not defined")
              .withHint(Wording.didYouMean(name, names().toList()));
    }
    return (own == null
            ? ""
            : describe(name, own) + (builtins.isEmpty() ? "" : "It hides this builtin:\n"))
        + builtins.stream().map(ReplSymbols::describe).collect(Collectors.joining());
  }

  private static String describe(Declaration builtin) {
    String general = builtin.topic().introduction().replaceAll("\\[(.*?)]\\(.*?\\)", "$1");
    return builtin.usage()
        + "\n"
        + (builtin.doc()
                + "\n"
                + Objects.requireNonNull(BuiltinIndex.EXAMPLES.get(builtin.name())).text()
                + "\n"
                + general)
            .indent(2)
            .stripTrailing()
        + "\n";
  }

  private static String describe(String name, Object value) {
    Closure code =
        value instanceof KernelValue kernel
            ? kernel.body()
            : value instanceof Closure closure ? closure : null;
    return code == null
        ? name + " is " + ValueKinds.of(value) + "\n"
        : ReplPrinter.of(value) + "\n  Defined at " + code.code().span() + ".\n";
  }

  private Stream<String> names() {
    return Stream.concat(
        globals.defined().stream().map(Global::name), BuiltinIndex.BY_NAME.keySet().stream());
  }

  private @Nullable Object valueOf(String name) {
    return globals.defined().stream()
        .filter(global -> global.name().equals(name))
        .findFirst()
        .map(Global::get)
        .orElse(null);
  }
}
