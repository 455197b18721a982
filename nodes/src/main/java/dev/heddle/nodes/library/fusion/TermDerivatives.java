package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.derivative.Algebra;
import dev.heddle.language.derivative.Partials;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tangents and weights of array expressions, as further expressions. */
final class TermDerivatives {
  private static final Partials<Term> PARTIALS = new Partials<>(new Terms());

  private TermDerivatives() {}

  /** What an array of the expression gets of its weight. */
  record Share(NdArray array, Term weight) {}

  private static final class Terms implements Algebra<Term> {
    @Override
    public Term apply(Operation operation, List<Term> operands) {
      return new Term.Apply(operation, operands);
    }

    @Override
    public Term constant(ScalarType type, long bits) {
      return new Term.Scalar(type, bits, true);
    }

    @Override
    public @Nullable Constant known(Term value) {
      return value instanceof Term.Scalar(ScalarType type, long bits, boolean isStatic) && isStatic
          ? new Constant(type, bits)
          : null;
    }

    @Override
    public ScalarType type(Term value) {
      return value.type();
    }
  }

  static boolean isActive(Term term, Predicate<NdArray> isActive) {
    if (term instanceof Term.Apply(Operation operation, List<Term> operands)) {
      for (int k = 0; k < operands.size(); k++) {
        if (Partials.passes(operation, k) && isActive(operands.get(k), isActive)) {
          return true;
        }
      }
    }
    return term instanceof Term.Elements(NdArray array) && isActive.test(array);
  }

  /** Null if it is 0. {@code tangents} gives that of an array, or null. */
  static @Nullable Term pushForward(Term term, Function<NdArray, @Nullable NdArray> tangents) {
    Term total = null;
    if (term instanceof Term.Apply(Operation operation, List<Term> operands)) {
      for (int k = 0; k < operands.size(); k++) {
        Term tangent =
            Partials.passes(operation, k) ? pushForward(operands.get(k), tangents) : null;
        if (tangent != null) {
          Term part = PARTIALS.pushForward(operation, operands, term, k, tangent);
          total = total == null ? part : Term.apply(Op.ADD, total, part);
        }
      }
    }
    NdArray tangent = term instanceof Term.Elements(NdArray array) ? tangents.apply(array) : null;
    return tangent != null ? new Term.Elements(tangent) : total;
  }

  /** One for each distinct view. */
  static List<Share> pullBack(Term term, Term weight, Predicate<NdArray> isActive) {
    List<Share> shares = new ArrayList<>();
    pullBack(term, weight, isActive, shares);
    return shares;
  }

  private static void pullBack(
      Term term, Term weight, Predicate<NdArray> isActive, List<Share> shares) {
    if (term instanceof Term.Apply(Operation operation, List<Term> operands)) {
      for (int k = 0; k < operands.size(); k++) {
        if (Partials.passes(operation, k) && isActive(operands.get(k), isActive)) {
          pullBack(
              operands.get(k),
              PARTIALS.pullBack(operation, operands, term, k, weight),
              isActive,
              shares);
        }
      }
    } else if (term instanceof Term.Elements(NdArray array) && isActive.test(array)) {
      int earlier = 0;
      while (earlier < shares.size() && !shares.get(earlier).array.isSameView(array)) {
        earlier++;
      }
      if (earlier == shares.size()) {
        shares.add(new Share(array, weight));
      } else {
        shares.set(
            earlier, new Share(array, Term.apply(Op.ADD, shares.get(earlier).weight, weight)));
      }
    }
  }
}
