package dev.heddle.language.ir;

import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/**
 * A function of a {@link NativeUnit}. Its variables are its own, even where another routine uses
 * the same ones.
 *
 * @param isBounded whether it is sure to end soon, and so need not poll
 * @param body ends each path with a call that does not return, such as {@link
 *     Callee.Primitive#RETURN}
 */
public record Routine(
    String name,
    List<Variable> parameters,
    List<ScalarType> results,
    boolean isBounded,
    List<Statement> body) {
  public Routine withBody(List<Statement> statements) {
    return new Routine(name, parameters, results, isBounded, statements);
  }
}
