package dev.heddle.backend.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.emit.StatusWords;
import dev.heddle.backend.llvm.CodeTable;
import dev.heddle.backend.llvm.Downcall;
import dev.heddle.language.array.ArenaHolds;
import dev.heddle.language.array.HostStorage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.backend.Supervisor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A launch on the CPU: how it is shared among the workers, and the words that each is passed. It
 * can run again on other arrays of the same layouts, and then usually allocates nothing.
 */
final class CpuLaunch extends WorkerPool.Job implements Supervisor.Activity, Runnable {
  /** In work-items; short ones see that the launch is to stop only between chunks. */
  private static final long LARGEST_CHUNK = 1 << 21;

  /** Scratch memory larger than this is mostly stacks, of which little is touched. */
  private static final long LARGEST_KEPT = 1 << 20;

  /** So many statements are over before another thread could take a share of them. */
  private static final long SHORT = 4096;

  private static final Outcome QUIET = new Outcome(null, 0, new long[0]);

  private final NativeKernel compiled;
  private final Launch launch;
  private final CpuResources resources;
  private final long units;
  private final int workers;

  /** Null if the launch is short, and so runs on the calling thread, unwatched and in one piece. */
  private final @Nullable MemorySegment chunkLoop;

  private final HeapCall @Nullable [] onHeap;
  private final boolean hasHostMemory;
  private final boolean copiesAccumulators;
  private final long scratchBytes;
  private final boolean keepsScratch;

  /** How the memory starts: the status, the queue, and each worker's argument block. */
  private final long[] image;

  private final int queue;
  private final int blocks;
  private final int blockWords;
  private final int firstArray;
  private final int firstWord;

  /** While it runs beside other threads, which may free its arrays: those whose address it has. */
  private final @Nullable Storage[] locked;

  // Set while it runs.
  private Workspace.Memory memory;
  private MemorySegment kernel = MemorySegment.NULL;
  private long scratch;

  static CpuLaunch of(NativeKernel compiled, Launch launch, CpuResources resources) {
    long units = compiled.units(launch.extents());
    boolean isShort = units <= SHORT && units * compiled.unitSteps() <= SHORT;
    int workers = isShort ? 1 : (int) Math.min(resources.threads(), units);
    return new CpuLaunch(
        compiled, launch, resources, units, workers, isShort && compiled.code().largeFrame() == 0);
  }

  @SuppressWarnings("NullAway") // The memory is taken for each run.
  private CpuLaunch(
      NativeKernel compiled,
      Launch launch,
      CpuResources resources,
      long units,
      int workers,
      boolean isShort) {
    super(workers);
    this.compiled = compiled;
    this.launch = launch;
    this.resources = resources;
    this.units = units;
    this.workers = workers;
    chunkLoop = isShort ? null : ChunkQueue.LOOP.function(resources.cache());
    hasHostMemory = hasHostMemory(launch);
    long heapChunk = hasHostMemory ? HeapCall.largestChunk(compiled, launch) : 0;
    onHeap = heapChunk > 0 ? new HeapCall[workers] : null;
    copiesAccumulators =
        compiled.accumulated().length > 0
            && new Accumulators(compiled, launch, workers).needsCopies();
    scratchBytes = padded(compiled.scratchBytes(), 1);
    keepsScratch = workers * scratchBytes <= LARGEST_KEPT;

    ArgumentBlock block = compiled.block();
    queue = (int) padded(compiled.statusWords(), Long.BYTES);
    blocks = queue + workers * ChunkQueue.WORDS;
    blockWords = (int) padded(block.size() + (onHeap == null ? 0 : HeapCall.WORDS), Long.BYTES);
    firstArray = block.array(0);
    firstWord = block.word(0);
    locked = new Storage[isShort ? 0 : launch.arrays().size()];
    image = new long[blocks + workers * blockWords];
    for (int at = blocks; at < image.length; at += blockWords) {
      for (int d = 0; d < launch.extents().length; d++) {
        image[at + block.start(d)] = launch.starts()[d];
        image[at + block.extent(d)] = launch.extents()[d];
      }
    }
    if (!isShort) {
      long largest = onHeap == null ? LARGEST_CHUNK / compiled.unitItems() : heapChunk;
      ChunkQueue.write(image, queue, units, compiled.unitSteps(), workers, largest);
    }
  }

  /** Keeps what one worker writes off the cache lines of the others. */
  private static long padded(long count, int bytesEach) {
    int step = Workspace.ALIGNMENT / bytesEach;
    return (count + step - 1) & -step;
  }

  Outcome run(Consumer<Outcome.Message> printed) {
    long imageBytes = (long) Long.BYTES * image.length;
    long allScratch = workers * scratchBytes;
    CodeTable.Mapping code = compiled.code().pin();
    try (Arena arena = compiled.prints() || !keepsScratch ? Arena.ofConfined() : null) {
      kernel = code.function();
      memory = resources.workspace().take(imageBytes + (keepsScratch ? allScratch : 0));
      MemorySegment lines = MemorySegment.NULL;
      if (arena != null && compiled.prints()) {
        lines =
            LazyMemory.allocate(
                arena,
                (StatusWords.PRINT_CAPACITY + StatusWords.RECORD_HEADER) * Long.BYTES,
                "the kernel's output");
        image[StatusWords.PRINT_BUFFER] = lines.address();
        image[StatusWords.PRINT_ROOM] = StatusWords.PRINT_CAPACITY;
      }
      scratch = memory.address + imageBytes;
      if (arena != null && !keepsScratch) {
        scratch = LazyMemory.allocate(arena, allScratch, "the work-items of a group").address();
      } else if (compiled.needsZeroedScratch()) {
        memory.segment.asSlice(imageBytes, allScratch).fill((byte) 0);
      }
      Accumulators accumulators =
          copiesAccumulators ? new Accumulators(compiled, launch, workers) : null;
      for (int worker = 0; worker < workers; worker++) {
        writeArguments(worker, accumulators);
      }
      if (chunkLoop == null) {
        memory.words.put(0, image);
        run();
      } else {
        for (int worker = 0; worker < workers; worker++) {
          image[shareOf(worker) + ChunkQueue.KERNEL] = kernel.address();
        }
        memory.words.put(0, image);
        supervise();
      }
      Outcome outcome = outcome(accumulators, lines, printed);
      resources.workspace().giveBack(memory);
      return outcome;
    } finally {
      code.unpin();
      Reference.reachabilityFence(launch);
    }
  }

  private void writeArguments(int worker, @Nullable Accumulators accumulators) {
    int at = blocks + worker * blockWords;
    HeapCall call = null;
    if (onHeap != null) {
      call = new HeapCall(resources.cache(), image, at, compiled.block().size());
      onHeap[worker] = call;
    }
    boolean[] changed = compiled.changed();
    List<NdArray> arrays = launch.arrays();
    for (int id = 0; id < changed.length; id++) {
      NdArray array = arrays.get(id);
      if (accumulators != null) {
        array = accumulators.arrayFor(worker, id);
        image[at + compiled.block().bankStride(id)] = accumulators.bankStride(id);
      }
      MemorySegment heap = call == null ? null : array.storage().onHeap();
      if (call != null && heap != null) {
        call.add(firstArray + id, array, heap, changed[id]);
      } else {
        image[at + firstArray + id] = array.address(changed[id]);
      }
    }
    long[] words = launch.words();
    System.arraycopy(words, 0, image, at + firstWord, words.length);
  }

  private static boolean hasHostMemory(Launch launch) {
    for (NdArray array : launch.arrays()) {
      if (array.storage() instanceof HostStorage) {
        return true;
      }
    }
    return false;
  }

  private void supervise() {
    boolean writesCopy = false;
    try {
      for (int id = 0; id < locked.length; id++) {
        Storage storage = launch.arrays().get(id).storage();
        if (storage.onHeap() == null) {
          storage.lock();
          locked[id] = storage;
          writesCopy |= compiled.changed()[id] && storage.isCopied();
        }
      }
      if (writesCopy) {
        resources.supervisor().run(this, this);
      } else {
        resources.supervisor().runConcurrently(this, this);
      }
    } finally {
      for (int id = 0; id < locked.length; id++) {
        Storage storage = locked[id];
        locked[id] = null;
        if (storage != null) {
          storage.unlock();
        }
      }
    }
  }

  @Override
  public void run() {
    if (!hasHostMemory) {
      start();
      return;
    }
    ArenaHolds holds = new ArenaHolds();
    launch.arrays().forEach(array -> holds.add(array.storage()));
    holds.around(this::start).run();
  }

  private void start() {
    if (chunkLoop == null) {
      invoke(0, kernel, 0, units);
    } else if (compiled.code().largeFrame() > 0) {
      WorkerPool.SHARED.runOnLargeStacks(this);
    } else {
      WorkerPool.SHARED.run(this);
    }
  }

  @Override
  boolean work(int worker) {
    MemorySegment loop = Objects.requireNonNull(chunkLoop);
    if (onHeap == null) {
      long flag =
          worker == 0 ? address(queue + ChunkQueue.STAY) : WorkerPool.SHARED.contentionFlag();
      return invoke(worker, loop, address(shareOf(worker)), flag) != 0;
    }
    while (invoke(worker, loop, address(shareOf(worker)), address(queue + ChunkQueue.LEAVE)) != 0) {
      if (worker != 0 && WorkerPool.SHARED.isContended()) {
        return true;
      }
    }
    return false;
  }

  private int shareOf(int worker) {
    return queue + worker * ChunkQueue.WORDS;
  }

  private long address(int word) {
    return memory.address + (long) Long.BYTES * word;
  }

  private long invoke(int worker, MemorySegment function, long a, long b) {
    long arguments = address(blocks + worker * blockWords);
    long own = scratch + worker * scratchBytes;
    return onHeap == null
        ? Downcall.invoke(function, arguments, memory.address, own, a, b)
        : onHeap[worker].invoke(function, arguments, memory.address, own, a, b);
  }

  private Outcome outcome(
      @Nullable Accumulators accumulators, MemorySegment lines, Consumer<Outcome.Message> printed) {
    long stopped = memory.words.get(StatusWords.STOPPED);
    if (stopped == StatusWords.INTERRUPTED) {
      resources.supervisor().raiseInterruption();
    }
    if (accumulators != null) {
      accumulators.merge();
    }
    if (stopped == 0 && !compiled.prints() && compiled.counters() == 0) {
      return QUIET;
    }
    StatusWords.readPrinted(lines, StatusWords.printedWords(memory.segment), printed);
    long[] counts = new long[compiled.counters()];
    MemorySegment counted = MemorySegment.ofAddress(scratch).reinterpret(workers * scratchBytes);
    for (int worker = 0; worker < workers; worker++) {
      for (int counter = 0; counter < counts.length; counter++) {
        counts[counter] +=
            counted.get(JAVA_LONG, worker * scratchBytes + (long) Long.BYTES * counter);
      }
    }
    return new Outcome(
        StatusWords.fault(memory.segment), memory.words.get(StatusWords.DROPPED_LINES), counts);
  }

  @Override
  public String description() {
    return Supervisor.Activity.describe(compiled.kernel());
  }

  @Override
  public double fractionDone() {
    long done = 0;
    for (int worker = 0; worker < workers; worker++) {
      done += memory.words.get(shareOf(worker) + ChunkQueue.DONE);
    }
    return (double) done / (double) units;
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
        .compareAndSet(
            memory.segment, (long) Long.BYTES * StatusWords.STOPPED, 0L, StatusWords.INTERRUPTED);
  }
}
