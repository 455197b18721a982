package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement. */
public sealed interface Stmt {
  Span span();

  record Evaluate(Expr value, Span span) implements Stmt {}

  /** The target is a name, an index expression, a member of one, or a tuple of targets. */
  record Assign(Expr target, Expr value, Span span) implements Stmt {}

  /** {@code target op= value}. */
  record Update(Expr target, Op op, Expr value, Span span) implements Stmt {}

  record Const(Expr.Name name, Expr value, Span span) implements Stmt {}

  record If(Expr condition, List<Stmt> then, List<Stmt> otherwise, Span span) implements Stmt {}

  record While(Expr condition, List<Stmt> body, Span span) implements Stmt {}

  record For(Expr.Name variable, Expr sequence, List<Stmt> body, Span span) implements Stmt {}

  record Try(List<Stmt> body, Expr.Name error, List<Stmt> handler, Span span) implements Stmt {}

  record Break(Span span) implements Stmt {}

  record Continue(Span span) implements Stmt {}

  record Return(@Nullable Expr value, Span span) implements Stmt {}

  /** A {@code return} that the user did not write, and so no tool shows. */
  record Result(Expr value, Span span) implements Stmt {}

  /** A {@code fn} or a {@code kernel}. */
  record Define(Expr.Name name, Definition definition, Span span) implements Stmt {}

  record Import(String path, Expr.@Nullable Name alias, Span span) implements Stmt {}

  /**
   * What {@link Parser#recover} could make of a statement with a syntax error.
   *
   * @param assigned the names that it seems to assign
   * @param names all those outside its blocks
   * @param body the statements of its blocks
   */
  record Broken(List<Expr.Name> assigned, List<Expr.Name> names, List<Stmt> body, Span span)
      implements Stmt {}
}
