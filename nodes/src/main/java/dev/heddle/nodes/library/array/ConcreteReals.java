package dev.heddle.nodes.library.array;

import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.complex.Reals;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.DeferredComplex;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The interpreter's values, for complex operations. An array may be {@link Deferred}. */
public record ConcreteReals(Fusion fusion) implements Reals<Object> {
  @Override
  public Object apply(Op op, List<Object> operands) {
    return Operators.apply(fusion, op, operands);
  }

  @Override
  public Object convert(Object value, ScalarType to) {
    return value instanceof Literal literal
        ? Scalars.box(to, literal.bitsAs(to))
        : ActiveScalars.convert(fusion, value, to);
  }

  @Override
  public Object callPrelude(String name, List<Object> arguments) {
    Closure function = fusion.prelude().function("complex.hed", name);
    return function.call(
        Arrays.copyOf(
            arguments.stream().map(fusion::force).map(Scalars::withDefaultType).toArray(),
            function.code().parameters().names().size()));
  }

  @Override
  public Object of(Object constant) {
    return constant;
  }

  @Override
  public Object known(Object value) {
    return value;
  }

  @Override
  public Object pair(Object real, Object imag) {
    if (real instanceof DeferredArray || imag instanceof DeferredArray) {
      return new DeferredComplex(
          Objects.requireNonNull(DeferredArray.from(real)),
          Objects.requireNonNull(DeferredArray.from(imag)));
    }
    return new ComplexValue(real, imag);
  }

  @Override
  public @Nullable List<Object> parts(Object value) {
    return value instanceof ComplexValue complex
        ? List.of(complex.parts())
        : value instanceof DeferredComplex deferred ? deferred.parts() : null;
  }

  @Override
  public @Nullable OperandType type(Object value) {
    DeferredArray array = DeferredArray.from(value);
    return array != null ? array.type() : Scalars.operandType(ActiveScalar.plain(value));
  }

  @Override
  public boolean isArray(Object value) {
    return value instanceof ArrayValue || value instanceof DeferredArray;
  }

  @Override
  public boolean isDifferentiating() {
    return fusion.traced().isOn();
  }

  @Override
  public String describe(Object value) {
    return ValueKinds.of(value);
  }
}
