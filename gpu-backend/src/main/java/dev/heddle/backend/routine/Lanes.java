package dev.heddle.backend.routine;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What an operand holds in the lanes of a vector: one scalar in all, an {@code i64} plus a known
 * offset in each, or a vector of its own.
 *
 * @param offsets empty but in the second case
 */
record Lanes(Value value, List<Long> offsets) {
  static Lanes of(Value value) {
    return new Lanes(value, List.of());
  }

  static Lanes affine(Value base, int width, IntToLongFunction offset) {
    List<Long> offsets = IntStream.range(0, width).mapToLong(offset).boxed().toList();
    return offsets.stream().allMatch(each -> each == 0) ? of(base) : new Lanes(base, offsets);
  }

  boolean isUniform() {
    return !isVarying() && offsets.isEmpty();
  }

  boolean isVarying() {
    return value.lanes() > 1;
  }

  long offset(int lane) {
    return offsets.isEmpty() ? 0 : offsets.get(lane);
  }

  Value vector(LlvmBuilder code, int width) {
    Value all = code.splat(value, width);
    if (offsets.isEmpty()) {
      return all;
    }
    String steps =
        offsets.stream().map(each -> "i64 " + each).collect(Collectors.joining(", ", "<", ">"));
    return code.binary("add", all, new Value(steps, ScalarType.I64, width));
  }

  Value inLane(LlvmBuilder code, int lane) {
    return offset(lane) == 0
        ? code.lane(value, Value.i64(lane))
        : code.binary("add", value, Value.i64(offset(lane)));
  }

  /** For operands that are not both uniform. Null if the result has no known offsets. */
  @Nullable Lanes combine(LlvmBuilder code, Op op, Lanes other) {
    if (isVarying() || other.isVarying() || value.type() != ScalarType.I64) {
      return null;
    }
    int width = Math.max(offsets.size(), other.offsets.size());
    Long factor = isUniform() ? value.known() : other.isUniform() ? other.value.known() : null;
    return switch (op) {
      case ADD ->
          affine(code.binary("add", value, other.value), width, i -> offset(i) + other.offset(i));
      case SUB ->
          affine(code.binary("sub", value, other.value), width, i -> offset(i) - other.offset(i));
      case MUL ->
          factor == null
              ? null
              : affine(
                  code.binary("mul", value, other.value),
                  width,
                  i -> factor * (offset(i) + other.offset(i)));
      default -> null;
    };
  }
}
