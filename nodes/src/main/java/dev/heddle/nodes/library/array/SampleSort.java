package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.library.fusion.Temporaries;
import dev.heddle.nodes.value.TupleValue;

/**
 * Sorts rows on a CPU, where a merge sort's many passes through memory would take several times as
 * long.
 */
final class SampleSort {
  /** A shorter row is not worth the counters that a work-item clears. */
  static final long SHORTEST_ROW = 512;

  /** A work-item sorts about this many elements inside its core's cache. */
  private static final long BUCKET = 8192;

  /** More buckets than this are written through more cache lines than a core has. */
  private static final int MOST_LEVELS = 12;

  private static final int SAMPLES_PER_BUCKET = 8;
  private static final long LONGEST_UNSPLIT = 1 << 16;
  private static final int CHUNKS = 64;

  private SampleSort() {}

  private static PreludeKernels.Step step(Fusion fusion, String name) {
    return fusion.kernels().compiled("sort", Sorting.FILE, name);
  }

  /** Both are matrices, and {@code result} is contiguous. */
  static void sort(Fusion fusion, NdArray result, NdArray source) {
    long length = source.length(1);
    try (Temporaries temporaries = fusion.temporaries()) {
      if (length <= LONGEST_UNSPLIT) {
        step(fusion, "segments")
            .run(
                new long[] {source.length(0)},
                temporaries.reshaped(result, result.size()),
                temporaries.reshaped(temporaries.copy(DeferredArray.of(source)), result.size()),
                null,
                length);
        return;
      }
      NdArray spread = temporaries.unfilled(source.type(), length);
      NdArray buckets = temporaries.unfilled(ScalarType.U16, length);
      for (long row = 0; row < source.length(0); row++) {
        split(fusion, result.select(0, row), source.select(0, row), spread, buckets);
      }
    }
  }

  private static void split(
      Fusion fusion, NdArray result, NdArray x, NdArray spread, NdArray buckets) {
    int levels =
        Math.min(MOST_LEVELS, Long.SIZE - 1 - Long.numberOfLeadingZeros(x.size() / BUCKET));
    long count = 1L << levels;
    long chunk = Math.ceilDiv(x.size(), CHUNKS);
    long[] chunks = {CHUNKS};
    try (Temporaries temporaries = fusion.temporaries()) {
      NdArray sample = temporaries.zeros(x.type(), count * SAMPLES_PER_BUCKET);
      step(fusion, "sample").run(sample.shape(), sample, x);
      NdArray tree = temporaries.zeros(keyType(x.type()), count);
      step(fusion, "plant")
          .run(
              new long[] {count - 1},
              tree,
              temporaries.adopt(Sorting.sorted(fusion, sample).data()));
      NdArray counts = temporaries.zeros(ScalarType.I64, CHUNKS, count);
      step(fusion, "classify")
          .run(chunks, buckets, counts, x, tree, TupleValue.ofLongs(new long[levels]), chunk);
      NdArray ends =
          temporaries.reshaped(
              temporaries.adopt(Scans.cumsum(fusion, counts.transposed())), count, CHUNKS);
      step(fusion, "distribute").run(chunks, spread, counts, x, buckets, ends, chunk);
      step(fusion, "segments")
          .run(new long[] {count}, result, spread, ends.select(1, CHUNKS - 1), 0L);
    }
  }

  private static ScalarType keyType(ScalarType type) {
    return type.isFloat()
        ? ScalarType.signed(type.bytes())
        : type == ScalarType.BOOL ? ScalarType.U8 : type;
  }
}
