package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Meaning;
import dev.heddle.editor.analysis.Predeclared;
import dev.heddle.editor.analysis.Symbol;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.nodes.library.builtin.Example;
import dev.heddle.nodes.value.Declaration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.lsp4j.Hover;
import org.eclipse.lsp4j.MarkupContent;
import org.eclipse.lsp4j.MarkupKind;
import org.jspecify.annotations.Nullable;

/** What the editor shows about a name. The user's own text stays inside a block of code. */
final class Descriptions {
  private static final int LONGEST_LINE = 200;
  private static final Map<String, Example> EXAMPLES = Example.all();
  private static final Pattern LINK = Pattern.compile("\\[([^]]*)]\\([^)]*\\)");
  private static final Pattern BACKTICKS = Pattern.compile("`+");

  private Descriptions() {}

  static @Nullable Hover hover(Caret caret) {
    int word = caret.word();
    Meaning meaning = caret.meaning(word);
    if (meaning == null) {
      return null;
    }
    Span span = caret.tokens().get(word).span();
    String origin =
        meaning instanceof Symbol symbol && !symbol.span().source().equals(span.source())
            ? "# " + symbol.span().place() + "\n"
            : "";
    return new Hover(of(meaning, origin), Positions.range(span));
  }

  /** {@code origin} is a comment that says where a symbol is from. */
  static MarkupContent of(Meaning meaning, String origin) {
    return markdown(
        switch (meaning) {
          case Predeclared builtin ->
              builtin.declarations().stream()
                  .map(Descriptions::entry)
                  .collect(Collectors.joining("\n\n"));
          case Symbol symbol -> code(origin + comment(symbol) + line(symbol));
        });
  }

  private static String entry(Declaration builtin) {
    String example = Objects.requireNonNull(EXAMPLES.get(builtin.name())).text();
    String general = withoutLinks(builtin.topic().introduction());
    return String.join("\n\n", code(builtin.usage()), withoutLinks(builtin.doc()), example, general)
        .strip();
  }

  static MarkupContent markdown(String text) {
    return new MarkupContent(MarkupKind.MARKDOWN, text);
  }

  /** They lead to the manual's pages, which the editor cannot find. */
  static String withoutLinks(String markdown) {
    return LINK.matcher(markdown).replaceAll("$1");
  }

  private static String code(String text) {
    int longest =
        BACKTICKS.matcher(text).results().mapToInt(run -> run.group().length()).max().orElse(0);
    String fence = "`".repeat(Math.max(3, longest + 1));
    return fence + "heddle\n" + text + "\n" + fence;
  }

  /** A function's heading, or the start of the line that declares any other symbol. */
  static String line(Symbol symbol) {
    if (symbol.statement() instanceof Stmt.Define define) {
      return Heading.of(symbol, define.definition()).text();
    }
    Span span = symbol.span();
    String text = span.source().text();
    int start = Math.max(span.source().lineStart(span.line()), span.start() - LONGEST_LINE / 2);
    int end = span.end();
    while (end < Math.min(text.length(), start + LONGEST_LINE)
        && "\r\n".indexOf(text.charAt(end)) < 0) {
      end++;
    }
    // Neither cut may split a character.
    start += Character.isLowSurrogate(text.charAt(start)) ? 1 : 0;
    end -= Character.isHighSurrogate(text.charAt(end - 1)) ? 1 : 0;
    return text.substring(start, end).strip();
  }

  /** The comment lines right above its declaration, each with its line end. */
  static String comment(Symbol symbol) {
    Stmt statement = symbol.statement();
    if (statement == null) {
      return "";
    }
    SourceText source = statement.span().source();
    Deque<String> lines = new ArrayDeque<>();
    for (int number = statement.span().line() - 1; number > 0; number--) {
      String text = source.text();
      int first = source.lineStart(number);
      while (text.charAt(first) == ' ' || text.charAt(first) == '\t') {
        first++;
      }
      if (text.charAt(first) == '#') {
        lines.push(source.line(number).strip() + "\n");
      } else if (text.charAt(first) != '@' || source.line(number).contains("kernel")) {
        break;
      }
    }
    return String.join("", lines);
  }
}
