package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.HeldArrays;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A call whose derivative a rule gives. It has already run, on copies that no trace follows.
 *
 * @param rule takes the arguments, the result and its weight
 */
record RuleStep(Fusion fusion, Closure rule, Object arguments, Object result, CallStack stack)
    implements Step {
  @Override
  public List<NdArray> reads() {
    return HeldArrays.of(
        new TupleValue(
            Leaves.of(new TupleValue(arguments, result)).stream()
                .filter(leaf -> !ValueKinds.isFunction(leaf))
                .toArray()));
  }

  @Override
  public List<NdArray> writes() {
    return List.of();
  }

  @Override
  public Step over(UnaryOperator<NdArray> place) {
    return new RuleStep(fusion, rule, moved(arguments, place), moved(result, place), stack);
  }

  private static Object moved(Object value, UnaryOperator<NdArray> place) {
    return Leaves.map(
        value,
        leaf ->
            switch (leaf) {
              case ArrayValue array -> new ArrayValue(place.apply(array.data()));
              case ActiveScalar active -> new ActiveScalar(place.apply(active.cell()));
              case ComplexValue complex -> complex.map(part -> moved(part, place));
              default -> leaf;
            });
  }

  @Override
  public void execute() {}

  @Override
  public @Nullable StepDerivative differentiate(Mode mode) {
    Set<NdArray> active =
        HeldArrays.of(arguments).stream().filter(mode::isActive).collect(Collectors.toSet());
    List<NdArray> results =
        HeldArrays.of(result).stream().filter(array -> array.type().isFloat()).toList();
    return active.isEmpty()
        ? null
        : new StepDerivative(
            reads(),
            results,
            false,
            shadows -> {
              try {
                if (!mode.isReverse()) {
                  pushForward(shadows);
                } else if (results.stream().anyMatch(array -> shadows.existing(array) != null)) {
                  pullBack(shadows, active);
                }
              } catch (HeddleException e) {
                stack.explain(e.error());
                throw e;
              } catch (HeddleError error) {
                throw stack.explain(error);
              }
            });
  }

  private void pullBack(Shadows shadows, Set<NdArray> active) {
    LeafMemory memory = new LeafMemory(fusion);
    Object weights =
        rule.callOn(
            stack,
            asBefore(arguments, shadows),
            asBefore(result, shadows),
            Leaves.map(result, leaf -> memory.derivativeOf(leaf, shadows::existing)));
    memory.add(shadows, active::contains, arguments, weights, Derivatives.RESULT_OF_RULE);
  }

  private void pushForward(Shadows shadows) {
    LeafMemory memory = new LeafMemory(fusion);
    Object tangents =
        fusion
            .prelude()
            .function("derivatives.hed", "transposed")
            .callOn(
                stack,
                rule,
                asBefore(arguments, shadows),
                asBefore(result, shadows),
                Leaves.map(arguments, leaf -> memory.derivativeOf(leaf, shadows::existing)));
    memory.add(shadows, _ -> true, result, tangents, Derivatives.RESULT_OF_RULE);
  }

  /** The rule gets copies, which it may change. */
  private Object asBefore(Object value, Shadows shadows) {
    LeafMemory memory = new LeafMemory(fusion);
    return Leaves.map(value, leaf -> memory.copy(memory.over(leaf, shadows::original)));
  }
}
