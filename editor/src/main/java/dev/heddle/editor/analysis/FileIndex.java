package dev.heddle.editor.analysis;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Resolver;
import dev.heddle.language.names.Scope;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.Parser;
import dev.heddle.language.syntax.Stmt;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the resolver has found in one text. It depends on no other file. */
final class FileIndex implements Resolver.Listener {
  /** A part of the tree, with its place among the file's events, in the order of a run. */
  record Seen<T>(T node, Scope scope, int order) {}

  /** A comment that names the globals which the host sets. */
  private static final Pattern HOST_GLOBALS = Pattern.compile("(?m)^\\uFEFF?# *globals:(.*)");

  private final ParsedSource parsed;
  private final Set<String> hostGlobals = new HashSet<>();
  private final Scope topLevel;
  private final List<HeddleError> errors = new ArrayList<>();
  private final Map<Integer, Symbol> symbols = new HashMap<>();
  private final List<Seen<Expr.Name>> reads = new ArrayList<>();

  /** Members, calls and indexings, each after its parts. */
  private final List<Seen<Expr>> postfixes = new ArrayList<>();

  private final List<Seen<Stmt>> statements = new ArrayList<>();
  private final List<Seen<Definition>> functions = new ArrayList<>();
  private final List<Span> loops = new ArrayList<>();

  /** Whatever has parts that may be skipped. */
  private final List<Span> branches = new ArrayList<>();

  private final Set<String> brokenNames = new HashSet<>();
  private final Set<Stmt> unconditional = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean hasBrokenImport;
  private int events;

  FileIndex(SourceText source) {
    parsed = Parser.recover(source);
    unconditional.addAll(parsed.statements());
    if (source.text().contains("globals:")) {
      for (Matcher line = HOST_GLOBALS.matcher(source.text()); line.find(); ) {
        Collections.addAll(
            hostGlobals,
            Normalizer.normalize(line.group(1), Normalizer.Form.NFC).strip().split("[,\\s]+", -1));
      }
    }
    topLevel = Resolver.program(parsed.statements(), this);
  }

  @Override
  public void error(HeddleError error) {
    errors.add(error);
  }

  @Override
  public void statement(Stmt statement, Scope scope) {
    statements.add(new Seen<>(statement, scope, events++));
    switch (statement) {
      case Stmt.While _, Stmt.For _ -> {
        loops.add(statement.span());
        branches.add(statement.span());
      }
      case Stmt.If _, Stmt.Try _ -> branches.add(statement.span());
      case Stmt.Broken broken -> {
        broken.names().forEach(name -> brokenNames.add(name.name()));
        hasBrokenImport |= parsed.source().text().startsWith("import", broken.span().start());
        loops.add(statement.span());
        branches.add(statement.span());
      }
      default -> {}
    }
  }

  @Override
  public void expression(Expr expression, Scope scope) {
    switch (expression) {
      case Expr.Name name -> reads.add(new Seen<>(name, scope, events++));
      case Expr.Member _, Expr.Call _, Expr.Index _ ->
          postfixes.add(new Seen<>(expression, scope, events++));
      case Expr.Logical _, Expr.Conditional _, Expr.Chain _ -> branches.add(expression.span());
      default -> {}
    }
  }

  @Override
  public void assignment(Expr.Name name, Stmt by, Scope scope) {
    declared(name, scope).add(new Symbol.Assignment(name, by, events++));
  }

  @Override
  public void function(Definition definition, Scope own) {
    functions.add(new Seen<>(definition, own, events++));
    branches.add(definition.span());
  }

  @Override
  public void parameter(Expr.Name name, Definition.@Nullable Parameter declared, Scope scope) {
    // The number of an element kernel's element has a name that is written nowhere.
    if (scope.isKernel() && name.span().equals(functions.getLast().node.span())) {
      return;
    }
    Symbol symbol = declared(name, scope);
    if (symbol.assignments().isEmpty()) {
      symbol.add(new Symbol.Assignment(name, null, events++));
      if (declared != null && !scope.isKernel()) {
        symbol.declareAs(declared);
      }
    }
  }

  private Symbol declared(Expr.Name name, Scope scope) {
    Expr.Name first = Objects.requireNonNull(scope.declaration(name.name()));
    return symbols.computeIfAbsent(
        first.span().end(), _ -> new Symbol(this, first, scope.isTopLevel()));
  }

  /** Null for a name that this file does not declare. */
  @Nullable Symbol symbol(Expr.@Nullable Name declaration) {
    return declaration == null ? null : symbols.get(declaration.span().end());
  }

  /** Whether an assignment may run before this read. */
  boolean mayBeAssigned(Symbol symbol, Seen<Expr.Name> read) {
    List<Symbol.Assignment> assignments = symbol.assignments();
    if (assignments.isEmpty()) {
      return false;
    }
    // A function copies locals when it is made, but looks globals up when it runs.
    if (assignments.getFirst().order() < read.order
        || (symbol.isGlobal() && !read.scope.isTopLevel())) {
      return true;
    }
    // A later assignment counts if a loop can reach it without having come to the read.
    Span at = read.node.span();
    return loops.stream()
        .filter(loop -> holds(loop, at))
        .filter(loop -> assignments.stream().anyMatch(each -> holds(loop, each.name().span())))
        .anyMatch(loop ->
            branches.stream()
                .anyMatch(part -> holds(part, at) && holds(loop, part) && !part.equals(loop)));
  }

  private static boolean holds(Span outer, Span inner) {
    return outer.start() <= inner.start() && inner.end() <= outer.end();
  }

  /** Whether it stands at top level, outside all blocks. */
  boolean isUnconditional(Stmt statement) {
    return unconditional.contains(statement);
  }

  /** The innermost one. */
  Scope scopeAt(int offset) {
    for (Seen<Definition> function : functions.reversed()) {
      Span span = function.node.span();
      boolean isClosed = parsed.source().text().startsWith("}", span.end() - 1);
      if (span.start() < offset && offset <= span.end() - (isClosed ? 1 : 0)) {
        return function.scope;
      }
    }
    return topLevel;
  }

  /** Whether a statement with a syntax error has this name, so that its meaning is in doubt. */
  boolean isBroken(String name) {
    return brokenNames.contains(name);
  }

  boolean isSetByHost(String name) {
    return hostGlobals.contains(name);
  }

  /** Whether it may have globals that cannot be seen. */
  boolean hidesGlobals() {
    return hasBrokenImport || !parsed.isWhole();
  }

  ParsedSource parsed() {
    return parsed;
  }

  List<HeddleError> errors() {
    return errors;
  }

  Collection<Symbol> symbols() {
    return symbols.values();
  }

  List<Seen<Expr.Name>> reads() {
    return reads;
  }

  List<Seen<Expr>> postfixes() {
    return postfixes;
  }

  List<Seen<Stmt>> statements() {
    return statements;
  }
}
