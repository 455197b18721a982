package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Reads lists of statements for a {@link Parser} that goes on after a mistake. Where brackets do
 * not match, indentation says what was meant, so that one mistake gives one error.
 */
final class Recovery {
  /** Keeps the time for a file that is no program at all in step with its length. */
  static final int MAX_ERRORS = 200;

  private static final int ANY_INDENT = -1;

  /** A block, and the position after it. */
  private record Block(List<Stmt> body, int end) {}

  private final Parser parser;
  private final TokenStream tokens;
  private final SortedMap<Integer, HeddleError> errors = new TreeMap<>();

  /** By the position of the brace. A broken statement is read twice, but its blocks are not. */
  private final Map<Integer, Block> blocks = new HashMap<>();

  /** How many more braces open than close, beyond those that are explained. */
  private int unclosed;

  private int statementIndent;
  private boolean hasGivenUp;

  Recovery(Parser parser, TokenStream tokens, List<HeddleError> ofLexer) {
    this.parser = parser;
    this.tokens = tokens;
    for (Token token : tokens.all()) {
      unclosed += token.is("{") ? 1 : token.is("}") ? -1 : 0;
    }
    ofLexer.forEach(this::report);
  }

  ParsedSource program(SourceText source) {
    List<Stmt> program = statements(ANY_INDENT);
    while (!hasGivenUp && tokens.peek().is("}")) {
      unclosed++;
      report(Parser.closesNothing(tokens.take()));
      program.addAll(statements(ANY_INDENT));
    }
    List<HeddleError> all = new ArrayList<>(errors.values());
    if (all.size() >= MAX_ERRORS) {
      all.add(
          HeddleError.syntax(
              Objects.requireNonNull(all.getLast().span()),
              "there are " + MAX_ERRORS + " syntax errors, so no more are looked for"));
    }
    return new ParsedSource(
        source, tokens.all().subList(0, tokens.all().size() - 1), program, all, !hasGivenUp);
  }

  private void report(HeddleError error) {
    if (!hasGivenUp) {
      errors.putIfAbsent(Objects.requireNonNull(error.span()).start(), error);
      hasGivenUp = errors.size() >= MAX_ERRORS || tokens.isTooDeep();
    }
  }

  /** Up to a closing brace, or to a line that is indented no further than {@code heading}. */
  private List<Stmt> statements(int heading) {
    List<Stmt> statements = new ArrayList<>();
    while (!hasGivenUp && tokens.peek().kind() != Kind.END && !tokens.peek().is("}")) {
      if (ExpressionParser.endsStatement(tokens.peek())) {
        tokens.take();
      } else if (isOutdentedTo(heading)) {
        break;
      } else {
        statement(statements);
      }
    }
    return statements;
  }

  private boolean isOutdentedTo(int indent) {
    return indent >= 0
        && tokens.all().get(tokens.position() - 1).kind() == Kind.NEWLINE
        && tokens.peek().indent() <= indent;
  }

  private void statement(List<Stmt> statements) {
    int first = tokens.position();
    int level = tokens.nesting();
    int outerIndent = statementIndent;
    statementIndent = tokens.peek().indent();
    try {
      statements.add(parser.wholeStatement());
    } catch (HeddleError error) {
      if (hasGivenUp || tokens.isTooDeep()) {
        report(error);
        return;
      }
      boolean isReported = tokens.peek().kind() == Kind.ERROR;
      tokens.ascendTo(level);
      tokens.moveTo(first);
      BrokenStatement broken = new BrokenStatement(tokens);
      statements.add(skip(broken));
      HeddleError cause = broken.cause(error, isReported);
      if (cause != null) {
        report(cause);
      }
    } finally {
      statementIndent = outerIndent;
    }
  }

  /** Takes the statement's own tokens, and parses its blocks. */
  private Stmt skip(BrokenStatement broken) {
    while (!hasGivenUp && tokens.peek().kind() != Kind.END) {
      if (blocks.containsKey(tokens.position()) || broken.atBlock()) {
        broken.addBlock(parser.guessedBlock(broken, this::block));
      } else if (tokens.peek().kind() != Kind.NEWLINE) {
        if (broken.atEnd(unclosed < 0)) {
          break;
        }
        unclosed += broken.take() ? 1 : 0;
      } else if (broken.goesOn()) {
        tokens.skipLines();
      } else if (broken.lacksBlock() && tokens.peek(0).indent() > statementIndent) {
        broken.addBlock(parser.guessedBlock(broken, this::indentedBlock));
      } else {
        break;
      }
    }
    return broken.statement();
  }

  /** At its opening brace. */
  List<Stmt> block() {
    int opening = tokens.position();
    Block known = blocks.get(opening);
    if (known != null) {
      tokens.moveTo(known.end);
      return known.body;
    }
    int level = tokens.descend();
    Token brace = tokens.take();
    List<Stmt> body = statements(unclosed > 0 ? statementIndent : ANY_INDENT);
    if ((unclosed > 0 && isOutdentedTo(statementIndent - 1)) || !tokens.accept("}")) {
      unclosed--;
      // A string without its quote may have hidden the brace.
      Token last = tokens.backToLineEnd();
      if (last.kind() != Kind.ERROR || last.span().text().indexOf('}') < 0) {
        report(TokenStream.unclosed(brace, "}"));
      }
    }
    tokens.ascendTo(level);
    blocks.put(opening, new Block(body, tokens.position()));
    return body;
  }

  /** One that lacks its opening brace, and perhaps the other too. */
  private List<Stmt> indentedBlock() {
    int level = tokens.descend();
    List<Stmt> body = statements(statementIndent);
    if (unclosed < 0 && !isOutdentedTo(statementIndent - 1) && tokens.accept("}")) {
      unclosed++;
    } else {
      tokens.backToLineEnd();
    }
    tokens.ascendTo(level);
    return body;
  }
}
