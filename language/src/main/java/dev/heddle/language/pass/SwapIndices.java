package dev.heddle.language.pass;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.List;

/** Exchanges one index of a kernel with its last, along which a CPU's vectors run. */
public final class SwapIndices {
  private static final int ITERATIONS_PER_LOOP = 16;

  /** A scatter costs more than a gather. */
  private static final int STORE = 2;

  private static final int LARGEST = 2000;

  private SwapIndices() {}

  /** Whether the order of the work-items shows in nothing but the number of one that fails. */
  public static boolean isPossible(Kernel kernel) {
    List<Statement> all = Statement.all(kernel.body());
    return kernel.rank() > 1
        && kernel.group().isEmpty()
        && kernel.lanes() == 0
        && !kernel.ofElements()
        && !kernel.debugging().showsLocals()
        && all.size() <= LARGEST
        && all.stream().noneMatch(Statement.Print.class::isInstance);
  }

  /** The index along which the fewest accesses are gathers or scatters. */
  public static int best(Kernel kernel) {
    int best = kernel.rank() - 1;
    double least = cost(kernel);
    for (int index = kernel.rank() - 2; index >= 0 && least > 0; index--) {
      double cost = cost(run(kernel, index));
      if (cost < least) {
        best = index;
        least = cost;
      }
    }
    return best;
  }

  private static double cost(Kernel kernel) {
    return cost(kernel.body(), new UniformityAnalysis(kernel, false));
  }

  private static double cost(List<Statement> body, UniformityAnalysis lanes) {
    double cost = 0;
    for (Statement statement : body) {
      Buffer buffer = statement.touched();
      if (buffer != null && buffer.space() == Buffer.Space.ARGUMENT) {
        Operand offset = statement.operands().getFirst();
        boolean isApart = lanes.isVarying(offset) || Math.abs(lanes.stride(offset)) > 1;
        cost += !isApart ? 0 : statement instanceof Statement.Store ? STORE : 1;
      }
      for (List<Statement> inner : statement.bodies()) {
        cost += cost(inner, lanes) * (statement.isLoop() ? ITERATIONS_PER_LOOP : 1);
      }
    }
    return cost;
  }

  /** The launch's range must be swapped too. */
  public static Kernel run(Kernel kernel, int index) {
    return kernel.withBody(body(kernel.body(), index, kernel.rank() - 1));
  }

  private static List<Statement> body(List<Statement> body, int a, int b) {
    return body.stream()
        .map(s ->
            s instanceof Statement.Assign(Variable target, Expression.Input input, Site site)
                    && input.source() != Expression.Input.Source.ARGUMENT
                    && (input.index() == a || input.index() == b)
                ? new Statement.Assign(
                    target,
                    new Expression.Input(input.source(), a + b - input.index(), input.type()),
                    site)
                : s.mapBodies(inner -> body(inner, a, b)))
        .toList();
  }
}
