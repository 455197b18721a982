package dev.heddle.backend.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.emit.Status;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.backend.Supervisor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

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
  private final AtomicLong next = new AtomicLong();
  private final AtomicLong done = new AtomicLong();
  private MemorySegment status = MemorySegment.NULL;

  CpuLaunch(NativeKernel compiled, Launch launch) {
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
      for (int worker = 0; worker < workers; worker++) {
        arguments[worker] =
            arena.allocateFrom(JAVA_LONG, arguments(accumulators, worker)).address();
        scratch[worker] = scratch(arena);
      }
      supervisor.run(
          this,
          () ->
              pool.run(
                  workers, worker -> work(arguments[worker], scratch[worker].address(), workers)));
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

  private long[] arguments(Accumulators accumulators, int worker) {
    ArgumentBlock block = new ArgumentBlock(compiled.kernel());
    long[] words = new long[block.size()];

    for (int d = 0; d < launch.extents().length; d++) {
      words[block.start(d)] = launch.starts()[d];
      words[block.extent(d)] = launch.extents()[d];
    }
    for (int id = 0; id < launch.arrays().size(); id++) {
      words[block.array(id)] =
          accumulators.arrayFor(worker, id).address(compiled.changed().get(id));
    }
    System.arraycopy(launch.words(), 0, words, block.word(0), launch.words().length);
    return words;
  }

  private void work(long arguments, long scratch, int workers) {
    long largest = LARGEST_CHUNK / Math.max(compiled.width(), compiled.kernel().groupItems());
    long smallest = Math.clamp(units / workers / SMALLEST_PER_SHARE, 1, largest);
    while (status.getAtIndex(JAVA_LONG, Status.STOPPED) == 0) {
      long size = Math.clamp((units - next.get()) / workers / CHUNKS_PER_SHARE, smallest, largest);
      long begin = next.getAndAdd(size);
      if (begin >= units) {
        return;
      }
      long end = Math.min(units, begin + size);
      compiled.run(arguments, status.address(), scratch, begin, end);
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
