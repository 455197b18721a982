package dev.heddle.editor.analysis;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.Stmt;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A variable of a program, with all that gives it a value. Compared by identity. */
public final class Symbol implements Meaning {
  /** What it holds, as far as the text tells. */
  public enum Kind {
    FUNCTION,
    KERNEL,
    MODULE,
    CONSTANT,
    PARAMETER,
    VARIABLE
  }

  /**
   * @param by null for a parameter's argument
   * @param order its place among the file's events, in the order of a run
   */
  record Assignment(Expr.Name name, @Nullable Stmt by, int order) {}

  private final FileIndex file;
  private final Expr.Name declaration;
  private final boolean isGlobal;

  /** Without those such as {@code +=}, which need a value before. */
  private final List<Assignment> assignments = new ArrayList<>();

  private final List<Assignment> updates = new ArrayList<>();
  private Definition.@Nullable Parameter parameter;

  Symbol(FileIndex file, Expr.Name declaration, boolean isGlobal) {
    this.file = file;
    this.declaration = declaration;
    this.isGlobal = isGlobal;
  }

  void add(Assignment assignment) {
    (assignment.by instanceof Stmt.Update ? updates : assignments).add(assignment);
  }

  void declareAs(Definition.Parameter declared) {
    parameter = declared;
  }

  @Override
  public String name() {
    return declaration.name();
  }

  /** Where its name is first assigned. */
  public Span span() {
    return declaration.span();
  }

  public ParsedSource parsed() {
    return file.parsed();
  }

  public boolean isGlobal() {
    return isGlobal;
  }

  FileIndex file() {
    return file;
  }

  List<Assignment> assignments() {
    return assignments;
  }

  List<Assignment> updates() {
    return updates;
  }

  /** Null for an index, a length, and all that is not passed. */
  Definition.@Nullable Parameter parameter() {
    return parameter;
  }

  /** The first that assigns it; null for a parameter. */
  public @Nullable Stmt statement() {
    return assignments.isEmpty() ? null : assignments.getFirst().by;
  }

  /** Whether its first value is its only one. */
  boolean isFixed() {
    return assignments.size() == 1 && updates.isEmpty();
  }

  /** What {@link #statement} assigns to it alone, if that is an expression. */
  public @Nullable Expr value() {
    return switch (statement()) {
      case Stmt.Assign(Expr.Name _, Expr value, var _) -> value;
      case Stmt.Const constant -> constant.value();
      case null, default -> null;
    };
  }

  /** The function, lambda or kernel that is its first value. */
  public @Nullable Definition definition() {
    return statement() instanceof Stmt.Define define
        ? define.definition()
        : value() instanceof Expr.Lambda lambda ? lambda.definition() : null;
  }

  public Kind kind() {
    Definition definition = definition();
    if (definition != null) {
      return definition.kernel() == null ? Kind.FUNCTION : Kind.KERNEL;
    }
    return switch (statement()) {
      case Stmt.Import _ -> Kind.MODULE;
      case Stmt.Const _ -> Kind.CONSTANT;
      case null -> assignments.isEmpty() ? Kind.VARIABLE : Kind.PARAMETER;
      default -> Kind.VARIABLE;
    };
  }
}
