package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Meaning;
import dev.heddle.editor.analysis.Predeclared;
import dev.heddle.editor.analysis.Symbol;
import dev.heddle.language.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.lsp4j.ParameterInformation;
import org.eclipse.lsp4j.SignatureHelp;
import org.eclipse.lsp4j.SignatureInformation;
import org.eclipse.lsp4j.jsonrpc.messages.Tuple;
import org.jspecify.annotations.Nullable;

/**
 * The call whose arguments are being typed.
 *
 * @param position that of the current argument, counting a method's receiver
 * @param label the current argument's name
 */
record OpenCall(Meaning callee, int position, @Nullable String label) {
  /** Null outside a call, and in one of a function that only a run can know. */
  static @Nullable OpenCall around(Caret caret) {
    List<Token> tokens = caret.tokens();
    int commas = 0;
    String label = null;
    int depth = 0;
    for (int k = caret.before(); k > 0; k--) {
      Token token = tokens.get(k);
      if (token.closesBracket()) {
        depth++;
      } else if (depth > 0) {
        depth -= token.opensBracket() ? 1 : 0;
      } else if (token.is("(") && tokens.get(k - 1).endsOperand()) {
        return of(caret, k - 1, commas, label);
      } else if (token.opensBracket()) {
        commas = 0;
        label = null;
      } else if (token.is(",")) {
        commas++;
      } else if (token.is("=") && commas == 0) {
        label = tokens.get(k - 1).text();
      } else if (token.is(";")
          || (token.kind() == Token.Kind.NEWLINE && tokens.get(k - 1).endsOperand())) {
        break;
      }
    }
    return null;
  }

  /** {@code end} is the index of the callee's last token. */
  private static @Nullable OpenCall of(Caret caret, int end, int commas, @Nullable String label) {
    int name = end;
    for (int depth = 0; name >= 0 && (depth > 0 || (name == end && caret.is(name, "]"))); name--) {
      depth += caret.is(name, "]") ? 1 : caret.is(name, "[") ? -1 : 0;
    }
    Meaning callee = caret.meaning(name);
    if (callee == null || caret.is(name - 1, "fn") || caret.is(name - 1, "kernel")) {
      return null;
    }
    if (name != end && !(callee instanceof Symbol symbol && symbol.kind() == Symbol.Kind.KERNEL)) {
      return null;
    }
    boolean isMethod = caret.is(name - 1, ".") && caret.membersBefore(name - 1) == null;
    OpenCall call = new OpenCall(callee, commas + (isMethod ? 1 : 0), label);
    return call.headings().isEmpty() ? null : call;
  }

  List<Heading> headings() {
    return switch (callee) {
      case Predeclared builtin ->
          builtin.isFunction()
              ? builtin.declarations().stream().map(Heading::of).toList()
              : List.of();
      case Symbol symbol ->
          symbol.definition() == null
              ? List.of()
              : List.of(Heading.of(symbol, symbol.definition()));
    };
  }

  SignatureHelp help() {
    List<Heading> headings = headings();
    List<SignatureInformation> signatures = new ArrayList<>();
    for (Heading heading : headings) {
      SignatureInformation signature = new SignatureInformation(heading.text());
      signature.setParameters(parameters(heading));
      signature.setActiveParameter(heading.indexOf(position, label));
      switch (callee) {
        case Predeclared builtin ->
            signature.setDocumentation(
                Descriptions.markdown(
                    Descriptions.withoutLinks(
                        builtin.declarations().get(signatures.size()).doc())));
        case Symbol symbol ->
            signature.setDocumentation(
                Descriptions.comment(symbol).replaceAll("(?m)^# ?", "").strip());
      }
      signatures.add(signature);
    }
    int active =
        callee instanceof Predeclared builtin
            ? builtin
                .declarations()
                .indexOf(
                    builtin.declaration(position + 1, label == null ? List.of() : List.of(label)))
            : 0;
    return new SignatureHelp(signatures, active, headings.get(active).indexOf(position, label));
  }

  /** By offsets, since a short name also stands inside others. */
  private static List<ParameterInformation> parameters(Heading heading) {
    List<ParameterInformation> all = new ArrayList<>();
    int start = heading.prefix().length();
    for (String parameter : heading.parameters()) {
      ParameterInformation information = new ParameterInformation();
      information.setLabel(Tuple.two(start, start + parameter.length()));
      all.add(information);
      start += parameter.length() + ", ".length();
    }
    return all;
  }
}
