package dev.heddle.nodes.library.builtin;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.Declaration;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.Topic;
import dev.heddle.nodes.value.TypeValue;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Lists the declarations of all builtins, and writes {@code docs/builtins.md} from them. */
public final class Manual {
  private static final String HEAD =
      """
      # Builtins

      <!-- Generated from the builtins' declarations; ManualTest says how to renew it. -->

      Every program has these names, and may shadow them. A parameter with `=` or `?` may be left out, and one with `...` takes
      any number of arguments. In the REPL, `:help NAME` shows an entry.
      """;

  private Manual() {}

  /** {@code min} and {@code max} have two each. */
  public static List<Declaration> declarations() {
    Stream<Object> functions =
        Stream.<Stream<?>>of(
                Stream.of(ScalarType.values()).map(TypeValue::new),
                Stream.of(ComplexType.values()),
                Stream.of(Op.values()).filter(Op::isFunction).map(ScalarFunction::new),
                Stream.of(Reduction.values()).map(ReductionFunction::new),
                Stream.of(AtomicOp.values()).map(AtomicFunction::new),
                Stream.of(Builtin.values()))
            .flatMap(each -> each);
    return Stream.of(
            functions.map(Signatures::declaration),
            Stream.of(Predefined.values()).map(Predefined::declaration),
            LibraryDeclarations.all().stream())
        .flatMap(each -> each)
        .toList();
  }

  static String page() {
    List<Declaration> all = declarations();
    Map<String, Example> examples = Example.all();
    StringBuilder page = new StringBuilder(HEAD);
    for (Topic topic : Topic.values()) {
      page.append("\n## ").append(topic.title()).append("\n\n");
      if (!topic.introduction().isEmpty()) {
        page.append(topic.introduction()).append("\n\n");
      }
      page.append("| Builtin | Meaning | Example |\n|---|---|---|\n");
      all.stream()
          .filter(each -> each.topic() == topic)
          .forEach(each ->
              page.append(
                  "| `%s` | %s | %s |\n"
                      .formatted(
                          each.usage(),
                          each.doc(),
                          Objects.requireNonNull(examples.get(each.name()), each.name())
                              .text()
                              .replace("|", "\\|"))));
    }
    return page.toString();
  }
}
