package dev.heddle.language.range;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What is known on one path. Variables name values, and conditions narrow values, so a test of a
 * variable also tells about its copies, and stays true of them when it is assigned again.
 */
final class PathFacts {
  private final Map<Variable, Value> values;
  private final Map<Value, Interval> narrowed;

  /** One result of one statement. Compared by identity. */
  static final class Value {
    private final Interval range;

    /** For a condition: what follows if it is false, and if it is true. */
    private final List<Map<Value, Interval>> implications;

    Value(Interval range) {
      this(range, List.of(Map.of(), Map.of()));
    }

    private Value(Interval range, List<Map<Value, Interval>> implications) {
      this.range = range;
      this.implications = implications;
    }
  }

  PathFacts() {
    this(new HashMap<>(), new HashMap<>());
  }

  private PathFacts(Map<Variable, Value> values, Map<Value, Interval> narrowed) {
    this.values = values;
    this.narrowed = narrowed;
  }

  PathFacts copy() {
    return new PathFacts(new HashMap<>(values), new HashMap<>(narrowed));
  }

  int size() {
    return values.size();
  }

  Value get(Operand operand) {
    if (operand instanceof Constant(ScalarType type, long bits)) {
      return new Value(type.isFloat() ? Interval.ANY : Interval.of(bits).as(type));
    }
    return values.computeIfAbsent((Variable) operand, _ -> new Value(Interval.of(operand.type())));
  }

  boolean has(Variable variable) {
    return values.containsKey(variable);
  }

  void set(Variable variable, Value value) {
    values.put(variable, value);
  }

  Interval range(Value value) {
    return narrowed.getOrDefault(value, value.range);
  }

  Interval range(Operand operand) {
    return range(get(operand));
  }

  /** False if the value cannot lie there, so that nothing takes this path. */
  boolean narrow(Value value, Interval to) {
    Interval left = range(value).meet(to);
    narrowed.put(value, left);
    return !left.isEmpty();
  }

  boolean assume(Value condition, boolean truth) {
    int outcome = truth ? 1 : 0;
    return narrow(condition, Interval.of(outcome))
        && condition.implications.get(outcome).entrySet().stream()
            .allMatch(fact -> narrow(fact.getKey(), fact.getValue()));
  }

  Value compare(Op op, Value a, Value b) {
    Op opposite = Interval.opposite(op);
    return condition(implied(opposite, a, b), implied(op, a, b));
  }

  private @Nullable Map<Value, Interval> implied(Op op, Value a, Value b) {
    Op mirrored =
        switch (op) {
          case LT -> Op.GT;
          case LE -> Op.GE;
          case GT -> Op.LT;
          case GE -> Op.LE;
          default -> op;
        };
    Map<Value, Interval> facts = new HashMap<>(Map.of(a, range(a).where(op, range(b))));
    facts.merge(b, range(b).where(mirrored, range(a)), Interval::meet);
    return facts.values().stream().anyMatch(Interval::isEmpty) ? null : facts;
  }

  Value not(Value condition) {
    return condition(given(condition, true), given(condition, false));
  }

  /** {@code and} if {@code decisive} is true; else {@code or}. */
  Value both(Value a, Value b, boolean decisive) {
    PathFacts trial = new PathFacts(values, new HashMap<>(narrowed));
    Map<Value, Interval> together =
        trial.assume(a, decisive) && trial.assume(b, decisive) ? trial.narrowed : null;
    Map<Value, Interval> otherwise = either(given(a, !decisive), given(b, !decisive));
    return decisive ? condition(otherwise, together) : condition(together, otherwise);
  }

  /** All that is narrowed on this path if the condition turns out so; null if it cannot. */
  private @Nullable Map<Value, Interval> given(Value condition, boolean truth) {
    PathFacts trial = new PathFacts(values, new HashMap<>(narrowed));
    return trial.assume(condition, truth) ? trial.narrowed : null;
  }

  private static Value condition(
      @Nullable Map<Value, Interval> ifFalse, @Nullable Map<Value, Interval> ifTrue) {
    return new Value(
        new Interval(ifFalse == null && ifTrue != null ? 1 : 0, ifTrue == null ? 0 : 1),
        List.of(
            Objects.requireNonNullElse(ifFalse, Map.of()),
            Objects.requireNonNullElse(ifTrue, Map.of())));
  }

  private static @Nullable Map<Value, Interval> either(
      @Nullable Map<Value, Interval> a, @Nullable Map<Value, Interval> b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    Map<Value, Interval> common = new HashMap<>();
    a.forEach((value, range) ->
        common.compute(value, (_, _) -> b.containsKey(value) ? range.hull(b.get(value)) : null));
    return common;
  }

  /** Where two paths meet; null stands for one that nothing takes. */
  static @Nullable PathFacts join(@Nullable PathFacts a, @Nullable PathFacts b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    PathFacts joined =
        new PathFacts(new HashMap<>(), Objects.requireNonNull(either(a.narrowed, b.narrowed)));
    a.values.forEach((variable, left) -> {
      Value right = b.values.get(variable);
      if (left.equals(right)) {
        joined.set(variable, left);
      } else if (right != null && variable.type() == ScalarType.BOOL) {
        joined.set(
            variable,
            condition(
                either(a.given(left, false), b.given(right, false)),
                either(a.given(left, true), b.given(right, true))));
      } else if (right != null) {
        joined.set(variable, new Value(a.range(left).hull(b.range(right))));
      }
    });
    return joined;
  }
}
