package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.scalar.Operation;
import dev.heddle.nodes.value.FunctionCode;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What the evaluation of a unit has found that its earlier parts depend on. It starts over until
 * these stay the same.
 */
final class UnitFacts {
  private final Set<UnitResidual.Trait> traits = EnumSet.noneOf(UnitResidual.Trait.class);
  private final Set<FunctionCode> outlined = new HashSet<>();
  private final Map<Object, Representation> layouts = new HashMap<>();
  private final Map<Operation, MathFunction> math = new HashMap<>();
  private boolean hasChanged;

  /** Since this was last asked. */
  boolean haveChanged() {
    boolean was = hasChanged;
    hasChanged = false;
    return was;
  }

  Set<UnitResidual.Trait> traits() {
    return Set.copyOf(traits);
  }

  boolean has(UnitResidual.Trait trait) {
    return traits.contains(trait);
  }

  void add(UnitResidual.Trait trait) {
    if (trait == UnitResidual.Trait.CALLS_OUT) {
      add(UnitResidual.Trait.FREES);
    }
    hasChanged |=
        traits.add(trait)
            && (trait == UnitResidual.Trait.CALLS_OUT || trait == UnitResidual.Trait.FREES);
  }

  /** Whether the function is a routine of its own. */
  boolean isOutlined(FunctionCode code) {
    return outlined.contains(code);
  }

  void outline(FunctionCode code) {
    hasChanged |= outlined.add(code);
  }

  /** Of all that an assigned global, or a routine's result, has been found to hold. */
  Representation layoutOf(Object holder) {
    return layouts.getOrDefault(holder, Representation.NEVER);
  }

  /** False if the layout did not hold such a value yet. */
  boolean admit(Object holder, Representation value) {
    Representation before = layoutOf(holder);
    Representation after = before.join(value);
    layouts.put(holder, after);
    hasChanged |= !after.equals(before);
    return after.equals(before);
  }

  /** The prelude's definitions, which are the same in each round. */
  Map<Operation, MathFunction> math() {
    return math;
  }
}
