package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.StrideAnalysis;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.RowBlock;
import dev.heddle.language.pass.UniformityAnalysis;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses how many rows run in step, as a {@link RowBlock}. That pays where a loop loads vectors
 * that they share, and where lanes cross the rows of an array, so that they share cache lines.
 */
final class BlockHeight {
  private static final int MOST_ROWS = 8;

  /** In statements. Each is compiled twice for every row. */
  private static final int LARGEST_BLOCKED = 200;

  private static final int LARGEST_TRANSPOSING = 40;

  /**
   * A smaller launch would have too few blocks for the workers, or mostly rows that are left over.
   */
  private static final long FEWEST_ROWS = 4 * MOST_ROWS;

  private static final long FEWEST_ITEMS_PER_WORKER = 2048;

  private BlockHeight() {}

  static boolean suits(Launch launch, int workers) {
    long[] extents = launch.extents();
    return extents[extents.length - 2] >= FEWEST_ROWS
        && launch.items() >= FEWEST_ITEMS_PER_WORKER * workers;
  }

  /** The number of rows if it is so small that all should run in step; else 0. */
  static int fewRows(Launch launch) {
    long[] extents = launch.extents();
    int last = extents.length - 1;
    return last > 0 && extents[last - 1] <= MOST_ROWS && extents[last] >= KernelForms.FEWEST_ITEMS
        ? (int) extents[last - 1]
        : 0;
  }

  /** Whether few rows gain by running in step: its lanes cross the rows of an array. */
  static boolean suitsFewRows(Kernel kernel) {
    return canBlock(kernel, LARGEST_BLOCKED) && !kernel.hasLoops() && crossesRows(kernel, true);
  }

  static boolean suits(Kernel kernel) {
    return transposes(kernel) || !sharingLoops(kernel).isEmpty();
  }

  /** As many as leave half the registers free of what the loops carry; 1 for no blocks. */
  static int choose(Kernel kernel, int width, Machine machine) {
    List<Statement.Loop> loops = width == 1 ? List.of() : sharingLoops(kernel);
    if (loops.isEmpty()) {
      return width > 1 && transposes(kernel) ? MOST_ROWS : 1;
    }
    RowBlock block = new RowBlock(kernel);
    UniformityAnalysis lanes = new UniformityAnalysis(kernel, false);
    Liveness liveness = Liveness.of(kernel);
    int registers = 1;
    for (Statement.Loop loop : loops) {
      registers =
          Math.max(
              registers,
              Statement.assigned(loop.body()).stream()
                  .distinct()
                  .filter(v ->
                      liveness.atTop(loop).get(v.id())
                          && block.differsByRow(v)
                          && lanes.isVarying(v))
                  .mapToInt(v -> Math.ceilDiv(width * v.type().bytes(), machine.vectorBytes()))
                  .sum());
    }
    return Math.clamp(machine.vectorRegisters() / 2 / registers, 1, MOST_ROWS);
  }

  private static boolean canBlock(Kernel kernel, int largest) {
    if (kernel.rank() < 2 || !kernel.group().isEmpty() || kernel.debugging().showsLocals()) {
      return false;
    }
    List<Statement> all = Statement.all(kernel.body());
    return all.size() <= largest && all.stream().noneMatch(BlockHeight::needsItsOwnWorkItem);
  }

  private static boolean transposes(Kernel kernel) {
    return canBlock(kernel, LARGEST_TRANSPOSING)
        && !kernel.hasLoops()
        && crossesRows(kernel, false);
  }

  private static boolean crossesRows(Kernel kernel, boolean alsoShortRows) {
    RowBlock block = new RowBlock(kernel);
    UniformityAnalysis lanes = new UniformityAnalysis(kernel, false);
    StrideAnalysis strided = new StrideAnalysis(kernel, lanes);
    return Statement.all(kernel.body()).stream()
        .anyMatch(s ->
            s.touched() != null
                && !block.isShared(s)
                && (strided.crossesRows(s)
                    || (alsoShortRows && lanes.stride(s.operands().getFirst()) > 1)));
  }

  private static List<Statement.Loop> sharingLoops(Kernel kernel) {
    if (!canBlock(kernel, LARGEST_BLOCKED) || !kernel.hasLoops()) {
      return List.of();
    }
    RowBlock block = new RowBlock(kernel);
    UniformityAnalysis lanes = new UniformityAnalysis(kernel, false);
    Predicate<Statement> isSharedVector =
        s -> block.isShared(s) && s.touched() != null && !lanes.isUniform(s.operands().getFirst());
    return Statement.all(kernel.body()).stream()
        .flatMap(s -> s instanceof Statement.Loop loop ? Stream.of(loop) : Stream.empty())
        .filter(loop -> Statement.all(loop.body()).stream().anyMatch(isSharedVector))
        .toList();
  }

  private static boolean needsItsOwnWorkItem(Statement statement) {
    Buffer buffer = statement.touched();
    return statement instanceof Statement.Print
        || statement instanceof Statement.Reduce
        || (statement instanceof Statement.Assign assign && assign.value().hasEffect())
        || (buffer != null && buffer.space() != Buffer.Space.ARGUMENT);
  }
}
