package dev.heddle.language.names;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.Stmt;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Walks a program in the order in which it runs, and makes the {@link Scope} of each function. */
public final class Resolver {
  /** Hears of what the resolver passes. A kernel's parameters come twice, once for each part. */
  public interface Listener {
    default void error(HeddleError error) {
      throw error;
    }

    /** Before its parts. */
    default void statement(Stmt statement, Scope scope) {}

    /** After its parts. A name here is one that is read. */
    default void expression(Expr expression, Scope scope) {}

    default void assignment(Expr.Name name, Stmt by, Scope scope) {}

    /** Before its parameters. */
    default void function(Definition definition, Scope own) {}

    /** A length is not {@code declared}. */
    default void parameter(Expr.Name name, Definition.@Nullable Parameter declared, Scope scope) {}
  }

  private static final Listener THROWING = new Listener() {};

  private final Scope scope;
  private final Listener listener;

  private Resolver(Scope scope, Listener listener) {
    this.scope = scope;
    this.listener = listener;
  }

  /** Gives the top level's scope, or throws the first mistake. */
  public static Scope program(List<Stmt> program) {
    return program(program, THROWING);
  }

  public static Scope program(List<Stmt> program, Listener listener) {
    return new Resolver(new Scope(), listener).whole(program);
  }

  /** For code that a debugger runs as a function with the names of a paused frame. */
  public static Scope snippet(List<Stmt> code, List<String> locals, Map<String, Span> constants) {
    Scope scope = new Scope(new Scope(), null, false);
    locals.stream().filter(name -> !name.isEmpty()).forEach(scope::allocate);
    constants.forEach(scope::markConst);
    return new Resolver(scope, THROWING).whole(code);
  }

  private Scope whole(List<Stmt> body) {
    declareAssigned(body);
    statements(body);
    return scope;
  }

  /** Declares every name that the statements assign, so that it is local in the whole function. */
  private void declareAssigned(List<Stmt> body) {
    for (Stmt statement : body) {
      switch (statement) {
        case Stmt.Assign s -> declare(s.target());
        case Stmt.Update s -> declare(s.target());
        case Stmt.Define s -> declare(s.name());
        case Stmt.Import s -> declare(s.alias());
        case Stmt.Const s -> {
          declare(s.name());
          scope.markConst(s.name().name(), s.name().span());
        }
        case Stmt.If s -> {
          declareAssigned(s.then());
          declareAssigned(s.otherwise());
        }
        case Stmt.Try s -> {
          declareAssigned(s.body());
          declare(s.error());
          declareAssigned(s.handler());
        }
        case Stmt.While s -> declareAssigned(s.body());
        case Stmt.For s -> {
          declare(s.variable());
          declareAssigned(s.body());
        }
        case Stmt.Broken s -> {
          s.assigned().forEach(this::declare);
          declareAssigned(s.body());
        }
        case Stmt.Evaluate _, Stmt.Break _, Stmt.Continue _, Stmt.Return _, Stmt.Result _ -> {}
      }
    }
  }

  private void declare(@Nullable Expr target) {
    if (target instanceof Expr.Name name) {
      scope.declare(name);
    } else if (target instanceof Expr.TupleOf tuple) {
      for (Expr element : tuple.elements()) {
        declare(element);
      }
    }
  }

  private void statements(List<Stmt> body) {
    for (Stmt statement : body) {
      listener.statement(statement, scope);
      statement(statement);
    }
  }

  private void statement(Stmt statement) {
    switch (statement) {
      case Stmt.Evaluate s -> expression(s.value());
      case Stmt.Result s -> expression(s.value());
      case Stmt.Assign s -> {
        expression(s.value());
        target(s.target(), s);
      }
      case Stmt.Update s -> {
        expression(s.value());
        expression(s.target());
        if (s.target() instanceof Expr.Name name) {
          assign(name, s);
        }
      }
      case Stmt.Const s -> {
        expression(s.value());
        assign(s.name(), s);
      }
      case Stmt.If s -> {
        expression(s.condition());
        statements(s.then());
        statements(s.otherwise());
      }
      case Stmt.While s -> {
        expression(s.condition());
        statements(s.body());
      }
      case Stmt.For s -> {
        expression(s.sequence());
        assign(s.variable(), s);
        statements(s.body());
      }
      case Stmt.Try s -> {
        statements(s.body());
        assign(s.error(), s);
        statements(s.handler());
      }
      case Stmt.Return s -> {
        if (s.value() != null && scope.isKernel()) {
          listener.error(
              HeddleError.syntax(s.span(), "a kernel cannot return a value")
                  .withHint("store it in an array argument"));
        }
        expression(s.value());
      }
      case Stmt.Define s -> define(s);
      case Stmt.Import s -> target(s.alias(), s);
      case Stmt.Broken s -> {
        s.assigned().forEach(name -> listener.assignment(name, s, scope));
        statements(s.body());
        s.names().forEach(this::expression);
      }
      case Stmt.Break _, Stmt.Continue _ -> {}
    }
  }

  private void target(@Nullable Expr target, Stmt by) {
    if (target instanceof Expr.Name name) {
      assign(name, by);
    } else if (target instanceof Expr.TupleOf tuple) {
      for (Expr element : tuple.elements()) {
        target(element, by);
      }
    } else {
      expression(target);
    }
  }

  /** A global is {@code const} only once its declaration has run. */
  private void assign(Expr.Name name, Stmt by) {
    Span declaration = scope.isTopLevel() ? null : scope.constDeclaration(name.name());
    if (declaration != null && !declaration.equals(name.span())) {
      listener.error(Misuse.reassigned(name.name(), declaration).at(name.span()));
    }
    listener.assignment(name, by, scope);
  }

  private void expressions(List<Expr> all) {
    for (Expr expr : all) {
      expression(expr);
    }
  }

  private void expression(@Nullable Expr expr) {
    if (expr == null) {
      return;
    }
    switch (expr) {
      case Expr.Name e -> scope.resolve(e.name());
      case Expr.Constant _, Expr.Imaginary _, Expr.None _ -> {}
      case Expr.Binary e -> both(e.left(), e.right());
      case Expr.Call e -> {
        expression(e.callee());
        expressions(e.arguments());
      }
      case Expr.Index e -> index(e);
      case Expr.Member e -> expression(e.target());
      case Expr.Format e -> {
        for (Expr.Piece piece : e.pieces()) {
          expression(piece.value());
        }
      }
      case Expr.ArrayOf e -> expressions(e.elements());
      case Expr.TupleOf e -> expressions(e.elements());
      case Expr.RecordOf e -> expressions(e.values());
      case Expr.Merge e -> expressions(e.records());
      case Expr.Lambda e -> function(e.definition(), null, false);
      case Expr.Unary e -> expression(e.operand());
      case Expr.Not e -> expression(e.operand());
      case Expr.MatrixProduct e -> both(e.left(), e.right());
      case Expr.Logical e -> both(e.left(), e.right());
      case Expr.Chain e -> expressions(e.operands());
      case Expr.Conditional e -> {
        expression(e.condition());
        both(e.then(), e.otherwise());
      }
    }
    listener.expression(expr, scope);
  }

  private void both(Expr first, Expr second) {
    expression(first);
    expression(second);
  }

  private void index(Expr.Index index) {
    expression(index.target());
    for (Expr.Subscript subscript : index.subscripts()) {
      expression(subscript.low() == null ? null : subscript.low().value());
      expression(subscript.high() == null ? null : subscript.high().value());
      expression(subscript.step());
    }
    expression(index.group());
  }

  private void define(Stmt.Define define) {
    Definition definition = define.definition();
    Definition.KernelHeader header = definition.kernel();
    if (header == null) {
      // Its body may call it.
      assign(define.name(), define);
      function(definition, definition.name(), false);
      return;
    }
    Collection<Expr.Name> lengths = scope.lengthNames(definition.parameters());
    for (Expr.Name length : lengths) {
      for (Expr.Name index : header.indices()) {
        if (index.name().equals(length.name())) {
          listener.error(
              HeddleError.syntax(
                  length.span(),
                  "`"
                      + length.name()
                      + "` is an index of the kernel, and cannot also be a length"));
        }
      }
    }
    KernelParts parts = KernelParts.of(definition, header.indices(), lengths);
    scope.add(definition, parts);
    expressions(header.group());
    function(parts.binder(), null, false);
    function(parts.body(), null, true);
    assign(define.name(), define);
  }

  private void function(Definition definition, @Nullable String ownName, boolean isKernel) {
    Scope own = new Scope(scope, ownName, isKernel);
    scope.add(definition, own);
    listener.function(definition, own);
    Resolver inside = new Resolver(own, listener);
    Set<String> bound = new HashSet<>();
    for (Definition.Parameter parameter : definition.parameters()) {
      Expr.Name name = parameter.name();
      own.declare(name);
      bound.add(name.name());
      if (parameter.isConst()) {
        own.markConst(name.name(), name.span());
      }
      listener.parameter(name, parameter, own);
    }
    for (Expr.Name length : own.lengthNames(definition.parameters())) {
      own.declare(length);
    }
    inside.declareAssigned(definition.body());
    for (Definition.Parameter parameter : definition.parameters()) {
      inside.expression(parameter.defaultValue());
    }
    for (Definition.Parameter parameter : definition.parameters()) {
      inside.lengths(parameter, bound);
    }
    inside.statements(definition.body());
  }

  /** A name that is neither {@code bound} yet nor a constant takes the argument's length. */
  private void lengths(Definition.Parameter parameter, Set<String> bound) {
    for (Definition.Dimension dimension : parameter.dimensions()) {
      if (dimension.length() instanceof Expr.Name name
          && !scope.isEarlierConst(name)
          && bound.add(name.name())) {
        scope.defineLength(name);
        listener.parameter(name, null, scope);
      } else {
        expression(dimension.length());
      }
    }
  }
}
