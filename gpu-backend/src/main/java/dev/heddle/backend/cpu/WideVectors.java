package dev.heddle.backend.cpu;

import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/**
 * Finds the launches that gain from vectors of four registers. A long chain of float operations
 * leaves the core waiting for each result, and more lanes give it other work meanwhile.
 */
final class WideVectors {
  static final int REGISTERS = 4;

  /** A machine with fewer would spill. */
  static final int FEWEST_REGISTERS = 32;

  private static final int MOST_KEPT_IN_LOOP = 5;
  private static final int OPERATIONS_PER_ACCESS = 8;

  /** In statements; compiling takes longer with the width. */
  private static final int LARGEST = 600;

  /** Shorter rows would end in too many idle lanes. */
  private static final long SHORTEST_ROW = 512;

  private static final long FEWEST_ITEMS_PER_WORKER = 1 << 15;

  private static final long FEWEST_LOOPING_ITEMS = 1 << 11;

  private WideVectors() {}

  static boolean suits(Launch launch, int workers, boolean hasLoops) {
    long[] extents = launch.extents();
    return extents[extents.length - 1] >= SHORTEST_ROW
        && launch.items() >= (hasLoops ? FEWEST_LOOPING_ITEMS : FEWEST_ITEMS_PER_WORKER) * workers;
  }

  static boolean suits(Kernel kernel) {
    List<Statement> all = Statement.all(kernel.body());
    if (all.size() > LARGEST
        || !kernel.group().isEmpty()
        || kernel.lanes() > 0
        || kernel.debugging().showsLocals()) {
      return false;
    }
    UniformityAnalysis lanes = new UniformityAnalysis(kernel, false);
    Liveness liveness = Liveness.of(kernel);
    List<Variable> vectors =
        Statement.assigned(kernel.body()).stream()
            .distinct()
            .filter(v -> lanes.isVarying(v) && v.type() != ScalarType.BOOL)
            .toList();
    int operations = 0;
    int accesses = 0;
    for (Statement statement : all) {
      Buffer buffer = statement.touched();
      if (buffer != null) {
        Operand offset = statement.operands().getFirst();
        if (buffer.space() != Buffer.Space.ARGUMENT
            || buffer.access().accumulates()
            || (!lanes.isUniform(offset) && lanes.stride(offset) != 1)) {
          return false;
        }
        accesses += lanes.isUniform(offset) ? 0 : 1;
      } else if (statement instanceof Statement.Loop loop
          && vectors.stream().filter(v -> liveness.atTop(loop).get(v.id())).count()
              > MOST_KEPT_IN_LOOP) {
        return false;
      } else if (statement instanceof Statement.Assign(Variable v, Expression.Apply _, var _)
          && v.type().isFloat()
          && lanes.isVarying(v)) {
        operations++;
      }
    }
    return operations >= OPERATIONS_PER_ACCESS * Math.max(1, accesses);
  }
}
