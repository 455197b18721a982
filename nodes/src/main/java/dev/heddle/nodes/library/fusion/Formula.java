package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel is compiled for of a {@link Term}: its steps, without the arrays and numbers, which
 * are passed in a tuple. Kernel code calls it as {@code formula(operands, indices...)}.
 *
 * @param groups how many of the arrays' axes each index runs over
 */
public record Formula(List<Step> steps, List<Integer> groups) {
  /** Each launch hashes it, and a record's own method is slow until the JVM has compiled it. */
  @Override
  public int hashCode() {
    return steps.size();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Formula that && groups.equals(that.groups) && steps.equals(that.steps);
  }

  /** Gives a value, which later steps name by its place. */
  public sealed interface Step {}

  /** An operand's element. If it {@code repeats} on its last axis, a vector needs only one load. */
  public record Load(int operand, boolean repeats) implements Step {}

  /** An operand that is a scalar. */
  public record Argument(int operand) implements Step {}

  /** A number that the program spells out. */
  public record Fixed(ScalarType type, long bits) implements Step {}

  /** An operation on earlier values. */
  public record Compute(Operation operation, List<Integer> values) implements Step {}

  /** Writes a value to an operand's element. */
  public record Store(int operand, int value) implements Step {}

  /** Builds a formula and its operands. An array or a part that occurs twice is computed once. */
  static final class Builder {
    private final List<Step> steps = new ArrayList<>();
    private final List<Object> operands = new ArrayList<>();

    int add(Term term) {
      Step step;
      if (term instanceof Term.Elements(NdArray array)) {
        step = new Load(operand(array), array.stride(array.rank() - 1) == 0);
      } else if (term instanceof Term.Scalar(ScalarType type, long bits, boolean isStatic)) {
        step = isStatic ? new Fixed(type, bits) : new Argument(operand(Scalars.box(type, bits)));
      } else {
        Term.Apply apply = (Term.Apply) term;
        List<Integer> values = new ArrayList<>();
        for (Term operand : apply.operands()) {
          values.add(add(operand));
        }
        step = new Compute(apply.operation(), values);
      }
      int earlier = steps.indexOf(step);
      if (earlier >= 0) {
        return earlier;
      }
      steps.add(step);
      return steps.size() - 1;
    }

    void store(NdArray target, int value) {
      steps.add(new Store(operand(target), value));
    }

    private int operand(NdArray array) {
      for (int i = 0; i < operands.size(); i++) {
        if (operands.get(i) instanceof ArrayValue known && known.data().isSameView(array)) {
          return i;
        }
      }
      return operand(new ArrayValue(array));
    }

    private int operand(Object value) {
      operands.add(value);
      return operands.size() - 1;
    }

    Formula formula(Integer... groups) {
      return new Formula(steps, List.of(groups));
    }

    TupleValue operands() {
      return new TupleValue(operands.toArray());
    }
  }
}
