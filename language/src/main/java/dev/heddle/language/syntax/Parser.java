package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.ForeignSpellings;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.language.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses a program into statements. */
public final class Parser {
  public static final int MAX_CHARACTERS = 64 << 20;

  private final TokenStream tokens;
  private final ExpressionParser expressions;
  private boolean inFunction;
  private boolean inLoop;

  private @Nullable Recovery recovery;

  private Parser(List<Token> all) {
    tokens = new TokenStream(all);
    expressions = new ExpressionParser(tokens);
  }

  /**
   * Throws the first mistake, or {@link DeepStack.Needed} for a tree that this thread may have no
   * room to walk.
   */
  public static List<Stmt> parse(SourceText source) {
    if (source.text().length() > MAX_CHARACTERS) {
      throw tooLong(source);
    }
    Parser parser = new Parser(Lexer.tokenize(source));
    List<Stmt> program = parser.statements();
    if (parser.tokens.peek().kind() != Kind.END) {
      throw closesNothing(parser.tokens.peek());
    }
    return program;
  }

  /** The same, but it lists the mistakes, and goes on after each. */
  public static ParsedSource recover(SourceText source) {
    if (source.text().length() > MAX_CHARACTERS) {
      return new ParsedSource(source, List.of(), List.of(), List.of(tooLong(source)), false);
    }
    List<HeddleError> errors = new ArrayList<>();
    Parser parser = new Parser(Lexer.tokenize(source, errors));
    parser.recovery = new Recovery(parser, parser.tokens, errors);
    return parser.recovery.program(source);
  }

  private static HeddleError tooLong(SourceText source) {
    return HeddleError.syntax(
            new Span(source, 0, 0), "the source has more than " + MAX_CHARACTERS + " characters")
        .withHint("keep data in a file, and `load` it");
  }

  static HeddleError closesNothing(Token brace) {
    return HeddleError.syntax(brace.span(), "this `}` closes nothing");
  }

  private List<Stmt> statements() {
    List<Stmt> statements = new ArrayList<>();
    while (tokens.peek().kind() != Kind.END && !tokens.peek().is("}")) {
      if (ExpressionParser.endsStatement(tokens.peek())) {
        tokens.take();
      } else {
        statements.add(wholeStatement());
      }
    }
    return statements;
  }

  Stmt wholeStatement() {
    Stmt statement = statement();
    if (!ExpressionParser.endsStatement(tokens.peek())) {
      boolean isDeclaration =
          statement instanceof Stmt.Evaluate(Expr.Name _, var _)
              && tokens.peek().kind() == Kind.NAME
              && tokens.peek(1).is("=");
      throw tokens
          .expected("the end of the statement")
          .withHint(
              isDeclaration
                  ? "a variable needs no declaration: write `" + tokens.peek().text() + " = ...`"
                  : null)
          .withHint(ForeignSpellings.ofKeyword(statement.span().text()));
    }
    return statement;
  }

  /** Reads a block of a broken statement, with the jumps that this seems to allow. */
  List<Stmt> guessedBlock(BrokenStatement of, Supplier<List<Stmt>> reader) {
    boolean outerFunction = inFunction;
    boolean outerLoop = inLoop;
    inFunction |= of.isFunction();
    inLoop |= of.isLoop();
    List<Stmt> body = reader.get();
    inFunction = outerFunction;
    inLoop = outerLoop;
    return body;
  }

  private List<Stmt> block() {
    if (!tokens.peek().is("{")) {
      throw tokens
          .expected("`{`")
          .withHint(
              tokens.peek().is("=")
                  ? "compare with `==`"
                  : tokens.peek(0).is("{")
                      ? "a block's `{` stands on the line that opens it"
                      : tokens.peek().is(":")
                          ? "a block stands in braces, `{ ... }`, and needs no colon"
                          : null);
    }
    if (recovery != null) {
      return recovery.block();
    }
    int level = tokens.descend();
    Token opening = tokens.take();
    List<Stmt> body = statements();
    tokens.close(opening, "}");
    tokens.ascendTo(level);
    return body;
  }

  private Stmt statement() {
    Token first = tokens.peek();
    return switch (first.kind() == Kind.SYMBOL ? first.text() : "") {
      case "fn", "kernel", "@" -> definition();
      case "const" -> constant(tokens.take().span());
      case "if" -> conditional();
      case "try" -> attempt(tokens.take().span());
      case "while" -> {
        tokens.take();
        yield new Stmt.While(expressions.expression(), loopBody(), tokens.since(first.span()));
      }
      case "for" -> {
        tokens.take();
        Expr.Name variable = tokens.name("a variable");
        tokens.expect("in");
        yield new Stmt.For(
            variable, expressions.expression(), loopBody(), tokens.since(first.span()));
      }
      case "break" -> new Stmt.Break(keyword(inLoop, "outside a loop"));
      case "continue" -> new Stmt.Continue(keyword(inLoop, "outside a loop"));
      case "return" -> {
        keyword(inFunction, "outside a function");
        Expr value = ExpressionParser.endsStatement(tokens.peek()) ? null : expressions.list();
        yield new Stmt.Return(value, tokens.since(first.span()));
      }
      case "import" -> {
        keyword(!inFunction, "inside a function");
        String path = tokens.expect(Kind.STRING, "a path in quotes").text();
        Expr.Name alias = tokens.accept("as") ? tokens.name("a name") : null;
        yield new Stmt.Import(path, alias, tokens.since(first.span()));
      }
      default -> simple();
    };
  }

  private Span keyword(boolean allowed, String where) {
    Token keyword = tokens.take();
    if (!allowed) {
      throw HeddleError.syntax(keyword.span(), "`" + keyword.text() + "` cannot stand " + where);
    }
    return keyword.span();
  }

  private Stmt constant(Span start) {
    Expr.Name name = tokens.name("a name");
    tokens.expect("=");
    tokens.skipLines();
    return new Stmt.Const(name, expressions.list(), tokens.since(start));
  }

  private Stmt conditional() {
    int level = tokens.descend();
    Span start = tokens.take().span();
    Expr condition = expressions.expression();
    List<Stmt> then = block();
    List<Stmt> otherwise = List.of();
    if (tokens.peek(0).is("else")) {
      tokens.skipLines();
      tokens.take();
      otherwise = tokens.peek().is("if") ? List.of(conditional()) : block();
    }
    tokens.ascendTo(level);
    return new Stmt.If(condition, then, otherwise, tokens.since(start));
  }

  private Stmt attempt(Span start) {
    List<Stmt> body = block();
    tokens.skipLines();
    if (!tokens.accept("catch")) {
      throw tokens.expected("`catch`");
    }
    Expr.Name error = tokens.name("a name for the error");
    return new Stmt.Try(body, error, block(), tokens.since(start));
  }

  private List<Stmt> loopBody() {
    boolean outer = inLoop;
    inLoop = true;
    try {
      return block();
    } finally {
      inLoop = outer;
    }
  }

  private Stmt definition() {
    Span start = tokens.peek().span();
    SignatureParser signature = new SignatureParser(tokens, expressions);
    boolean isKernel = !tokens.accept("fn");
    if (isKernel) {
      signature.attributes();
      start = tokens.expect("kernel").span();
    }
    Expr.Name name = tokens.name("a name");
    Definition.KernelHeader header = isKernel ? signature.kernelHeader() : null;
    List<Definition.Parameter> parameters = signature.parameters(isKernel);
    boolean outerFunction = inFunction;
    boolean outerLoop = inLoop;
    inFunction = true;
    inLoop = false;
    List<Stmt> body;
    try {
      body = block();
    } finally {
      inFunction = outerFunction;
      inLoop = outerLoop;
    }
    Span span = tokens.since(start);
    return new Stmt.Define(name, new Definition(name.name(), parameters, body, header, span), span);
  }

  /** An expression, an assignment or an update. */
  private Stmt simple() {
    Span start = tokens.peek().span();
    Expr left = expressions.list();
    Token sign = tokens.peek();
    if (!sign.assigns()) {
      return new Stmt.Evaluate(left, tokens.since(start));
    }
    checkTarget(left, sign.is("="));
    tokens.take();
    tokens.skipLines();
    Expr value = expressions.list();
    Span span = tokens.since(start);
    if (sign.is("=")) {
      return new Stmt.Assign(left, value, span);
    }
    Op op = ExpressionParser.OPERATORS.get(sign.text().substring(0, sign.text().length() - 1));
    if (op == null) {
      throw HeddleError.syntax(sign.span(), "`" + sign.text() + "` is not an operator")
          .withHint("write `a = a @ b`");
    }
    return new Stmt.Update(left, op, value, span);
  }

  private static void checkTarget(Expr target, boolean mayUnpack) {
    if (target instanceof Expr.TupleOf tuple && mayUnpack) {
      tuple.elements().forEach(element -> checkTarget(element, true));
    } else if (target instanceof Expr.Member member) {
      // An update may be of an array in place, and an element may be a table's row.
      if (mayUnpack && !(member.target() instanceof Expr.Index)) {
        throw HeddleError.syntax(
                target.span(), "a member cannot be assigned: records are immutable")
            .withHint(Wording.changeField(member.name()));
      }
    } else if (!(target instanceof Expr.Name || target instanceof Expr.Index)) {
      throw HeddleError.syntax(target.span(), "only a name or an element can be assigned");
    }
  }
}
