package dev.heddle.language.syntax;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.ForeignSpellings;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.syntax.Token.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Parses what stands before the body of a function or kernel. */
final class SignatureParser {
  private final TokenStream tokens;
  private final ExpressionParser expressions;
  private final NameList names = new NameList();
  private List<Expr> group = List.of();
  private boolean fastMath;
  private boolean unchecked;

  SignatureParser(TokenStream tokens, ExpressionParser expressions) {
    this.tokens = tokens;
    this.expressions = expressions;
  }

  void attributes() {
    NameList seen = new NameList();
    while (tokens.accept("@")) {
      Expr.Name attribute = tokens.name("an attribute");
      ExpressionParser.addOnce(seen, attribute, "attribute");
      switch (attribute.name()) {
        case "fastmath" -> fastMath = true;
        case "unchecked" -> unchecked = true;
        case "group" -> {
          tokens.expect("(");
          if (tokens.peek().is(")")) {
            throw tokens.expected("a group size");
          }
          group = tokens.listUntil(")", expressions::expression);
        }
        default ->
            throw HeddleError.syntax(
                    attribute.span(), "unknown attribute `@" + attribute.name() + "`")
                .withHint("the attributes are `@group(...)`, `@fastmath` and `@unchecked`");
      }
      tokens.skipLines();
    }
  }

  Definition.KernelHeader kernelHeader() {
    if (!tokens.accept("[")) {
      if (!group.isEmpty()) {
        throw HeddleError.syntax(group.getFirst().span(), "an element kernel has no groups")
            .withHint("give the kernel indices, as in `kernel k[i](...)`, or drop `@group`");
      }
      return new Definition.KernelHeader(List.of(), group, fastMath, unchecked);
    }
    Span start = tokens.peek().span();
    List<Expr.Name> indices = tokens.listUntil("]", () -> declare("an index"));
    if (indices.isEmpty() || indices.size() > Shapes.MAX_RANK) {
      throw HeddleError.syntax(
          tokens.since(start), "a kernel has 1 to " + Shapes.MAX_RANK + " indices");
    }
    return new Definition.KernelHeader(indices, group, fastMath, unchecked);
  }

  List<Definition.Parameter> parameters(boolean ofKernel) {
    tokens.expect("(");
    return tokens.listUntil(")", () -> parameter(ofKernel));
  }

  private Definition.Parameter parameter(boolean ofKernel) {
    boolean isConst = false;
    Access access = null;
    while (tokens.peek().is("const")
        || (tokens.peek().kind() == Kind.NAME && tokens.peek(1).kind() == Kind.NAME)) {
      Token word = tokens.peek();
      Access named = Access.named(word.text());
      if (!word.is("const") && (named == null || access != null)) {
        tokens.take();
        throw tokens.expected("`,` or `)`").withHint("a parameter is written `read name: f32[n]`");
      }
      if (!ofKernel) {
        throw HeddleError.syntax(
            word.span(), "only a kernel's parameter can be `" + word.text() + "`");
      }
      isConst |= tokens.take().is("const");
      access = named == null ? access : named;
    }
    Expr.Name name = declare("a parameter");
    Definition.Type type = tokens.accept(":") ? type(name.span(), ofKernel) : null;
    Expr defaultValue = tokens.accept("=") ? expressions.expression() : null;
    return new Definition.Parameter(name, isConst, access, type, defaultValue);
  }

  private Definition.Type type(Span start, boolean ofKernel) {
    SequencedMap<String, Definition.Type> fields = new LinkedHashMap<>();
    if (tokens.accept("{")) {
      int level = tokens.descend();
      NameList seen = new NameList();
      tokens.listUntil(
          "}",
          () -> {
            Expr.Name field = tokens.name("a field's name");
            ExpressionParser.addOnce(seen, field, "field");
            tokens.expect(":");
            fields.put(field.name(), type(field.span(), ofKernel));
            return field;
          });
      tokens.ascendTo(level);
      return new Definition.Type(null, false, List.of(), fields);
    }
    boolean isComplex = tokens.peek().text().matches("c64|c128");
    ScalarType element = tokens.peek().is("[") ? null : scalarType();
    if (!tokens.accept("[")) {
      return new Definition.Type(element, isComplex, List.of(), fields);
    }
    List<Definition.Dimension> dimensions = tokens.listUntil("]", () -> dimension(ofKernel));
    if (dimensions.isEmpty() || dimensions.size() > Shapes.MAX_RANK) {
      throw HeddleError.syntax(
          tokens.since(start), "an array has 1 to " + Shapes.MAX_RANK + " dimensions");
    }
    return new Definition.Type(element, isComplex, dimensions, fields);
  }

  private Expr.Name declare(String what) {
    Expr.Name name = tokens.name(what);
    ExpressionParser.addOnce(names, name, "name");
    return name;
  }

  private ScalarType scalarType() {
    Expr.Name name = tokens.name("a type");
    for (ScalarType type : ScalarType.values()) {
      if (type.toString().equals(name.name())
          || (type == type.computedIn()
              && type.isFloat()
              && name.name().equals("c" + 2 * type.bits()))) {
        return type;
      }
    }
    throw HeddleError.syntax(name.span(), "`" + name.name() + "` is not a scalar type")
        .withHint("the types are bool, i8 to i64, u8 to u64, f16, bf16, f32, f64, c64 and c128")
        .withHint(ForeignSpellings.ofName(name.name()));
  }

  private Definition.Dimension dimension(boolean ofKernel) {
    Token token = tokens.peek();
    if (token.kind() == Kind.NUMBER
        && !token.text().endsWith("j")
        && ExpressionParser.number(token).fits(ScalarType.I64)) {
      return new Definition.Dimension(
          new Expr.Constant(ExpressionParser.number(tokens.take()), token.span()), false);
    }
    boolean isConst = ofKernel && tokens.accept("const");
    Expr.Name name = tokens.name("a length: a whole number, a name or `_`");
    return new Definition.Dimension(name.name().equals("_") && !isConst ? null : name, isConst);
  }
}
