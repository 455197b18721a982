package dev.heddle.tck.kit;

import java.util.Collection;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.tck.InlineSnippet;
import org.graalvm.polyglot.tck.LanguageProvider;
import org.graalvm.polyglot.tck.Snippet;
import org.graalvm.polyglot.tck.TypeDescriptor;

/** Heddle, as the kit sees it. */
public final class HeddleProvider implements LanguageProvider {
  static final String ID = "heddle";

  @Override
  public String getId() {
    return ID;
  }

  @Override
  public Value createIdentityFunction(Context context) {
    return context.eval(ID, "x => x");
  }

  @Override
  public Snippet createIdentityFunctionSnippet(Context context) {
    return Snippet.newBuilder("identity", createIdentityFunction(context), TypeDescriptor.ANY)
        .parameterTypes(TypeDescriptor.ANY)
        .resultVerifier(Verifiers.unchanged())
        .build();
  }

  @Override
  public Collection<Snippet> createValueConstructors(Context context) {
    return Values.all(context);
  }

  @Override
  public Collection<Snippet> createExpressions(Context context) {
    return Operators.all(context);
  }

  @Override
  public Collection<Snippet> createStatements(Context context) {
    return Statements.all(context);
  }

  @Override
  public Collection<Snippet> createScripts(Context context) {
    return Scripts.whole(context);
  }

  @Override
  public Collection<InlineSnippet> createInlineScripts(Context context) {
    return Scripts.inline(context);
  }

  @Override
  public Collection<Source> createInvalidSyntaxScripts(Context context) {
    return Stream.of(
            "1 +",
            "(1, 2",
            "[1, 2)",
            "x = = 1",
            "1 = x",
            "0x",
            "\"open",
            "\"\\q\"",
            "f\"{1 +}\"",
            "{a: 1, a: 2}",
            "if true { ",
            "else { }",
            "for 1 in range(2) { }",
            "break",
            "fn f(a, a) { }",
            "f(n=1, 2)",
            "let x = 1",
            "kernel k[i](read) {",
            "@unknown kernel k[i]() { }",
            "a $ b")
        .map(text -> Source.newBuilder(ID, text, text).buildLiteral())
        .toList();
  }
}
