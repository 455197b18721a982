package dev.heddle.language.syntax;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function, a lambda, or, with a {@code kernel} header, a kernel. */
public record Definition(
    String name,
    List<Parameter> parameters,
    List<Stmt> body,
    @Nullable KernelHeader kernel,
    Span span) {

  /** {@code access name: annotation = default}, of which only the name is required. */
  public record Parameter(
      Expr.Name name,
      boolean isConst,
      @Nullable Access access,
      @Nullable Type annotation,
      @Nullable Expr defaultValue) {
    /** Those of its annotation and of that one's fields. */
    public List<Dimension> dimensions() {
      return annotation == null ? List.of() : annotation.allDimensions();
    }
  }

  /**
   * A scalar type, dimensions, both, or else the fields of a record or table. A complex type has
   * the {@code element} of its parts.
   */
  public record Type(
      @Nullable ScalarType element,
      boolean isComplex,
      List<Dimension> dimensions,
      SequencedMap<String, Type> fields) {
    /** Its own, and those of its fields. */
    public List<Dimension> allDimensions() {
      return Stream.concat(
              dimensions.stream(),
              fields.values().stream().flatMap(field -> field.allDimensions().stream()))
          .toList();
    }
  }

  /** A number, a name, or null for {@code _}. */
  public record Dimension(@Nullable Expr length, boolean isConst) {}

  /**
   * The indices and attributes of a kernel. An element kernel has no indices, and {@code group} is
   * empty without {@code @group}.
   */
  public record KernelHeader(
      List<Expr.Name> indices, List<Expr> group, boolean fastMath, boolean unchecked) {}
}
