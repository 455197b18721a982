package dev.heddle.backend.cpu;

import dev.heddle.backend.llvm.Downcall;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.backend.routine.ProductEmitter;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** One product of two matrices of floats, cut into tiles of the result for the workers. */
final class MatrixProduct {
  /** In multiplications. */
  private static final double LEAST_SHARE = 200_000;

  /** Each tile packs its columns anew, which costs about as much as a dozen rows do. */
  private static final int TALLEST_TILE = 96 * ProductEmitter.ROWS;

  private static final Map<ScalarType, NativeStub> FUNCTIONS = new ConcurrentHashMap<>();

  /** Memory for the workers to pack operands into. */
  private static final BlockingQueue<MemorySegment> IDLE =
      new ArrayBlockingQueue<>(Runtime.getRuntime().availableProcessors());

  private final ScalarType type;
  private final long[] words;

  /** {@code words} are the {@link ProductEmitter.Word}s up to the depth. */
  MatrixProduct(ScalarType type, long[] words) {
    this.type = type;
    this.words = words;
  }

  static MemorySegment function(ScalarType type, CpuResources resources) {
    return FUNCTIONS
        .computeIfAbsent(
            type,
            _ ->
                new NativeStub(
                    "heddle_product_" + type,
                    symbol ->
                        new Job(
                                new ProductEmitter(type, Machine.host()).module(symbol),
                                Machine.host(),
                                true)
                            .withPasses(ProductEmitter.PASSES)))
        .function(resources.cache());
  }

  private long get(ProductEmitter.Word word) {
    return words[word.ordinal()];
  }

  SharedRange work(CpuResources resources, BooleanSupplier shouldPause) {
    MemorySegment function = function(type, resources);
    long rows = get(ProductEmitter.Word.ROWS);
    long columns = get(ProductEmitter.Word.COLUMNS);
    if (rows == 0 || columns == 0) {
      return new SharedRange(1, 0, 1, (_, _, _) -> {}, shouldPause);
    }
    int workers =
        (int)
            Math.clamp(
                (double) rows
                    * (double) columns
                    * (double) get(ProductEmitter.Word.DEPTH)
                    / LEAST_SHARE,
                1,
                resources.threads());
    long panel = ProductEmitter.WIDEST_PANEL / type.bytes();
    long across = Math.ceilDiv(columns, ProductEmitter.WIDEST_TILE / type.bytes());
    long down = Math.ceilDiv(rows, TALLEST_TILE);
    // Until the workers get as many tiles each, the longer side is cut further.
    while (across * down % workers != 0 && across * down < 8L * workers) {
      if (columns / across > Math.max(panel, rows / down)) {
        across++;
      } else {
        down++;
      }
    }
    // With several tiles each, the others can make up for a worker that is late or slow.
    while (workers > 1 && across * down < 4L * workers && columns / across >= 4 * panel) {
      across *= 2;
    }
    long width = panel * Math.ceilDiv(columns, across * panel);
    long height = ProductEmitter.ROWS * Math.ceilDiv(rows, down * ProductEmitter.ROWS);
    long perRow = Math.ceilDiv(columns, width);
    long tiles = perRow * Math.ceilDiv(rows, height);
    return new SharedRange(
        (int) Math.min(workers, tiles),
        tiles,
        1,
        (_, tile, _) -> {
          long top = tile / perRow * height;
          long left = tile % perRow * width;
          run(function, top, Math.min(rows, top + height), left, Math.min(columns, left + width));
        },
        shouldPause);
  }

  private void run(MemorySegment function, long top, long bottom, long left, long right) {
    MemorySegment idle = IDLE.poll();
    MemorySegment memory =
        idle != null ? idle : Arena.ofAuto().allocate(ProductEmitter.MEMORY_BYTES, 64);
    MemorySegment.copy(words, 0, memory, ValueLayout.JAVA_LONG, 0, words.length);
    Downcall.invoke(function, memory.address(), top, bottom, left, right);
    var _ = IDLE.offer(memory);
  }
}
