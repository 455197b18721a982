package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.StrideAnalysis;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Chooses how many work-items share a vector: two registers' worth, or one where SIMD loses. */
final class VectorWidth {
  private static final int REGISTERS = 2;
  private static final int ITERATIONS_PER_LOOP = 16;

  /** Past this, spilled vectors could overflow a thread's stack, and LLVM takes minutes. */
  private static final int LARGEST_VECTORIZED = 12_000;

  /** LLVM's time and memory grow faster than the lanes that it must branch for, one by one. */
  private static final int MOST_BRANCHING_LANES = 4096;

  // Costs per work-item, where a scalar instruction is 1.
  private static final double VECTOR_OPERATION = 0.25;
  private static final double SPILLED_UPDATE = 3;
  private static final double LANE_BY_LANE = 4;

  /**
   * An element's rows are near each other, so scalar code reads them far faster than gathers do.
   */
  private static final double ELEMENT_GATHER = 12;

  /** Rows whose length is a power of two share a set of the nearest cache, which holds so many. */
  private static final int MOST_ROWS_WALKED = 8;

  /**
   * With more work than this around it, walking along a row in each lane is not what takes time.
   */
  private static final int STATEMENTS_PER_ROW_WALK = 24;

  /** With less work than this around it, putting a vector together costs more than it gains. */
  private static final int STATEMENTS_PER_STRIDED_ACCESS = 8;

  private static final int MOST_ROWS_TRANSPOSED = 16;

  /** The lanes reduce their lines one after another, so more would only leave other cores idle. */
  private static final int LANES_WITH_LONG_LINES = 4;

  private static final int LONGEST_SHORT_LINE = 256;

  private final UniformityAnalysis lanes;
  private final StrideAnalysis strided;
  private final Set<Operand> moving;
  private final boolean ofElements;
  private double scalarCost;
  private double vectorCost;
  private double wideValues;
  private double narrowValues;
  private double tinyValues;
  private double rowWalks;
  private double crossings;
  private long longestLine;

  private VectorWidth(Kernel kernel) {
    lanes = new UniformityAnalysis(kernel, false);
    strided = new StrideAnalysis(kernel, lanes);
    moving = movingInLoops(kernel);
    ofElements = kernel.ofElements();
    weigh(kernel.body(), 1, false);
  }

  static int choose(Kernel kernel, Machine machine, CpuVariant variant, boolean transposesRows) {
    if (Statement.all(kernel.body()).size() > LARGEST_VECTORIZED) {
      return 1;
    }
    if (kernel.lanes() > 0) {
      return kernel.lanes();
    }
    VectorWidth costs = new VectorWidth(kernel);
    int registers =
        variant.isWide() && machine.vectorRegisters() >= WideVectors.FEWEST_REGISTERS
            ? WideVectors.REGISTERS
            : REGISTERS;
    int width =
        kernel.awaits(ExecutionScope.SUBGROUP)
            ? VectorSubgroups.widest(kernel)
            : Math.min(Long.SIZE, registers * machine.vectorBytes() / costs.usualBytes());
    if (width * costs.unmaskableAccesses(kernel, machine) > MOST_BRANCHING_LANES) {
      return 1;
    }
    if (!kernel.group().isEmpty()) {
      return Math.min(width, Integer.highestOneBit(2 * kernel.group().getLast() - 1));
    }
    if (costs.vectorCost > costs.scalarCost
        || (variant.fewRows() > 0
            && costs.scalarCost < costs.crossings * STATEMENTS_PER_STRIDED_ACCESS)) {
      return 1;
    } else if (costs.longestLine > LONGEST_SHORT_LINE) {
      return Math.min(width, LANES_WITH_LONG_LINES);
    } else if (costs.longestLine > 0 || transposesRows) {
      return Math.min(width, Math.min(MOST_ROWS_TRANSPOSED, width / registers));
    }
    return costs.rowWalks * STATEMENTS_PER_ROW_WALK > costs.scalarCost
        ? Math.min(width, MOST_ROWS_WALKED)
        : width;
  }

  /** How many of the kernel's loads and stores this machine has no masked instruction for. */
  private long unmaskableAccesses(Kernel kernel, Machine machine) {
    long count = 0;
    for (Statement statement : Statement.all(kernel.body())) {
      Buffer buffer = statement.touched();
      if (buffer != null && !lanes.isUniform(statement.operands().getFirst())) {
        Operand offset = statement.operands().getFirst();
        boolean isContiguous = !lanes.isVarying(offset) && lanes.stride(offset) == 1;
        count +=
            buffer.access().accumulates()
                    || !machine.masksAccess(buffer.type().bytes(), isContiguous)
                ? 1
                : 0;
      }
    }
    return count;
  }

  private int usualBytes() {
    if (wideValues > narrowValues + tinyValues) {
      return Long.BYTES;
    }
    return wideValues + narrowValues == 0 && tinyValues > 0 ? Short.BYTES : Integer.BYTES;
  }

  /** What a long loop carries between iterations, and all that is computed from it. */
  private static Set<Operand> movingInLoops(Kernel kernel) {
    Set<Operand> moving = new HashSet<>();
    if (!kernel.hasLoops()) {
      return moving;
    }
    Liveness liveness = Liveness.of(kernel);
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Loop loop && loop.mostIterations() > ITERATIONS_PER_LOOP) {
        Statement.assigned(loop.body()).stream()
            .filter(variable -> liveness.atTop(loop).get(variable.id()))
            .forEach(moving::add);
      } else if (statement instanceof Statement.Assign assign
          && assign.operands().stream().anyMatch(moving::contains)) {
        moving.add(assign.target());
      }
    }
    return moving;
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
                s.body(),
                weight * Math.min(ITERATIONS_PER_LOOP, s.mostIterations()),
                inDivergentLoop);
        case Statement.Reduce s ->
            longestLine =
                Math.max(
                    longestLine,
                    s.shape().getFirst() instanceof Constant length
                        ? length.bits()
                        : Long.MAX_VALUE);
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
    crossings += strided.crossesRows(statement) ? weight : 0;
    vectorCost += weight * costPerLane(statement, inDivergentLoop);
    if (statement instanceof Statement.Assign assign
        && lanes.isVarying(assign.target())
        && !strided.isAtUnknownDistance(assign.target())
        && assign.target().type() != ScalarType.BOOL) {
      int bytes = assign.target().type().bytes();
      wideValues += bytes == Long.BYTES ? weight : 0;
      narrowValues += bytes == Integer.BYTES ? weight : 0;
      tinyValues += bytes < Integer.BYTES ? weight : 0;
    }
    if (strided.crossesRows(statement) && moving.contains(statement.operands().getFirst())) {
      rowWalks += weight;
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
