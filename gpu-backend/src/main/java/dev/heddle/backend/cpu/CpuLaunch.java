package dev.heddle.backend.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.emit.Status;
import dev.heddle.language.array.Loan;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.backend.Supervisor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One launch on the CPU. Workers take chunks of units from a shared counter until none is left. */
final class CpuLaunch implements Supervisor.Activity {
  /** Chunks start large, to cost little, and shrink towards the end, to finish together. */
  private static final int CHUNKS_PER_SHARE = 4;

  private static final int SMALLEST_PER_SHARE = 128;

  /** In work-items; short ones see that the launch is to stop only between chunks. */
  private static final long LARGEST_CHUNK = 1 << 21;

  /** Scratch memory larger than this is mostly stacks, of which little is touched. */
  private static final long LARGEST_KEPT = 1 << 20;

  /** So many statements are over before another thread could take a share of them. */
  private static final long SHORT = 4096;

  private static final Outcome QUIET = new Outcome(null, 0, new long[0]);

  private final NativeKernel compiled;
  private final Launch launch;
  private final Processor processor;
  private final long units;
  private final boolean isShort;
  private final int workers;
  private final AtomicLong next = new AtomicLong();
  private final AtomicLong done = new AtomicLong();
  private final int statusWords;
  private final int blockWords;
  private final long scratchBytes;
  private final HeapCall @Nullable [] onHeap;

  /** The status, then each worker's argument block, then usually their scratch memory. */
  private MemorySegment memory = MemorySegment.NULL;

  private MemorySegment scratch = MemorySegment.NULL;

  CpuLaunch(NativeKernel compiled, Launch launch, Processor processor) {
    this.compiled = compiled;
    this.launch = launch;
    this.processor = processor;
    units = compiled.units(launch.extents());
    isShort = units <= SHORT && units * compiled.unitSteps() <= SHORT;
    workers = isShort ? 1 : (int) Math.min(processor.pool().size(), units);
    statusWords = (int) padded(compiled.statusWords(), Long.BYTES);
    onHeap = HeapCall.suits(compiled, launch) ? new HeapCall[workers] : null;
    blockWords =
        (int) padded(compiled.block().size() + (onHeap == null ? 0 : HeapCall.WORDS), Long.BYTES);
    scratchBytes = padded(compiled.scratchBytes(), 1);
  }

  /** Keeps what one worker writes off the cache lines of the others. */
  private static long padded(long count, int bytesEach) {
    int step = Workspace.ALIGNMENT / bytesEach;
    return (count + step - 1) & -step;
  }

  Outcome run(Consumer<Outcome.Message> printed) {
    long[] image = new long[statusWords + workers * blockWords];
    long imageBytes = (long) Long.BYTES * image.length;
    long allScratch = workers * scratchBytes;
    boolean keepsScratch = allScratch <= LARGEST_KEPT;
    memory = processor.workspace().take(imageBytes + (keepsScratch ? allScratch : 0));
    try (Arena arena = compiled.prints() || !keepsScratch ? Arena.ofConfined() : null) {
      MemorySegment lines = MemorySegment.NULL;
      if (arena != null && compiled.prints()) {
        lines =
            LazyMemory.allocate(
                arena,
                (Status.PRINT_CAPACITY + Status.RECORD_HEADER) * Long.BYTES,
                "the kernel's output");
        image[Status.PRINT_BUFFER] = lines.address();
        image[Status.PRINT_ROOM] = Status.PRINT_CAPACITY;
      }
      if (arena != null && !keepsScratch) {
        scratch = LazyMemory.allocate(arena, allScratch, "the work-items of a group");
      } else {
        scratch = memory.asSlice(imageBytes, allScratch);
        if (compiled.counters() > 0 || compiled.kernel().debugging().showsLocals()) {
          scratch.fill((byte) 0);
        }
      }
      Accumulators accumulators =
          compiled.accumulated().length == 0 ? null : new Accumulators(compiled, launch, workers);
      for (int worker = 0; worker < workers; worker++) {
        writeArguments(image, worker, accumulators);
      }
      MemorySegment.copy(image, 0, memory, JAVA_LONG, 0, image.length);
      runHolding(0);
      return outcome(accumulators, lines, printed);
    } finally {
      processor.workspace().giveBack(memory);
      Reference.reachabilityFence(launch);
    }
  }

  private void writeArguments(long[] image, int worker, @Nullable Accumulators accumulators) {
    ArgumentBlock block = compiled.block();
    int at = statusWords + worker * blockWords;
    long[] extents = launch.extents();
    for (int d = 0; d < extents.length; d++) {
      image[at + block.start(d)] = launch.starts()[d];
      image[at + block.extent(d)] = extents[d];
    }
    HeapCall call = null;
    if (onHeap != null) {
      call = new HeapCall(processor.cache(), image, at, block.size());
      onHeap[worker] = call;
    }
    boolean[] changed = compiled.changed();
    for (int id = 0; id < changed.length; id++) {
      NdArray array = launch.arrays().get(id);
      if (accumulators != null) {
        array = accumulators.arrayFor(worker, id);
        image[at + block.bankStride(id)] = accumulators.bankStride(id);
      }
      MemorySegment heap = call == null ? null : array.storage().onHeap();
      if (call != null && heap != null) {
        call.add(block.array(id), array, heap, changed[id]);
      } else {
        image[at + block.array(id)] = array.address(changed[id]);
      }
    }
    System.arraycopy(launch.words(), 0, image, at + block.word(0), launch.words().length);
  }

  /**
   * Keeps Java from closing the arena of an array, from number {@code first} on, during the work.
   */
  private void runHolding(int first) {
    List<NdArray> arrays = launch.arrays();
    for (int id = first; id < arrays.size(); id++) {
      if (arrays.get(id).storage() instanceof Loan loan) {
        int rest = id + 1;
        loan.hold(() -> runHolding(rest));
        return;
      }
    }
    if (compiled.code().largeFrame() > 0) {
      processor
          .supervisor()
          .run(this, () -> processor.pool().runOnLargeStacks(workers, this::work));
    } else if (isShort) {
      runUnits(0, 0, units);
    } else {
      processor.supervisor().run(this, () -> processor.pool().run(workers, this::work));
    }
  }

  private Outcome outcome(
      @Nullable Accumulators accumulators, MemorySegment lines, Consumer<Outcome.Message> printed) {
    long stopped = stopped();
    if (stopped == Status.INTERRUPTED) {
      processor.supervisor().raiseInterruption();
    }
    if (accumulators != null) {
      accumulators.merge();
    }
    if (stopped == 0 && !compiled.prints() && compiled.counters() == 0) {
      return QUIET;
    }
    Status.readPrinted(lines, Status.printedWords(memory), printed);
    long[] counts = new long[compiled.counters()];
    for (int worker = 0; worker < workers; worker++) {
      for (int counter = 0; counter < counts.length; counter++) {
        counts[counter] +=
            scratch.get(JAVA_LONG, worker * scratchBytes + (long) Long.BYTES * counter);
      }
    }
    return new Outcome(
        Status.fault(memory), memory.getAtIndex(JAVA_LONG, Status.DROPPED_LINES), counts);
  }

  private long stopped() {
    return memory.get(JAVA_LONG, (long) Long.BYTES * Status.STOPPED);
  }

  private void work(int worker) {
    long largest =
        Math.max(
            1, (onHeap == null ? LARGEST_CHUNK : HeapCall.LARGEST_CHUNK) / compiled.unitItems());
    long smallest =
        Math.clamp(
            units / workers / SMALLEST_PER_SHARE,
            Math.min(largest, SHORT / 4 / Math.max(1, compiled.unitSteps()) + 1),
            largest);
    do {
      long size = Math.clamp((units - next.get()) / workers / CHUNKS_PER_SHARE, smallest, largest);
      long begin = next.getAndAdd(size);
      if (begin >= units) {
        return;
      }
      long end = Math.min(units, begin + size);
      runUnits(worker, begin, end);
      done.addAndGet(end - begin);
    } while (stopped() == 0);
  }

  private void runUnits(int worker, long begin, long end) {
    long status = memory.address();
    long arguments = status + (long) Long.BYTES * (statusWords + worker * blockWords);
    long own = scratch.address() + worker * scratchBytes;
    if (onHeap == null) {
      compiled.run(arguments, status, own, begin, end);
    } else {
      onHeap[worker].run(compiled.code(), arguments, status, own, begin, end);
    }
  }

  @Override
  public String description() {
    return Supervisor.Activity.describe(compiled.kernel());
  }

  @Override
  public double fractionDone() {
    return (double) done.get() / (double) units;
  }

  @Override
  public boolean canStop() {
    return true;
  }

  /** A fault that came first stays. */
  @Override
  public void stop() {
    JAVA_LONG
        .varHandle()
        .compareAndSet(memory, (long) Long.BYTES * Status.STOPPED, 0L, Status.INTERRUPTED);
  }
}
