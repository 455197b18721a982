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

  private final Launch launch;
  private final List<Buffer> buffers;
  private final boolean exclusive;
  private final int workers;
  private final List<Copy> copies = new ArrayList<>();

  /**
   * Each is the run of memory from the array's lowest element to its highest, once for each bank.
   */
  private record Copy(NdArray original, NdArray partial, Op combiner, long identity) {}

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
        ? bytes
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
    long span = original.span();
    int banks = isBanked ? BANKS : 1;
    NdArray copy = copyOf(original, access, banks);
    copies.add(
        new Copy(
            original.view(original.lowest(), new long[] {span}, new long[] {1}),
            copy.view(0, new long[] {banks * span}, new long[] {1}),
            access.combiner(),
            access.identity(original.type())));
    return copy;
  }

  /**
   * An array of the same layout that holds no update yet, at the start of memory for so many banks.
   */
  static NdArray copyOf(NdArray original, Access access, int banks) {
    NdArray partial = NdArray.zeros(original.type(), banks * original.span());
    long identity = access.identity(original.type());
    for (long at = 0; identity != 0 && at < partial.size(); at += BLOCK) {
      long[] identities = new long[blockAt(partial, at)];
      Arrays.fill(identities, identity);
      partial.storeRun(at, identities);
    }
    long[] strides = new long[original.rank()];
    Arrays.setAll(strides, original::stride);
    return partial.view(original.offset() - original.lowest(), original.shape(), strides);
  }

  /** Between the elements of a strided view, a copy holds the identity, which changes nothing. */
  void merge() {
    for (Copy copy : copies) {
      NdArray original = copy.original;
      for (long at = 0; at < original.size(); at += BLOCK) {
        long[] elements = original.loadRun(original.offset() + at, blockAt(original, at));
        for (long bank = 0; bank < copy.partial.size(); bank += original.size()) {
          combine(copy, elements, copy.partial.loadRun(bank + at, elements.length));
        }
        original.storeRun(original.offset() + at, elements);
      }
    }
  }

  private static void combine(Copy copy, long[] elements, long[] updates) {
    // Counting is by far the most common, and storing wraps the sums.
    if (copy.combiner == Op.ADD && copy.original.type().isInteger()) {
      for (int i = 0; i < elements.length; i++) {
        elements[i] += updates[i];
      }
      return;
    }
    Operation combiner = Operation.of(copy.combiner, copy.original.type());
    for (int i = 0; i < elements.length; i++) {
      elements[i] =
          updates[i] == copy.identity ? elements[i] : combiner.apply(elements[i], updates[i], 0);
    }
  }

  private static int blockAt(NdArray run, long at) {
    return (int) Math.min(BLOCK, run.size() - at);
  }
}
