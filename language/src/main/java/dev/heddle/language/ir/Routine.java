package dev.heddle.language.ir;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function of a {@link NativeUnit}. Its variables are its own, even where another routine uses
 * the same ones.
 *
 * @param function the one of the program whose statements it has; null if that is the unit's own,
 *     or if it is cut out of another routine
 * @param isBounded whether it is sure to end soon, and so need not poll
 * @param body ends each path with a call that does not return, such as {@link
 *     Callee.Primitive#RETURN}
 */
public record Routine(
    String name,
    List<Variable> parameters,
    List<ScalarType> results,
    boolean isBounded,
    List<Statement> body,
    @Nullable Function function) {
  /** A function of the program, for debuggers. */
  public record Function(String name, Span definition) {}

  public Routine(
      String name,
      List<Variable> parameters,
      List<ScalarType> results,
      boolean isBounded,
      List<Statement> body) {
    this(name, parameters, results, isBounded, body, null);
  }

  public Routine withBody(List<Statement> statements) {
    return new Routine(name, parameters, results, isBounded, statements, function);
  }
}
