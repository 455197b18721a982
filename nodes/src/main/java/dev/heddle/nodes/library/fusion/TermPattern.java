package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An array expression without its memory and its variables' values. Those are the operands of its
 * {@link Formula}, and are numbered here as they are there.
 */
sealed interface TermPattern {
  /** Whether the term fits. Its operands are put in their places on the way. */
  boolean matches(Term term, @Nullable NdArray[] arrays, long[] scalars);

  /** If it {@code repeats} an earlier operand, it must be that very array. */
  record Elements(NdArray.Layout layout, int number, boolean repeats) implements TermPattern {
    @Override
    public boolean matches(Term term, @Nullable NdArray[] arrays, long[] scalars) {
      if (!(term instanceof Term.Elements elements
          && layout.admits(elements.array())
          && elements.array().storage().isLocal())) {
        return false;
      }
      NdArray array = elements.array();
      NdArray earlier = arrays[number];
      arrays[number] = array;
      return !repeats
          || (earlier != null
              && earlier.storage().equals(array.storage())
              && earlier.offset() == array.offset());
    }
  }

  /** {@code number} is negative if it is static. */
  record Scalar(Term.Scalar recorded, int number) implements TermPattern {
    @Override
    public boolean matches(Term term, @Nullable NdArray[] arrays, long[] scalars) {
      if (!(term instanceof Term.Scalar scalar && scalar.type() == recorded.type())) {
        return false;
      }
      if (number < 0) {
        return scalar.bits() == recorded.bits();
      }
      scalars[number] = scalar.bits();
      return true;
    }
  }

  /** An operation on patterns. */
  record Apply(Operation operation, TermPattern[] operands) implements TermPattern {
    @Override
    public boolean matches(Term term, @Nullable NdArray[] arrays, long[] scalars) {
      // The operands' types are compared below, and decide the rest of the operation.
      if (!(term instanceof Term.Apply apply
          && apply.operation().op() == operation.op()
          && apply.operation().result() == operation.result())) {
        return false;
      }
      for (int i = 0; i < operands.length; i++) {
        if (!operands[i].matches(apply.operands().get(i), arrays, scalars)) {
          return false;
        }
      }
      return true;
    }
  }

  /** Makes the pattern of an expression of one shape, and counts its operands. */
  final class Builder {
    private final long[] shape;
    private final List<NdArray> views = new ArrayList<>();
    private int scalars;

    Builder(long[] shape) {
      this.shape = shape;
    }

    TermPattern of(Term term) {
      return switch (term) {
        case Term.Elements(NdArray array) -> elements(array);
        case Term.Scalar scalar -> new Scalar(scalar, scalar.isStatic() ? -1 : scalars++);
        case Term.Apply(Operation operation, List<Term> operands) ->
            new Apply(operation, operands.stream().map(this::of).toArray(TermPattern[]::new));
      };
    }

    private TermPattern elements(NdArray array) {
      NdArray view = array.broadcastTo(shape);
      for (int number = 0; number < views.size(); number++) {
        if (views.get(number).isSameView(view)) {
          return new Elements(array.layout(), number, true);
        }
      }
      views.add(view);
      return new Elements(array.layout(), views.size() - 1, false);
    }

    int arrays() {
      return views.size();
    }

    int scalars() {
      return scalars;
    }
  }
}
