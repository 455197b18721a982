package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.Lanes;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.PlacePolls;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/** Chooses how many work-items share a vector: two registers' worth, or one where SIMD loses. */
final class VectorWidth {
  private static final int REGISTERS = 2;
  private static final int TURNS_PER_LOOP = 16;

  /** Past this, spilled vectors could overflow a thread's stack, and LLVM takes minutes. */
  private static final int LARGEST_VECTORIZED = 12_000;

  // Costs per work-item, where a scalar instruction is 1.
  private static final double VECTOR_OPERATION = 0.25;
  private static final double SPILLED_UPDATE = 3;
  private static final double LANE_BY_LANE = 4;

  /**
   * An element's rows are near each other, so scalar code reads them far faster than gathers do.
   */
  private static final double ELEMENT_GATHER = 12;

  private final Lanes lanes;
  private final boolean ofElements;
  private double scalarCost;
  private double vectorCost;
  private double wideValues;
  private double narrowValues;

  private VectorWidth(Kernel kernel) {
    lanes = new Lanes(kernel, false);
    ofElements = kernel.ofElements();
    weigh(kernel.body(), 1, false);
  }

  static int choose(Kernel kernel, Machine machine, boolean isWide) {
    if (Statement.all(kernel.body()).size() > LARGEST_VECTORIZED) {
      return 1;
    }
    if (kernel.lanes() > 0) {
      return kernel.lanes();
    }
    VectorWidth costs = new VectorWidth(kernel);
 int registers = isWide && machine.vectorRegisters() >= WideVectors.FEWEST_REGISTERS ? WideVectors.REGISTERS : REGISTERS;
    int width = registers * machine.vectorBytes() / (costs.wideValues > costs.narrowValues ? 8 : 4);
    if (!kernel.group().isEmpty()) {
      return Math.min(width, Integer.highestOneBit(2 * kernel.group().getLast() - 1));
    }
    return costs.vectorCost > costs.scalarCost ? 1 : width;
  }

  private void weigh(List<Statement> body, double weight, boolean inDivergentLoop) {
    for (Statement statement : body) {
      switch (statement) {
        case Statement.If s -> {
          weigh(s.then(), weight, inDivergentLoop);
          weigh(s.otherwise(), weight, inDivergentLoop);
        }
        case Statement.Block s ->
            weigh(
                s.body(),
                weight,
                inDivergentLoop
                    || (s.label().kind() == Label.Kind.BREAK && lanes.isDivergent(s.label())));
        case Statement.Loop s ->
            weigh(
                s.body(), weight * Math.min(TURNS_PER_LOOP, PlacePolls.turns(s)), inDivergentLoop);
        case Statement.Assign(var _, Expression.Copy _, var _),
            Statement.Assign(var _, Expression.Input _, var _),
            Statement.Count _,
            Statement.Exit _ -> {}
        default -> weigh(statement, weight, inDivergentLoop);
      }
    }
  }

  private void weigh(Statement statement, double weight, boolean inDivergentLoop) {
    scalarCost += weight;
    vectorCost += weight * costPerLane(statement, inDivergentLoop);
    if (statement instanceof Statement.Assign assign
        && lanes.isVarying(assign.target())
        && assign.target().type() != ScalarType.BOOL) {
      wideValues += assign.target().type().bytes() == 8 ? weight : 0;
      narrowValues += assign.target().type().bytes() < 8 ? weight : 0;
    }
  }

  private double costPerLane(Statement statement, boolean inDivergentLoop) {
    Buffer buffer = statement.touched();
    if (buffer == null || !lanes.isVarying(statement.operands().getFirst())) {
      return VECTOR_OPERATION;
    }
    if (ofElements) {
      return ELEMENT_GATHER;
    }
    // A gather costs about what its scalar loads do, until most of its lanes are off.
    return inDivergentLoop
        ? LANE_BY_LANE
        : buffer.access().accumulates() ? SPILLED_UPDATE : VECTOR_OPERATION;
  }
}
