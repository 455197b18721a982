package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression. */
public sealed interface Expr {
  Span span();

  /** A written number, as a {@link Literal}, or a {@code Boolean} or a {@code String}. */
  record Constant(Object value, Span span) implements Expr {}

  /** {@code 2j}. */
  record Imaginary(double value, Span span) implements Expr {}

  record None(Span span) implements Expr {}

  record Name(String name, Span span) implements Expr {}

  /** An f-string. */
  record Format(List<Piece> pieces, Span span) implements Expr {}

  /** Part of an f-string, with a format such as {@code .3f}, or an empty one. */
  record Piece(Expr value, String format) {}

  record ArrayOf(List<Expr> elements, Span span) implements Expr {}

  record TupleOf(List<Expr> elements, Span span) implements Expr {}

  record RecordOf(List<String> names, List<Expr> values, Span span) implements Expr {}

  /** A record literal with {@code ...r} in it: the fields of records, of which later ones win. */
  record Merge(List<Expr> records, Span span) implements Expr {}

  record Lambda(Definition definition, Span span) implements Expr {}

  record Unary(Op op, Expr operand, Span span) implements Expr {}

  record Binary(Op op, Expr left, Expr right, Span span) implements Expr {}

  /** {@code a @ b}. */
  record MatrixProduct(Expr left, Expr right, Span span) implements Expr {}

  /** Two or more comparisons that share operands: {@code 0 <= i < n}. */
  record Chain(List<Op> ops, List<Expr> operands, Span span) implements Expr {}

  record Not(Expr operand, Span span) implements Expr {}

  record Logical(boolean isAnd, Expr left, Expr right, Span span) implements Expr {}

  record Conditional(Expr condition, Expr then, Expr otherwise, Span span) implements Expr {}

  /** The last {@code names.size()} arguments are named. */
  record Call(Expr callee, List<Expr> arguments, List<String> names, Span span) implements Expr {}

  /** An element, a view, or a kernel with its range and perhaps {@code group=}. */
  record Index(Expr target, List<Subscript> subscripts, @Nullable Expr group, Span span)
      implements Expr {}

  /** What stands between two commas in {@code [ ]}. An index is held in {@code low}. */
  record Subscript(Form form, @Nullable Bound low, @Nullable Bound high, @Nullable Expr step) {}

  /** How a subscript is written. */
  enum Form {
    INDEX,
    SLICE,
    /** {@code none}. */
    NEW_AXIS,
    /** {@code ...}. */
    ELLIPSIS
  }

  /** Counts {@code fromEnd} if it was written as a minus sign and digits. */
  record Bound(Expr value, boolean fromEnd) {}

  record Member(Expr target, String name, Span span) implements Expr {}
}
