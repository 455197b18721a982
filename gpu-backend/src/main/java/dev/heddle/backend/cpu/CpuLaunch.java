package dev.heddle.backend.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.emit.Status;
import dev.heddle.language.array.Loan;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.backend.Supervisor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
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
  private static final long LARGEST_ZEROED = 1 << 20;

  private final NativeKernel compiled;
  private final Launch launch;
  private final long units;
  private final CodeCache cache;
  private final AtomicLong next = new AtomicLong();
  private final AtomicLong done = new AtomicLong();
  private MemorySegment status = MemorySegment.NULL;

  CpuLaunch(NativeKernel compiled, Launch launch, CodeCache cache) {
    this.cache = cache;
    this.compiled = compiled;
    this.launch = launch;
    this.units = compiled.units(launch.extents());
  }

  Outcome run(WorkerPool pool, Supervisor supervisor, Consumer<Outcome.Message> printed) {
    int workers = (int) Math.min(pool.size(), units);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment lines =
          compiled.prints()
              ? LazyMemory.allocate(
                  arena,
                  (Status.PRINT_CAPACITY + Status.RECORD_HEADER) * Long.BYTES,
                  "the kernel's output")
              : MemorySegment.NULL;
      // Workers read the status, and a confined arena would not let them.
      status =
          MemorySegment.ofAddress(
                  arena.allocate((long) Long.BYTES * compiled.statusWords(), 64).address())
              .reinterpret((long) Long.BYTES * compiled.statusWords());
      status.setAtIndex(JAVA_LONG, Status.PRINT_BUFFER, lines.address());
      status.setAtIndex(JAVA_LONG, Status.PRINT_ROOM, Status.PRINT_CAPACITY);
      Accumulators accumulators = new Accumulators(compiled.kernel(), launch, compiled.exclusive());
      long[] arguments = new long[workers];
      MemorySegment[] scratch = new MemorySegment[workers];
      @Nullable HeapCall[] onHeap = new HeapCall[workers];
      boolean staysOnHeap = HeapCall.suits(compiled, launch);
      for (int worker = 0; worker < workers; worker++) {
        onHeap[worker] = staysOnHeap ? new HeapCall(cache) : null;
        arguments[worker] = arguments(arena, accumulators, worker, onHeap[worker]);
        scratch[worker] = scratch(arena);
      }
      supervisor.run(
          this,
          holding(() ->
              pool.run(
                  workers,
                  worker ->
                      work(
                          arguments[worker], scratch[worker].address(), workers, onHeap[worker]))));
      if (status.getAtIndex(JAVA_LONG, Status.STOPPED) == Status.INTERRUPTED) {
        supervisor.raiseInterruption();
      }
      accumulators.merge();
      Status.readPrinted(lines, Status.printedWords(status), printed);
      return new Outcome(
          Status.fault(status),
          status.getAtIndex(JAVA_LONG, Status.DROPPED_LINES),
          counts(scratch));
    } finally {
      Reference.reachabilityFence(launch);
    }
  }

  /** Keeps Java from closing the arena of an argument during the work. */
  private Runnable holding(Runnable work) {
    Runnable held = work;
    for (NdArray array : launch.arrays()) {
      if (array.storage() instanceof Loan loan) {
        Runnable inner = held;
        held = () -> loan.hold(inner);
      }
    }
    return held;
  }

  private MemorySegment scratch(Arena arena) {
    long bytes = compiled.scratchBytes();
    return bytes > LARGEST_ZEROED
        ? LazyMemory.allocate(arena, bytes, "the work-items of a group")
        : arena.allocate(bytes, 64);
  }

  private long[] counts(MemorySegment[] scratch) {
    long[] counts = new long[compiled.counters()];
    for (MemorySegment own : scratch) {
      for (int counter = 0; counter < counts.length; counter++) {
        counts[counter] += own.getAtIndex(JAVA_LONG, counter);
      }
    }
    return counts;
  }

  /** The address of a worker's argument block. */
  private long arguments(
      Arena arena, Accumulators accumulators, int worker, @Nullable HeapCall onHeap) {
    ArgumentBlock block = new ArgumentBlock(compiled.kernel());
    long[] words = new long[block.size() + 1];

    for (int d = 0; d < launch.extents().length; d++) {
      words[block.start(d)] = launch.starts()[d];
      words[block.extent(d)] = launch.extents()[d];
    }
    for (int id = 0; id < launch.arrays().size(); id++) {
      NdArray array = accumulators.arrayFor(worker, id);
      MemorySegment heap = array.storage().onHeap();
      if (onHeap != null && heap != null) {
        onHeap.add(block.array(id), array, heap, compiled.changed().get(id));
      } else {
        words[block.array(id)] = array.address(compiled.changed().get(id));
      }
    }
    System.arraycopy(launch.words(), 0, words, block.word(0), launch.words().length);
    if (onHeap != null) {
      onHeap.seal(arena, block.size());
    }
    return arena.allocateFrom(JAVA_LONG, words).address();
  }

  private void work(long arguments, long scratch, int workers, @Nullable HeapCall onHeap) {
    long largest =
        (onHeap == null ? LARGEST_CHUNK : HeapCall.LARGEST_CHUNK)
            / Math.max(compiled.width(), compiled.kernel().groupItems());
    long smallest = Math.clamp(units / workers / SMALLEST_PER_SHARE, 1, largest);
    while (status.getAtIndex(JAVA_LONG, Status.STOPPED) == 0) {
      long size = Math.clamp((units - next.get()) / workers / CHUNKS_PER_SHARE, smallest, largest);
      long begin = next.getAndAdd(size);
      if (begin >= units) {
        return;
      }
      long end = Math.min(units, begin + size);
      if (onHeap == null) {
        compiled.run(arguments, status.address(), scratch, begin, end);
      } else {
        onHeap.run(compiled.code(), arguments, status.address(), scratch, begin, end);
      }
      done.addAndGet(end - begin);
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
        .compareAndSet(status, (long) Long.BYTES * Status.STOPPED, 0L, Status.INTERRUPTED);
  }
}
