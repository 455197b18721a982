package dev.heddle.launcher.jupyter;

import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.ReplCommand;
import dev.heddle.launcher.session.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dflib.jjava.jupyter.kernel.display.DisplayData;
import org.dflib.jjava.jupyter.messages.reply.CompleteReply;
import org.dflib.jjava.jupyter.messages.reply.InspectReply;
import org.dflib.jjava.jupyter.messages.reply.IsCompleteReply;

/** Answers about a cell that is being typed. Jupyter counts its positions in code points. */
record CellEditing(LanguageServices language) {
  private static final String INDENT = "    ";

  CompleteReply complete(String code, int cursor) {
    String before = code.substring(0, offset(code, cursor));
    String word = Suggestions.wordAtEnd(before);
    List<String> matches =
        endsInText(before)
            ? List.of()
            : new Suggestions(language)
                .after(before).stream().filter(each -> each.startsWith(word)).sorted().toList();
    return new CompleteReply(
        matches, cursor - word.codePointCount(0, word.length()), cursor, Map.of());
  }

  /** Explains the name at the cursor, or else the function whose arguments it is in. */
  InspectReply inspect(String code, int cursor) {
    int end = offset(code, cursor);
    while (end < code.length() && Character.isUnicodeIdentifierPart(code.codePointAt(end))) {
      end = code.offsetByCodePoints(end, 1);
    }
    String before = withoutText(code.substring(0, end));
    return help(before)
        .or(() -> help(callee(before)))
        .map(text -> new InspectReply(true, new DisplayData(text)))
        .orElseGet(() -> new InspectReply(false, DisplayData.EMPTY));
  }

  IsCompleteReply isComplete(String input) {
    String code = ReplCommand.Line.of(input).code();
    if (language.awaitsMore(code)) {
      return IsCompleteReply.getIncompleteReplyWithIndent(
          INDENT.repeat(language.closers(code).length()));
    }
    return language.hasMistake(code) ? IsCompleteReply.INVALID_CODE : IsCompleteReply.VALID_CODE;
  }

  private static int offset(String code, int cursor) {
    return code.offsetByCodePoints(0, Math.clamp(cursor, 0, code.codePointCount(0, code.length())));
  }

  /** Whether a letter typed next would be in a string or a comment. */
  private boolean endsInText(String input) {
    return isText(
        language
            .parts(ReplCommand.Line.of(input).code() + "x")
            .transform(parts -> parts.charAt(parts.length() - 1)));
  }

  /** With spaces for its strings and comments. */
  private String withoutText(String code) {
    String parts = language.parts(code);
    char[] rest = code.toCharArray();
    for (int at = 0; at < rest.length; at++) {
      rest[at] = isText(parts.charAt(at)) ? ' ' : rest[at];
    }
    return new String(rest);
  }

  private static boolean isText(char part) {
    return part == 'S' || part == 'C';
  }

  /** For the name that ends the code, such as {@code sum} or {@code linalg.solve}. */
  private Optional<String> help(String code) {
    String name = Suggestions.nameAtEnd(code);
    String before = code.substring(0, code.length() - name.length());
    String owner =
        before.endsWith(".")
            ? Suggestions.nameAtEnd(before.substring(0, before.length() - 1)) + "."
            : "";
    return language.knownHelp(owner + name);
  }

  /** The code before the innermost open parenthesis, and before a launch's range. */
  private static String callee(String code) {
    String callee = beforeOpen(code, '(', ')');
    return callee.endsWith("]")
        ? beforeOpen(callee.substring(0, callee.length() - 1), '[', ']')
        : callee;
  }

  private static String beforeOpen(String code, char opener, char closer) {
    int depth = 0;
    for (int at = code.length() - 1; at >= 0; at--) {
      depth += code.charAt(at) == closer ? 1 : code.charAt(at) == opener ? -1 : 0;
      if (depth < 0) {
        return code.substring(0, at);
      }
    }
    return "";
  }
}
