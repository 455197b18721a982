package dev.heddle.nodes.runtime.trace;

import dev.heddle.language.array.NdArray;
import java.util.List;
import java.util.function.Consumer;

/**
 * Passes tangents forward through a step, or weights back.
 *
 * @param needs the arrays whose contents before the step it reads
 * @param activates those that depend on what is active once the step has run
 * @param comesFirst whether tangents can be passed on before the step, which saves a copy of what
 *     it overwrites
 */
public record StepDerivative(
    List<NdArray> needs, List<NdArray> activates, boolean comesFirst, Consumer<Shadows> action) {}
