package dev.heddle.language.ir;

import dev.heddle.language.diagnostic.Span;
import java.util.List;

/**
 * A hot function or loop of ordinary code, with all that it calls.
 *
 * @param routines the first is the entry. It has no parameters, and never returns: it ends by a
 *     {@link Callee.Host} request after which it is not resumed
 * @param functions define the math operations in the routines
 * @param variableLimit one more than the highest id of a variable
 */
public record NativeUnit(
    String name,
    Span definition,
    List<Routine> routines,
    List<MathFunction> functions,
    int variableLimit) {
  /** For a pass, whose new variables must not clash with the unit's. */
  public IrBuilder builder() {
    return new IrBuilder(new Site(definition, null, false), variableLimit);
  }

  /** {@code ir} is the {@link #builder} that has made the routines. */
  public NativeUnit with(List<Routine> rewritten, IrBuilder ir) {
    return new NativeUnit(name, definition, List.copyOf(rewritten), functions, ir.variableLimit());
  }
}
