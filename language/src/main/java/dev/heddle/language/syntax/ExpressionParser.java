package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.ExactIntegers;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.syntax.Token.Kind;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Parses expressions by precedence climbing. */
final class ExpressionParser {
  private static final int OR = 1;
  private static final int AND = 2;
  private static final int NOT = 3;
  private static final int COMPARISON = 4;
  private static final int UNARY = 11;

  /** The binary operators, by spelling. */
  static final Map<String, Op> OPERATORS =
      EnumSet.range(Op.ADD, Op.GE).stream()
          .collect(Collectors.toUnmodifiableMap(Op::spelling, op -> op));

  private final TokenStream tokens;

  ExpressionParser(TokenStream tokens) {
    this.tokens = tokens;
  }

  /** One expression, or several with commas between them, as a tuple. */
  Expr list() {
    Expr first = expression();
    if (!tokens.peek().is(",")) {
      return first;
    }
    List<Expr> elements = new ArrayList<>(List.of(first));
    while (tokens.accept(",") && !endsList(tokens.peek())) {
      elements.add(expression());
    }
    return new Expr.TupleOf(elements, tokens.since(first.span()));
  }

  static boolean endsStatement(Token token) {
    return token.kind() == Kind.NEWLINE
        || token.kind() == Kind.END
        || token.is(";")
        || token.is("}");
  }

  private static boolean endsList(Token token) {
    return endsStatement(token) || token.is("=");
  }

  Expr expression() {
    int level = tokens.descend();
    Span start = tokens.peek().span();
    Expr result = atLambda() ? lambda() : binary(OR);
    if (tokens.accept("?")) {
      Expr then = continued();
      tokens.expect(":");
      Expr otherwise = continued();
      result = new Expr.Conditional(result, then, otherwise, tokens.since(start));
    }
    tokens.ascendTo(level);
    return result;
  }

  /** An expression that may start on the next line. */
  Expr continued() {
    tokens.skipLines();
    return expression();
  }

  /** 0 unless it is a binary operator. */
  static int precedence(Token token) {
    return switch (token.kind() == Kind.SYMBOL ? token.text() : "") {
      case "or" -> OR;
      case "and" -> AND;
      case "==", "!=", "<", "<=", ">", ">=" -> COMPARISON;
      case "|" -> 5;
      case "^" -> 6;
      case "&" -> 7;
      case "<<", ">>" -> 8;
      case "+", "-" -> 9;
      case "*", "/", "//", "%", "@" -> 10;
      case "**" -> 12;
      default -> 0;
    };
  }

  private Expr binary(int loosest) {
    Span start = tokens.peek().span();
    Expr left = prefix(loosest);
    int outermost = -1;
    for (int binding = precedence(tokens.peek());
        binding >= loosest;
        binding = precedence(tokens.peek())) {
      int level = tokens.descend();
      outermost = outermost < 0 ? level : outermost;
      if (binding == COMPARISON) {
        left = comparisons(left, start);
        continue;
      }
      String operator = tokens.take().text();
      Expr right = operand(Math.min(binding + 1, UNARY));
      Span span = tokens.since(start);
      left =
          switch (operator) {
            case "and", "or" -> new Expr.Logical(binding == AND, left, right, span);
            case "@" -> new Expr.MatrixProduct(left, right, span);
            default ->
                new Expr.Binary(Objects.requireNonNull(OPERATORS.get(operator)), left, right, span);
          };
    }
    if (outermost >= 0) {
      tokens.ascendTo(outermost);
    }
    return left;
  }

  private Expr operand(int loosest) {
    tokens.skipLines();
    return binary(loosest);
  }

  private Expr comparisons(Expr first, Span start) {
    List<Op> ops = new ArrayList<>();
    List<Expr> operands = new ArrayList<>(List.of(first));
    while (precedence(tokens.peek()) == COMPARISON) {
      tokens.descend();
      ops.add(Objects.requireNonNull(OPERATORS.get(tokens.take().text())));
      operands.add(operand(COMPARISON + 1));
    }
    Span span = tokens.since(start);
    return ops.size() == 1
        ? new Expr.Binary(ops.getFirst(), first, operands.getLast(), span)
        : new Expr.Chain(ops, operands, span);
  }

  private Expr prefix(int loosest) {
    Token token = tokens.peek();
    boolean not = token.is("not") && loosest <= NOT;
    if (!not && !token.is("-") && !token.is("~")) {
      return postfix();
    }
    int level = tokens.descend();
    tokens.take();
    Expr operand = binary(not ? NOT : UNARY);
    tokens.ascendTo(level);
    Span span = tokens.since(token.span());
    return not
        ? new Expr.Not(operand, span)
        : new Expr.Unary(token.is("-") ? Op.NEG : Op.INVERT, operand, span);
  }

  private Expr postfix() {
    Span start = tokens.peek().span();
    Expr result = primary();
    int level = tokens.descend();
    while (true) {
      if (tokens.accept("(")) {
        result = call(result, start);
      } else if (tokens.accept("[")) {
        result = index(result, start);
      } else if (tokens.accept(".")) {
        result =
            new Expr.Member(result, tokens.name("a member's name").name(), tokens.since(start));
      } else {
        tokens.ascendTo(level);
        return result;
      }
      tokens.descend();
    }
  }

  private Expr call(Expr callee, Span start) {
    NameList names = new NameList();
    List<Expr> arguments = tokens.listUntil(")", () -> argument(names));
    return new Expr.Call(callee, arguments, names, tokens.since(start));
  }

  private Expr argument(NameList names) {
    if (tokens.peek().kind() == Kind.NAME && tokens.peek(1).is("=")) {
      addOnce(names, tokens.name("a name"), "argument");
      tokens.take();
    } else if (!names.isEmpty()) {
      throw HeddleError.syntax(
          tokens.peek().span(), "an argument without a name cannot follow a named one");
    }
    return expression();
  }

  private Expr index(Expr target, Span start) {
    List<Expr.Subscript> subscripts = new ArrayList<>();
    List<Expr> group = new ArrayList<>();
    tokens.listUntil(
        "]",
        () -> {
          if (!group.isEmpty()) {
            throw tokens.expected("`]`");
          }
          if (tokens.peek().text().equals("group") && tokens.peek(1).is("=")) {
            tokens.take();
            tokens.take();
            return group.add(expression());
          }
          return subscripts.add(subscript());
        });
    if (subscripts.isEmpty()) {
      throw HeddleError.syntax(tokens.since(start), "`[ ]` needs an index or a range");
    }
    if (subscripts.stream().filter(each -> each.form() == Expr.Form.ELLIPSIS).count() > 1) {
      throw HeddleError.syntax(tokens.since(start), "`[ ]` takes at most one `...`");
    }
    return new Expr.Index(
        target, subscripts, group.isEmpty() ? null : group.getFirst(), tokens.since(start));
  }

  private Expr.Subscript subscript() {
    if (tokens.accept("...")) {
      return new Expr.Subscript(Expr.Form.ELLIPSIS, null, null, null);
    }
    Expr.Bound low = tokens.peek().is(":") ? null : bound();
    if (!tokens.accept(":")) {
      return low != null && low.value() instanceof Expr.None
          ? new Expr.Subscript(Expr.Form.NEW_AXIS, null, null, null)
          : new Expr.Subscript(Expr.Form.INDEX, low, null, null);
    }
    Expr.Bound high = endsBound() ? null : bound();
    Expr step = tokens.accept(":") && !endsBound() ? expression() : null;
    return new Expr.Subscript(Expr.Form.SLICE, low, high, step);
  }

  private boolean endsBound() {
    return tokens.peek().is(":") || tokens.peek().is(",") || tokens.peek().is("]");
  }

  private Expr.Bound bound() {
    boolean minusDigits = tokens.peek().is("-") && tokens.peek(1).kind() == Kind.NUMBER;
    Expr value = expression();
    return new Expr.Bound(
        value,
        minusDigits
            && value instanceof Expr.Unary unary
            && unary.operand() instanceof Expr.Constant);
  }

  private Expr primary() {
    Token token = tokens.peek();
    Span start = token.span();
    if (token.kind() == Kind.NAME) {
      return tokens.name("a name");
    } else if (token.kind() == Kind.NUMBER && token.text().endsWith("j")) {
      return new Expr.Imaginary(Double.parseDouble(tokens.take().text().replace("j", "")), start);
    } else if (token.kind() == Kind.NUMBER) {
      return new Expr.Constant(number(tokens.take()), start);
    } else if (token.kind() == Kind.STRING) {
      return new Expr.Constant(tokens.take().text(), start);
    } else if (token.kind() == Kind.FORMAT_START) {
      return format(tokens.take().span());
    } else if (tokens.accept("true") || tokens.accept("false")) {
      return new Expr.Constant(token.is("true"), start);
    } else if (tokens.accept("none")) {
      return new Expr.None(start);
    } else if (tokens.accept("[")) {
      return new Expr.ArrayOf(tokens.listUntil("]", this::expression), tokens.since(start));
    } else if (tokens.accept("(")) {
      List<Expr> elements = tokens.listUntil(")", this::expression);
      return elements.size() == 1 && !tokens.closedAfterComma()
          ? elements.getFirst()
          : new Expr.TupleOf(elements, tokens.since(start));
    } else if (tokens.accept("{")) {
      return record(start);
    }
    throw tokens
        .expected("an expression")
        .withHint(
            token.is("&") || token.is("|")
                ? "join conditions with `and` and `or`"
                : token.is("//") ? "a comment starts with `#`" : null);
  }

  private Expr record(Span start) {
    NameList names = new NameList();
    List<Expr> parts = new ArrayList<>();
    List<Expr> values =
        tokens.listUntil(
            "}",
            () -> {
              boolean spreads = tokens.accept("...");
              Expr value = spreads ? expression() : field(names);
              parts.add(
                  spreads
                      ? value
                      : new Expr.RecordOf(List.of(names.getLast()), List.of(value), value.span()));
              return value;
            });
    return values.size() == names.size()
        ? new Expr.RecordOf(names, values, tokens.since(start))
        : new Expr.Merge(parts, tokens.since(start));
  }

  private Expr field(NameList names) {
    addOnce(names, tokens.name("a field's name"), "field");
    tokens.expect(":");
    return expression();
  }

  static void addOnce(NameList names, Expr.Name name, String what) {
    if (!names.addNew(name.name())) {
      throw HeddleError.syntax(
          name.span(), "the " + what + " `" + name.name() + "` is given twice");
    }
  }

  static Literal number(Token token) {
    String text = token.text();
    boolean hex = text.startsWith("0x");
    if (!hex && (text.contains(".") || text.contains("e"))) {
      return new Literal.Real(Double.parseDouble(text));
    }
    if (text.length() > ExactIntegers.MAX_BITS / 4) {
      throw HeddleError.syntax(
          token.span(), "this integer has more than " + ExactIntegers.MAX_BITS / 4 + " digits");
    }
    return new Literal.Whole(hex ? new BigInteger(text.substring(2), 16) : new BigInteger(text));
  }

  private Expr format(Span start) {
    List<Expr.Piece> pieces = new ArrayList<>();
    for (Token token = tokens.take(); token.kind() != Kind.FORMAT_END; token = tokens.take()) {
      if (token.kind() == Kind.HOLE_START) {
        Expr value = expression();
        pieces.add(new Expr.Piece(value, tokens.expect(Kind.HOLE_END, "`}`").text()));
      } else if (!token.text().isEmpty()) {
        pieces.add(new Expr.Piece(new Expr.Constant(token.text(), token.span()), ""));
      }
    }
    return new Expr.Format(pieces, tokens.since(start));
  }

  private boolean atLambda() {
    if (!tokens.peek().is("(")) {
      return tokens.peek().kind() == Kind.NAME && tokens.peek(1).is("=>");
    }
    return tokens.afterNames().is("=>");
  }

  private Expr lambda() {
    Span start = tokens.peek().span();
    List<Expr.Name> names =
        tokens.accept("(")
            ? tokens.listUntil(")", () -> tokens.name("a parameter"))
            : List.of(tokens.name("a parameter"));
    NameList seen = new NameList();
    names.forEach(name -> addOnce(seen, name, "parameter"));
    tokens.expect("=>");
    Expr body = continued();
    List<Definition.Parameter> parameters =
        names.stream()
            .map(name -> new Definition.Parameter(name, false, null, null, null))
            .toList();
    Span span = tokens.since(start);
    return new Expr.Lambda(
        new Definition(
            "lambda", parameters, List.of(new Stmt.Return(body, body.span())), null, span),
        span);
  }
}
