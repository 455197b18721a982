package dev.heddle.language.range;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.AtomicOp;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Proves of a launch that no two work-items make conflicting accesses to an element, whatever its
 * arrays hold. The kernel must have its bounds checks, flat offsets and only plain loops.
 */
public final class RaceProver {
  private static final int REMEMBERED = 256;

  /** Accesses are compared in pairs, and this many take about a second. */
  private static final long MOST_PAIRS = 250_000;

  private final Kernel kernel;
  private final Prover prover;
  private final BarrierRounds rounds;
  private final Set<Buffer> changed;
  private final Map<Question, Boolean> answers = new HashMap<>();

  /** All of a launch that the answer depends on. */
  private record Question(LongBuffer numbers, Map<Pair, Long> distances) {}

  /** Two arguments, by their ids. */
  private record Pair(int first, int second) {}

  /** {@code barriers} are those that may be the last before it. */
  private record Use(
      Buffer buffer,
      boolean changes,
      boolean isAtomic,
      Interval offsets,
      Set<Footprint> byIndex,
      Set<Footprint> byPlace,
      BitSet barriers) {}

  public RaceProver(Kernel kernel) {
    this.kernel = kernel;
    prover = Prover.ofChecks(kernel);
    rounds = new BarrierRounds(kernel);
    changed = kernel.changed();
  }

  /** The launch must have been checked for overlaps with its accumulating arrays. */
  public boolean isRaceFree(Launch launch) {
    Map<Pair, Long> distances = distances(launch.arrays());
    if (distances == null) {
      return false;
    }
    if (answers.size() == REMEMBERED) {
      answers.clear();
    }
    return answers.computeIfAbsent(
        new Question(prover.numbersOf(launch), distances), _ -> prove(launch, distances));
  }

  /**
   * For each argument that is written and each that it may overlap, how many elements before the
   * first one the second starts. Null if that has no meaning for some two.
   */
  private @Nullable Map<Pair, Long> distances(List<NdArray> arrays) {
    Map<Pair, Long> distances = new HashMap<>();
    for (Buffer written : kernel.arrays()) {
      if (!changed.contains(written) || written.access().accumulates()) {
        continue;
      }
      NdArray a = arrays.get(written.id());
      for (Buffer other : kernel.arrays()) {
        NdArray b = arrays.get(other.id());
        if (!other.access().accumulates() && a.mayOverlap(b)) {
          if (!a.storage().equals(b.storage()) || a.type().bytes() != b.type().bytes()) {
            return null;
          }
          distances.put(new Pair(written.id(), other.id()), a.offset() - b.offset());
        }
      }
    }
    return distances;
  }

  private boolean prove(Launch launch, Map<Pair, Long> distances) {
    Set<Integer> exposed = new LinkedHashSet<>();
    distances.keySet().forEach(pair -> exposed.add(pair.second));
    LinearOffsets offsets = new LinearOffsets(kernel, launch);
    Set<Use> uses = new LinkedHashSet<>();
    boolean isComplete =
        new RangeAnalysis(prover, launch)
            .visitAccesses(
                offsets,
                (access, path) -> {
                  Buffer buffer = access.buffers().getFirst();
                  if (buffer.space() == Buffer.Space.SHARED
                      || (buffer.space() == Buffer.Space.ARGUMENT
                          && exposed.contains(buffer.id()))) {
                    uses.add(use(access, buffer, offsets, path));
                  }
                });
    List<Use> writes = new ArrayList<>(uses);
    writes.removeIf(use -> !use.changes);
    return isComplete
        && (long) writes.size() * uses.size() <= MOST_PAIRS
        && writes.stream()
            .noneMatch(write -> uses.stream().anyMatch(use -> mayRace(write, use, distances)));
  }

  private Use use(Statement access, Buffer buffer, LinearOffsets offsets, PathFacts path) {
    AtomicOp atomic =
        access instanceof Statement.Assign(var _, Expression.Atomic update, var _)
            ? update.op()
            : null;
    Operand offset = access.operands().getFirst();
    return new Use(
        buffer,
        access instanceof Statement.Store || (atomic != null && atomic != AtomicOp.LOAD),
        atomic != null,
        path.range(offset),
        offsets.byIndex(offset, path),
        offsets.byPlace(offset, path),
        rounds.before(access));
  }

  private boolean mayRace(Use write, Use other, Map<Pair, Long> distances) {
    if (write.isAtomic && other.isAtomic) {
      return false;
    }
    if (write.buffer.space() == Buffer.Space.SHARED) {
      return write.buffer.equals(other.buffer)
          && write.barriers.intersects(other.barriers)
          && mayMeet(write, other, 0, kernel.group().size());
    }
    // Barriers do not order different groups, so they are left out here.
    Long distance = distances.get(new Pair(write.buffer.id(), other.buffer.id()));
    return distance != null && mayMeet(write, other, distance, 0);
  }

  private static boolean mayMeet(Use a, Use b, long distance, int commonPlaces) {
    return !(distance == 0 && a.offsets.meet(b.offsets).isEmpty())
        && allMayMeet(a.byIndex, b.byIndex, distance, 0)
        && allMayMeet(a.byPlace, b.byPlace, distance, commonPlaces);
  }

  /** Each footprint covers its access, so one pair that cannot meet is a proof. */
  private static boolean allMayMeet(Set<Footprint> a, Set<Footprint> b, long distance, int common) {
    return a.stream()
        .allMatch(first -> b.stream().allMatch(second -> first.mayMeet(second, distance, common)));
  }
}
