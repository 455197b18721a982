package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Token.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Guesses where a statement that does not parse ends, and which names it was meant to define. */
final class BrokenStatement {
  /** With those of other languages, whose bodies are worth reading too. */
  private static final Set<String> FUNCTIONS =
      Set.of("fn", "kernel", "@", "def", "func", "function");

  private static final Set<String> LOOPS = Set.of("for", "while");
  private static final Set<String> BRANCHES = Set.of("if", "else", "try", "catch");
  private static final Set<String> NAMING = Set.of("for", "const", "as", "catch");
  private static final Set<String> STARTING =
      Set.of("fn", "kernel", "if", "while", "for", "break", "continue", "return", "import", "try");

  private final TokenStream tokens;
  private final Token head;
  private final boolean isFunction;
  private final List<Token> own = new ArrayList<>();
  private final Deque<Token> open = new ArrayDeque<>();
  private final List<Expr.Name> assigned = new ArrayList<>();
  private final List<Stmt> body = new ArrayList<>();
  private boolean isAfterBlock;
  private boolean isAfterSign;

  /** It starts at the stream's position. */
  BrokenStatement(TokenStream tokens) {
    this.tokens = tokens;
    head = tokens.peek();
    isFunction =
        FUNCTIONS.contains(head.text())
            && (head.kind() == Kind.SYMBOL
                || (head.kind() == Kind.NAME && tokens.peek(1).kind() == Kind.NAME));
  }

  boolean isFunction() {
    return isFunction;
  }

  boolean isLoop() {
    return isAmong(head, LOOPS);
  }

  private boolean takesBlock() {
    return isFunction || isLoop() || isAmong(head, BRANCHES);
  }

  private static boolean isAmong(Token token, Set<String> symbols) {
    return token.kind() == Kind.SYMBOL && symbols.contains(token.text());
  }

  /** Whether a brace here opens a block, and not a record. */
  boolean atBlock() {
    return tokens.peek().is("{")
        && !tokens.peek(1).is("...")
        && (!tokens.peek(2).is(":") || isAmong(tokens.peek(1), BRANCHES))
        && (own.isEmpty() || takesBlock() || (open.isEmpty() && own.getLast().endsOperand()));
  }

  void addBlock(List<Stmt> block) {
    body.addAll(block);
    open.clear();
    isAfterBlock = true;
  }

  boolean lacksBlock() {
    return !isAfterBlock && (takesBlock() || (open.isEmpty() && own.getLast().is(":")));
  }

  /** Within a line. A brace that no block needs may stand for another closing bracket. */
  boolean atEnd(boolean hasSpareBrace) {
    Token next = tokens.peek();
    return next.is("}")
        ? open.stream().noneMatch(bracket -> bracket.is("{")) && (open.isEmpty() || !hasSpareBrace)
        : next.is(";") && open.isEmpty();
  }

  /** Takes a token, and says whether that was a spare brace. */
  boolean take() {
    Token token = tokens.take();
    if (token.kind() == Kind.NAME && !own.isEmpty() && isAmong(own.getLast(), NAMING)) {
      assigned.add(token.asName());
    } else if (token.is("=") && open.isEmpty() && !isAfterSign && !takesBlock()) {
      isAfterSign = true;
      assignTargets();
    }
    own.add(token);
    isAfterBlock = false;
    if (token.opensBracket()) {
      open.push(token);
    } else if (token.closesBracket()) {
      Token closed = open.poll();
      return token.is("}") && closed != null && !closed.is("{");
    }
    return false;
  }

  private void assignTargets() {
    for (int k = own.size() - 1; k >= 0 && own.get(k).kind() == Kind.NAME; k -= 2) {
      if (k == 0 || !own.get(k - 1).is(".")) {
        assigned.add(own.get(k).asName());
      }
      if (k > 0 && !own.get(k - 1).is(",")) {
        return;
      }
    }
  }

  /** At the end of a line. */
  boolean goesOn() {
    Token next = tokens.peek(0);
    if (isAfterBlock) {
      return next.is("else") || next.is("catch");
    }
    Token last = own.getLast();
    if (open.isEmpty() && takesBlock() && (next.is("{") || isBeforeKernel(next))) {
      return true;
    }
    boolean isDeeper = next.indent() > head.indent();
    boolean awaitsItem = !open.isEmpty() && (last.is(",") || last.opensBracket());
    boolean assigns = next.kind() == Kind.NAME && tokens.peek(1).assigns();
    if (next.kind() == Kind.END
        || isAmong(next, STARTING)
        || ((assigns || next.is("const")) && !(awaitsItem && isDeeper))) {
      return false;
    }
    return open.isEmpty()
        ? last.awaitsOperand() && (!last.is(":") || own.stream().anyMatch(each -> each.is("?")))
        : isDeeper || awaitsItem || next.closesBracket();
  }

  private boolean isBeforeKernel(Token next) {
    return head.is("@")
        && (next.is("@") || next.is("kernel") || next.is("fn"))
        && own.stream().noneMatch(each -> each.is("kernel") || each.is("fn"));
  }

  /**
   * What to report, once it has been skipped. The parser may have run on into the next statement,
   * which is not at fault. Null if the lexer has reported the cause.
   */
  @Nullable HeddleError cause(HeddleError error, boolean isOfLexer) {
    Span end = tokens.peek().span();
    boolean ranOn =
        tokens.peek().kind() == Kind.NEWLINE
            && Objects.requireNonNull(error.span()).start() >= end.start();
    if (ranOn && !open.isEmpty()) {
      Token bracket = open.getFirst();
      return TokenStream.unclosed(bracket, bracket.is("(") ? ")" : bracket.is("[") ? "]" : "}");
    }
    if (ranOn && !isAfterBlock && own.getLast().awaitsOperand() && !lacksBlock()) {
      return tokens.expected("an expression");
    }
    return isOfLexer ? null : error;
  }

  Stmt statement() {
    Span span = tokens.since(head.span());
    List<Expr.Name> names = new ArrayList<>();
    for (int k = 0; k < own.size(); k++) {
      if (own.get(k).kind() == Kind.NAME && (k == 0 || !own.get(k - 1).is("."))) {
        names.add(own.get(k).asName());
      }
    }
    return isFunction
        ? new Stmt.Broken(List.of(), names, List.of(function(span)), span)
        : new Stmt.Broken(assigned, names, body, span);
  }

  /** Every name in the heading that could be a parameter or a length is taken for one. */
  private Stmt function(Span span) {
    Expr.Name name = null;
    NameList seen = new NameList();
    List<Definition.Parameter> parameters = new ArrayList<>();
    for (int k = 1; k < own.size(); k++) {
      Token before = own.get(k - 1);
      Token token = own.get(k);
      if (token.kind() != Kind.NAME || before.is("@") || before.is(":") || before.is("=")) {
        continue;
      }
      if (name == null && FUNCTIONS.contains(before.text())) {
        name = token.asName();
      } else if (seen.addNew(token.text())) {
        parameters.add(new Definition.Parameter(token.asName(), false, null, null, null));
      }
    }
    Definition definition =
        new Definition(name == null ? "lambda" : name.name(), parameters, body, null, span);
    return name == null
        ? new Stmt.Evaluate(new Expr.Lambda(definition, span), span)
        : new Stmt.Define(name, definition, span);
  }
}
