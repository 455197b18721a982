package dev.heddle.language.ir;

import dev.heddle.language.scalar.Operation;
import java.util.List;

/**
 * How to compute an operation that no target has, such as {@code exp} of an {@code f32}. The body
 * reads only the parameters and constant tables, and cannot fail.
 */
public record MathFunction(
    Operation operation, List<Variable> parameters, List<Statement> body, Operand result) {}
