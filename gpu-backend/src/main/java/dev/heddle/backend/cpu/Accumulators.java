package dev.heddle.backend.cpu;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How the workers share a launch's {@code inc}, {@code min} and {@code max} arrays. If they are
 * small beside the work, the first worker updates the arrays themselves and each other one a
 * private copy, without atomics. Otherwise all update the arrays, atomically.
 *
 * <p>In a tiny array, an update often has to wait for an earlier one to the same element. So there
 * every worker has several copies, or banks, which neighbouring work-items use in turn.
 */
final class Accumulators {
  /** Filling and merging an element of a copy costs about as much as this many atomic updates. */
  private static final int UPDATES_PER_COPIED_ELEMENT = 2;

  /** Copies this small are always made: a kernel may loop, and contention is worst here. */
  private static final int ALWAYS_COPIED = 256;

  static final int BANKS = 4;

  /** The banks of a larger array would not fit the nearest cache. */
  private static final int LARGEST_BANKED_BYTES = 4096;

  /** Merging an element of a bank costs at most what banks save on this many updates. */
  private static final int UPDATES_PER_BANKED_ELEMENT = 1024;

  private static final int BLOCK = 4096;

  /** Two banks a multiple of a page apart would look alike to the core's store buffer. */
  private static final int BYTES_BETWEEN_BANKS = 64;

  /** A core fetches the lines near those that it uses, and would take them from another worker. */
  private static final int BYTES_BETWEEN_WORKERS = 2048;

  private final Launch launch;
  private final List<Buffer> buffers;
  private final boolean exclusive;
  private final int workers;
  private final Map<Integer, Copies> copies = new HashMap<>();

  /**
   * One block with every bank of every worker's copy. In elements, {@code starts} has where each
   * begins.
   */
  private record Copies(NdArray block, long[] starts) {}

  Accumulators(NativeKernel compiled, Launch launch, int workers) {
    this.launch = launch;
    this.workers = workers;
    buffers = compiled.kernel().arrays();
    exclusive = compiled.exclusive();
  }

  static int[] idsIn(Kernel kernel) {
    return kernel.arrays().stream()
        .filter(array -> array.access().accumulates())
        .mapToInt(Buffer::id)
        .toArray();
  }

  /** Whether each worker is to have the arrays with these ids to itself. */
  static boolean areExclusive(int[] ids, Launch launch, int workers) {
    long elements = 0;
    for (int id : ids) {
      elements += launch.arrays().get(id).span();
    }
    return elements <= ALWAYS_COPIED
        || elements * (workers - 1) <= launch.items() / UPDATES_PER_COPIED_ELEMENT;
  }

  /** In bytes; 0 if the array has no banks, so that all are the same memory. */
  long bankStride(int id) {
    NdArray array = launch.arrays().get(id);
    long bytes = array.span() * array.type().bytes();
    return exclusive
            && buffers.get(id).access().accumulates()
            && bytes <= LARGEST_BANKED_BYTES
            && array.span() * BANKS * workers <= launch.items() / UPDATES_PER_BANKED_ELEMENT
        ? bytes + BYTES_BETWEEN_BANKS
        : 0;
  }

  /** If not, every worker is given the arrays themselves. */
  boolean needsCopies() {
    boolean isBanked = false;
    for (int id = 0; id < buffers.size(); id++) {
      isBanked |= bankStride(id) > 0;
    }
    return exclusive && (workers > 1 || isBanked);
  }

  /** What a worker is given for the argument buffer {@code id}. A copy has the same strides. */
  NdArray arrayFor(int worker, int id) {
    NdArray original = launch.arrays().get(id);
    Access access = buffers.get(id).access();
    boolean isBanked = bankStride(id) > 0;
    if ((worker == 0 && !isBanked) || !exclusive || !access.accumulates() || original.size() == 0) {
      return original;
    }
    Copies own = copies.get(id);
    if (own == null) {
      own = allocate(id);
      copies.put(id, own);
    }
    return likeAt(original, own.block, own.starts[isBanked ? worker * BANKS : worker - 1]);
  }

  private Copies allocate(int id) {
    NdArray original = launch.arrays().get(id);
    int bytes = original.type().bytes();
    long bank = bankStride(id) / bytes;
    int banks = bank > 0 ? BANKS : 1;
    long each = (bank > 0 ? BANKS * bank : original.span()) + BYTES_BETWEEN_WORKERS / bytes;
    long[] starts = new long[bank > 0 ? workers * BANKS : workers - 1];
    for (int i = 0; i < starts.length; i++) {
      starts[i] = i / banks * each + i % banks * bank;
    }
    return new Copies(
        identities(
            original.type(), buffers.get(id).access(), starts[starts.length - 1] + original.span()),
        starts);
  }

  /** So many elements that hold no update yet. */
  static NdArray identities(ScalarType type, Access access, long count) {
    NdArray block = NdArray.zeros(type, count);
    long identity = access.identity(type);
    for (long at = 0; identity != 0 && at < count; at += BLOCK) {
      long[] run = new long[blockAt(block, at)];
      Arrays.fill(run, identity);
      block.storeRun(at, run);
    }
    return block;
  }

  /**
   * An array with the layout of {@code original}, whose lowest element is at {@code start} in a
   * block.
   */
  static NdArray likeAt(NdArray original, NdArray block, long start) {
    long[] strides = new long[original.rank()];
    for (int axis = 0; axis < strides.length; axis++) {
      strides[axis] = original.stride(axis);
    }
    return block.view(start + original.offset() - original.lowest(), original.shape(), strides);
  }

  /** Between the elements of a strided view, a copy holds the identity, which changes nothing. */
  void merge() {
    for (Map.Entry<Integer, Copies> entry : copies.entrySet()) {
      NdArray array = launch.arrays().get(entry.getKey());
      NdArray whole = array.view(array.lowest(), new long[] {array.span()}, new long[] {1});
      Access access = buffers.get(entry.getKey()).access();
      for (long at = 0; at < whole.size(); at += BLOCK) {
        long[] elements = whole.loadRun(whole.offset() + at, blockAt(whole, at));
        for (long start : entry.getValue().starts) {
          combine(
              access,
              array.type(),
              elements,
              entry.getValue().block.loadRun(start + at, elements.length));
        }
        whole.storeRun(whole.offset() + at, elements);
      }
    }
  }

  private static void combine(Access access, ScalarType type, long[] elements, long[] updates) {
    // Counting is by far the most common, and storing wraps the sums.
    if (access == Access.INC && type.isInteger()) {
      for (int i = 0; i < elements.length; i++) {
        elements[i] += updates[i];
      }
      return;
    }
    Operation combiner = Operation.of(access.combiner(), type);
    long identity = access.identity(type);
    for (int i = 0; i < elements.length; i++) {
      elements[i] =
          updates[i] == identity ? elements[i] : combiner.apply(elements[i], updates[i], 0);
    }
  }

  private static int blockAt(NdArray run, long at) {
    return (int) Math.min(BLOCK, run.size() - at);
  }
}
