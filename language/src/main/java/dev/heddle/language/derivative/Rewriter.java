package dev.heddle.language.derivative;

import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Variable;

/** A {@link Copier} that keeps the variables, for a body that its copy replaces. */
class Rewriter extends Copier {
  Rewriter(IrBuilder ir) {
    super(ir);
  }

  @Override
  Variable define(Variable original) {
    return (Variable) read(original);
  }
}
