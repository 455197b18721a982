package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Makes constants of the short distances between the elements that neighbouring work-items use, as
 * in {@code p[i, 0]} on rows of three. A vector of those is then one load and a shuffle.
 */
public final class FixStrides {
  /** A vector with a longer stride would load mostly elements that it does not need. */
  public static final int LONGEST = 4;

  private FixStrides() {}

  /** The launch's words that the last index is multiplied by. */
  public static int[] words(Kernel kernel) {
    UniformityAnalysis lanes = new UniformityAnalysis(kernel, false);
    Map<Operand, Integer> inputs = new HashMap<>();
    IntStream.Builder words = IntStream.builder();
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Assign(Variable target, Expression.Input input, var _)
          && isWord(input)) {
        inputs.put(target, input.index());
      } else if (statement instanceof Statement.Assign(var _, Expression.Apply apply, var _)
          && apply.operation().op() == Op.MUL
          && lanes.stride(apply.operands().getFirst()) == 1) {
        Integer word = inputs.get(apply.operands().getLast());
        if (word != null) {
          words.add(word);
        }
      }
    }
    return words.build().distinct().toArray();
  }

  private static boolean isWord(Expression.Input input) {
    return input.source() == Expression.Input.Source.ARGUMENT && input.type() == ScalarType.I64;
  }

  /** For the launches whose words have these values. */
  public static Kernel run(Kernel kernel, Map<Integer, Long> values) {
    return values.isEmpty()
        ? kernel
        : SplitVariables.run(
            RemoveDeadCode.run(
                PropagateConstants.run(kernel.withBody(body(kernel.body(), values)))));
  }

  private static List<Statement> body(List<Statement> body, Map<Integer, Long> values) {
    return body.stream()
        .map(s ->
            s instanceof Statement.Assign(Variable target, Expression.Input input, Site site)
                    && isWord(input)
                    && values.containsKey(input.index())
                ? new Statement.Assign(
                    target, new Expression.Copy(Constant.i64(values.get(input.index()))), site)
                : s.mapBodies(inner -> body(inner, values)))
        .toList();
  }
}
