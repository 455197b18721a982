package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.editor.analysis.SourceFiles;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.Parser;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Every Heddle file of the project, and what the tests of its syntax share. */
final class Corpus {
  private Corpus() {}

  static List<Path> files() throws IOException {
    List<Path> files =
        SourceFiles.under(Run.ROOT, Integer.MAX_VALUE).stream()
            .filter(file -> !Run.ROOT.relativize(file).toString().contains("/target/"))
            .toList();
    assertTrue(files.size() > 300, "the project's programs are missing");
    return files;
  }

  static SourceText source(String text) {
    return new SourceText("p.hed", "p.hed", text, false);
  }

  static ParsedSource parse(String text) {
    return DeepStack.call(() -> Parser.recover(source(text)));
  }

  /** A syntax tree as nested lists, without its positions. */
  static Object shape(Object tree) {
    return switch (tree) {
      case null -> "null";
      case Span _ -> "";
      case List<?> list -> list.stream().map(Corpus::shape).toList();
      case Map<?, ?> map -> List.of(List.copyOf(map.keySet()), shape(List.copyOf(map.values())));
      case Record node -> {
        List<Object> parts = new ArrayList<>(List.of(node.getClass()));
        for (Method accessor : ACCESSORS.computeIfAbsent(node.getClass(), Corpus::accessors)) {
          parts.add(shape(assertDoesNotThrow(() -> accessor.invoke(node))));
        }
        yield parts;
      }
      default -> tree;
    };
  }

  private static final Map<Class<?>, List<Method>> ACCESSORS = new ConcurrentHashMap<>();

  private static List<Method> accessors(Class<?> type) {
    return Stream.of(type.getRecordComponents()).map(RecordComponent::getAccessor).toList();
  }
}
