package dev.heddle.backend.cpu;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How the workers share a launch's {@code inc}, {@code min} and {@code max} arrays. If they are
 * small beside the work, the first worker updates the arrays themselves and each other one a
 * private copy, without atomics. Otherwise all update the arrays, atomically.
 */
final class Accumulators {
  /** Filling and merging an element of a copy costs about as much as this many atomic updates. */
  private static final int UPDATES_PER_COPIED_ELEMENT = 2;

  /** Copies this small are always made: a kernel may loop, and contention is worst here. */
  private static final int ALWAYS_COPIED = 256;

  private static final int BLOCK = 4096;

  private final Launch launch;
  private final List<Buffer> buffers;
  private final boolean exclusive;
  private final List<Copy> copies = new ArrayList<>();

  /** Both are the run of memory from the array's lowest element to its highest. */
  private record Copy(NdArray original, NdArray partial, Op combiner, long identity) {}

  Accumulators(Kernel kernel, Launch launch, boolean exclusive) {
    this.launch = launch;
    this.buffers = kernel.arrays();
    this.exclusive = exclusive;
  }

  /** Whether each worker is to have the arrays to itself. */
  static boolean areExclusive(Kernel kernel, Launch launch, int workers) {
    long elements = 0;
    for (Buffer buffer : kernel.arrays()) {
      elements += buffer.access().accumulates() ? launch.arrays().get(buffer.id()).span() : 0;
    }
    return elements <= ALWAYS_COPIED
        || elements * (workers - 1) <= launch.items() / UPDATES_PER_COPIED_ELEMENT;
  }

  /** What a worker is given for the argument buffer {@code id}. A copy has the same strides. */
  NdArray arrayFor(int worker, int id) {
    NdArray original = launch.arrays().get(id);
    Access access = buffers.get(id).access();
    if (worker == 0 || !exclusive || !access.accumulates() || original.size() == 0) {
      return original;
    }
    NdArray partial = NdArray.zeros(original.type(), original.span());
    long[] identities = new long[(int) Math.min(BLOCK, partial.size())];
    Arrays.fill(identities, access.identity(original.type()));
    for (long at = 0; identities[0] != 0 && at < partial.size(); at += BLOCK) {
      partial.storeRun(at, Arrays.copyOf(identities, blockAt(partial, at)));
    }
    copies.add(
        new Copy(
            original.view(original.lowest(), partial.shape(), new long[] {1}),
            partial,
            access.combiner(),
            identities[0]));
    return partial.view(
        original.offset() - original.lowest(),
        original.shape(),
        IntStream.range(0, original.rank()).mapToLong(original::stride).toArray());
  }

  /** Between the elements of a strided view, a copy holds the identity, which changes nothing. */
  void merge() {
    for (Copy copy : copies) {
      Operation combiner = Operation.of(copy.combiner, copy.original.type());
      for (long at = 0; at < copy.partial.size(); at += BLOCK) {
        long[] updates = copy.partial.loadRun(at, blockAt(copy.partial, at));
        long[] elements = copy.original.loadRun(copy.original.offset() + at, updates.length);
        for (int i = 0; i < elements.length; i++) {
          elements[i] =
              updates[i] == copy.identity
                  ? elements[i]
                  : combiner.apply(elements[i], updates[i], 0);
        }
        copy.original.storeRun(copy.original.offset() + at, elements);
      }
    }
  }

  private static int blockAt(NdArray run, long at) {
    return (int) Math.min(BLOCK, run.size() - at);
  }
}
