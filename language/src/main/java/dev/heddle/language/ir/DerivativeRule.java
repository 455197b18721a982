package dev.heddle.language.ir;

import java.util.List;

/**
 * The derivative of a {@link Callee.Custom} call. The call's arguments are the function's inputs,
 * then whatever else the rule reads, and last the function's values. Both methods emit code.
 */
public interface DerivativeRule {
  int inputs();

  /** Takes a weight for each result, and gives one for each input. */
  List<Operand> pullBack(List<Operand> arguments, List<Operand> results, List<Operand> weights);

  /** Takes a tangent for each input, and gives one for each result. */
  List<Operand> pushForward(List<Operand> arguments, List<Operand> results, List<Operand> tangents);
}
