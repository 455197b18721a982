package dev.heddle.nodes.execution.placement;

/**
 * Weighs the CPU against the GPU for one kernel. Data moves only once what the other side would
 * have saved so far pays for the move. So a loop of launches ends up on the faster side, and a
 * launch whose data comes and goes loses at most what it could have won. Times are in nanoseconds.
 */
final class OffloadCostModel {
  /** Pageable memory over PCI Express. */
  private static final double BYTES_PER_NANO = 8;

  private static final double GPU_LAUNCH = 10_000;

  /** Opening the driver and compiling take about this long. */
  static final double GPU_START = 300e6;

  // Guesses, until launches have been timed.
  private static final double STATEMENTS_PER_NANO_AND_CORE = 8;
  private static final double GPU_SPEEDUP = 8;
  private static final double ITEMS_TO_FILL_A_GPU = 16_384;

  private double cpuPerItem;
  private double cpuTotal;
  private double gpuPerItem;
  private long gpuItemsTimed;

  /** What the side without the data would have saved since the data last moved. */
  private double forgone;

  OffloadCostModel(int statements, int threads) {
    cpuPerItem = statements / STATEMENTS_PER_NANO_AND_CORE / threads;
  }

  boolean justifiesCompiling() {
    return cpuTotal > GPU_START;
  }

  /** Whether this one launch is long enough to wait for the GPU to start. */
  boolean justifiesWaiting(long items) {
    return cpuPerItem * (double) items > 4 * GPU_START;
  }

  /** {@code upload} and {@code download} are the bytes that the GPU and the CPU lack. */
  boolean prefersGpu(long items, long upload, long download) {
    double onCpu = cpuPerItem * (double) items;
    double onGpu =
        GPU_LAUNCH
            + (needsGpuTime(items)
                ? onCpu / GPU_SPEEDUP * Math.max(1, ITEMS_TO_FILL_A_GPU / (double) items)
                : gpuPerItem * (double) items);
    boolean gpuIsFaster = onGpu < onCpu;
    // What goes to the GPU will probably have to come back.
    double move =
        (gpuIsFaster
                ? 2.0 * (double) upload - (double) download
                : (double) download - (double) upload)
            / BYTES_PER_NANO;
    forgone += Math.abs(onCpu - onGpu);
    if (forgone < move) {
      return !gpuIsFaster;
    }
    forgone = 0;
    return gpuIsFaster;
  }

  /** A GPU's time is far from proportional to the range, so it is taken anew for another size. */
  boolean needsGpuTime(long items) {
    return items / 4 > gpuItemsTimed || gpuItemsTimed / 4 > items || gpuItemsTimed == 0;
  }

  void measured(boolean onGpu, long items, long movedBytes, long nanos) {
    if (!onGpu) {
      cpuTotal += (double) nanos;
    }
    // The time of a launch that moved data says more about the bus than about the kernel.
    double running = (double) nanos - (double) movedBytes / BYTES_PER_NANO;
    if (onGpu && movedBytes == 0) {
      gpuPerItem = Math.max(0, running - GPU_LAUNCH) / (double) items;
      gpuItemsTimed = items;
    } else if (!onGpu && running > 0) {
      cpuPerItem = running / (double) items;
    }
  }
}
