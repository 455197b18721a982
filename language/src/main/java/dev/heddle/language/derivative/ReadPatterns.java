package dev.heddle.language.derivative;

import dev.heddle.language.derivative.Launchable.Layout;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Expression.Input;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the loads whose indices are the work-item's own plus constants. No two work-items meet in
 * one of those, so their weights need no atomics.
 */
final class ReadPatterns {
  private static final int MOST_TERMS = 16;

  private final Replay replay;
  private final Kernel kernel;
  private final BitSet singleDimensions;

  /** Each is an {@link Input} or a temporary. */
  private final List<Object> factors = new ArrayList<>();

  private final Set<Object> indices = new HashSet<>();
  private final Map<List<Object>, Polynomial> expanded = new HashMap<>();

  /**
   * Two loads of one line and one shift never give two work-items the same element.
   *
   * @param line the indices without their constants
   * @param isAligned whether each axis has just its own dimension's index
   */
  record Pattern(List<Object> line, List<Long> shift, boolean isAligned) {}

  /** In the {@code singleDimensions}, the range has only one index. */
  ReadPatterns(Replay replay, Kernel kernel, BitSet singleDimensions) {
    this.replay = replay;
    this.kernel = kernel;
    this.singleDimensions = singleDimensions;
    for (Statement statement : replay.nesting().all()) {
      if (statement instanceof Statement.CheckIndex check) {
        expand(check.index(), false).factors().map(factors::get).forEach(indices::add);
      }
      if (statement instanceof Statement.For loop) {
        indices.add(loop.counter());
      }
    }
  }

  /**
   * Null if the load has none. With {@code guesses}, an index that is clamped or wrapped at the
   * edges counts as what it is inside.
   */
  @Nullable Pattern ofArgument(Operand offset, Layout layout, boolean guesses) {
    Polynomial whole = expand(offset, guesses);
    if (layout.rank() == 0 || whole.factors().map(factors::get).anyMatch(this::mayBeOffset)) {
      return null;
    }
    List<Integer> strides =
        IntStream.range(0, layout.rank()).mapToObj(axis -> numberOf(layout.stride(axis))).toList();
    List<Polynomial> axes = new ArrayList<>(strides.stream().map(whole::coefficientOf).toList());
    // A last stride of 1 is static.
    axes.set(
        axes.size() - 1,
        axes.getLast().plus(whole.where(product -> Collections.disjoint(product, strides))));
    List<Object> line = new ArrayList<>();
    List<Long> shift = new ArrayList<>();
    boolean isAligned = layout.rank() == kernel.rank();
    for (int d = 0; d < kernel.rank(); d++) {
      int index = numberOf(new Input(Input.Source.INDEX, d, ScalarType.I64));
      int axis =
          IntStream.range(0, axes.size())
              .filter(each -> isOwn(axes.get(each), index))
              .findFirst()
              .orElse(-1);
      if (axis < 0 && !singleDimensions.get(d)) {
        return null;
      }
      Polynomial moving =
          axis < 0 ? Polynomial.constant(0) : axes.get(axis).where(product -> !product.isEmpty());
      line.add(List.of(axis, moving));
      shift.add(axis < 0 ? 0 : axes.get(axis).constantTerm());
      isAligned &= axis == d && moving.equals(Polynomial.factor(index));
    }
    return new Pattern(line, shift, isAligned);
  }

  /** The same for a shared array, whose strides are constants. */
  @Nullable Pattern ofShared(Operand offset) {
    Polynomial whole = expand(offset, false);
    Polynomial moving = whole.where(product -> !product.isEmpty());
    SortedMap<Long, Integer> lengthByStride = new TreeMap<>();
    for (int d = 0; d < kernel.rank(); d++) {
      Long stride =
          moving
              .terms()
              .get(List.of(numberOf(new Input(Input.Source.LOCAL_ID, d, ScalarType.I64))));
      if (stride == null
          ? kernel.group().get(d) > 1
          : lengthByStride.put(Math.abs(stride), kernel.group().get(d)) != null) {
        return null;
      }
    }
    long reach = 0;
    for (Map.Entry<Long, Integer> axis : lengthByStride.entrySet()) {
      if (axis.getKey() <= reach) {
        return null;
      }
      reach += axis.getKey() * (axis.getValue() - 1);
    }
    return lengthByStride.size() == moving.terms().size()
        ? new Pattern(List.of(moving), List.of(whole.constantTerm()), false)
        : null;
  }

  /** Whether it is a multiple of the index, plus what all work-items share. */
  private boolean isOwn(Polynomial axis, int index) {
    return axis.terms().containsKey(List.of(index))
        && axis.where(product -> !product.equals(List.of(index)))
            .factors()
            .allMatch(factor -> factor != index && isUniform(factor));
  }

  private boolean isUniform(int factor) {
    return factors.get(factor) instanceof Input input
        && (input.source() == Input.Source.ARGUMENT
            || input.source() == Input.Source.RANGE_SIZE
            || singleDimensions.get(input.index()));
  }

  /** A variable that is no index may hold where a view starts, on any axis. */
  private boolean mayBeOffset(Object factor) {
    return factor instanceof Operand operand
        && !indices.contains(operand)
        && replay.definitionOf(operand)
            instanceof Statement.Assign(var _, Expression.Copy(Operand slot), var _)
        && !indices.contains(slot);
  }

  private Polynomial expand(Operand operand, boolean guesses) {
    if (operand instanceof Constant constant) {
      return Polynomial.constant(constant.bits());
    }
    Polynomial known = expanded.get(List.of(operand, guesses));
    if (known == null) {
      known =
          replay.definitionOf(operand) instanceof Statement.Assign assign
              ? expand(assign.value(), guesses)
              : null;
      known =
          known == null || known.terms().size() > MOST_TERMS
              ? Polynomial.factor(numberOf(operand))
              : known;
      expanded.put(List.of(operand, guesses), known);
    }
    return known;
  }

  private @Nullable Polynomial expand(Expression expression, boolean guesses) {
    if (expression instanceof Input input) {
      return Polynomial.factor(numberOf(input));
    }
    if (expression instanceof Expression.Copy(Operand source)) {
      return source instanceof Constant || Normalization.isTemporary(source)
          ? expand(source, guesses)
          : null;
    }
    if (!(expression instanceof Expression.Apply(Operation operation, List<Operand> operands))
        || operation.first() != ScalarType.I64) {
      return null;
    }
    Polynomial a = expand(operands.getFirst(), guesses);
    Polynomial b = expand(operands.getLast(), guesses);
    return switch (operation.op()) {
      case ADD -> a.plus(b);
      case SUB -> a.plus(b.times(Polynomial.constant(-1)));
      case NEG -> a.times(Polynomial.constant(-1));
      case MUL -> a.times(b);
      case MIN, MAX ->
          !guesses
              ? null
              : b.factors().allMatch(this::isUniform)
                  ? a
                  : a.factors().allMatch(this::isUniform) ? b : null;
      case MOD ->
          guesses && b.factors().allMatch(this::isUniform)
              ? a.where(product -> product.isEmpty() || !b.terms().containsKey(product))
              : null;
      default -> null;
    };
  }

  private int numberOf(Object factor) {
    if (!factors.contains(factor)) {
      factors.add(factor);
    }
    return factors.indexOf(factor);
  }
}
