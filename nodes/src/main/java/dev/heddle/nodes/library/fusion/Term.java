package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Part of an array expression, with its types resolved. Computing it cannot fail. */
public sealed interface Term {
  int MATH_SIZE = 16;

  ScalarType type();

  /** The elements of an array, which broadcast to the shape of the whole. */
  record Elements(NdArray array) implements Term {
    @Override
    public ScalarType type() {
      return array.type();
    }
  }

  /** Compiled code takes it as an argument, unless it {@code isStatic}. */
  record Scalar(ScalarType type, long bits, boolean isStatic) implements Term {}

  /** The operands have the operation's types. */
  record Apply(Operation operation, List<Term> operands) implements Term {
    @Override
    public ScalarType type() {
      return operation.result();
    }
  }

  /** An operation on operands of one type. */
  static Term apply(Op op, Term a, Term b) {
    return new Apply(Operation.of(op, a.type()), List.of(a, b));
  }

  default Term as(ScalarType to) {
    return type() == to ? this : new Apply(Operation.convert(type(), to), List.of(this));
  }

  /** How many terms it is made of, where a math function counts as many. */
  default int size() {
    int size = 1;
    if (this instanceof Apply apply) {
      size = apply.operation.op().isMathFunction() ? MATH_SIZE : 1;
      for (Term operand : apply.operands) {
        size += operand.size();
      }
    }
    return size;
  }

  /** Every array that it reads, from left to right. */
  default List<NdArray> arrays() {
    List<NdArray> arrays = new ArrayList<>();
    addArrays(arrays);
    return arrays;
  }

  default void addArrays(List<NdArray> arrays) {
    if (this instanceof Apply apply) {
      for (int k = 0; k < apply.operands.size(); k++) {
        apply.operands.get(k).addArrays(arrays);
      }
    } else if (this instanceof Elements(NdArray array)) {
      arrays.add(array);
    }
  }

  /** Whether broadcasting to the shape would change none of its arrays. */
  default boolean isOver(long[] shape) {
    if (this instanceof Apply apply) {
      for (int k = 0; k < apply.operands.size(); k++) {
        if (!apply.operands.get(k).isOver(shape)) {
          return false;
        }
      }
    }
    return !(this instanceof Elements elements) || elements.array.isBroadcastTo(shape);
  }

  /** The same computation on other views. */
  default Term withViews(UnaryOperator<NdArray> view) {
    if (this instanceof Apply apply) {
      List<Term> operands = new ArrayList<>();
      for (Term operand : apply.operands) {
        operands.add(operand.withViews(view));
      }
      return new Apply(apply.operation, operands);
    }
    return this instanceof Elements(NdArray array) ? new Elements(view.apply(array)) : this;
  }
}
