package dev.heddle.nodes.library.builtin;

import dev.heddle.nodes.library.array.ConcreteReals;
import dev.heddle.nodes.library.complex.ComplexMath;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;

/** Runs the library's functions for the operation at {@code site}, which gets their errors. */
public record Interpretation(Fusion fusion, CallSite site) implements Evaluator<Object> {
  @Override
  public Object constant(Object value) {
    return value;
  }

  @Override
  public Object tuple(List<Object> elements) {
    return new TupleValue(elements.toArray());
  }

  @Override
  public String describe(Object value) {
    return ValueKinds.of(value);
  }

  @Override
  public int rank(Object value) {
    DeferredArray array =
        DeferredArray.from(new ComplexMath<>(new ConcreteReals(fusion)).real(value));
    return array == null ? 0 : array.rank();
  }

  @Override
  public Object call(String file, String name, List<Object> arguments) {
    try {
      return fusion
          .prelude()
          .function(file, name)
          .callFrom(
              site.node(),
              arguments.stream().map(fusion::force).map(Scalars::withDefaultType).toArray());
    } catch (HeddleException e) {
      e.error().leaving(name, site.span());
      throw e;
    }
  }
}
