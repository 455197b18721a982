package dev.heddle.backend.cpu;

import dev.heddle.backend.llvm.CodeTable;
import dev.heddle.backend.llvm.Downcall;
import dev.heddle.backend.routine.RuntimeFunctions.ParallelWord;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs units on a stack of its own, and serves their requests for all cores. */
final class CpuCoroutine implements UnitBackend.Coroutine {
  private static final long STACK_BYTES = 128L << 20;
  private static final int MOST_IDLE = 4;

  /** In simple operations. A smaller chunk costs much to take, and a larger one delays a poll. */
  private static final long LEAST_CHUNK_COST = 50_000;

  private static final long MOST_CHUNK_COST = 4_000_000;
  private static final int CHUNKS_PER_SHARE = 8;

  /** A narrower chunk of a matrix's columns would read its rows in short pieces. */
  private static final int FEWEST_GRAINS = 8;

  /** The words, and after them the stack, of coroutines that were closed. */
  private static final BlockingQueue<MemorySegment> IDLE = new ArrayBlockingQueue<>(MOST_IDLE);

  private final CpuResources resources;
  private final BooleanSupplier isStopped;
  private final MemorySegment memory;
  private final LongBuffer words;
  private CodeTable.@Nullable Mapping running;
  private MemorySegment entry = MemorySegment.NULL;
  private boolean isClosed;

  /** What a poll has interrupted, or is about to be served. */
  private @Nullable SharedRange pending;

  /** {@code isStopped} is a second way to ask parallel work for a poll. */
  CpuCoroutine(CpuResources resources, BooleanSupplier isStopped) {
    this.resources = resources;
    this.isStopped = isStopped;
    long wordBytes = (long) RuntimeWords.END * Long.BYTES;
    MemorySegment idle = IDLE.poll();
    memory =
        idle != null
            ? idle
            : LazyMemory.allocate(
                Arena.ofAuto(), wordBytes + STACK_BYTES, "the stack of compiled code");
    words =
        memory.asSlice(0, wordBytes).asByteBuffer().order(ByteOrder.nativeOrder()).asLongBuffer();
  }

  @Override
  public LongBuffer words() {
    return words;
  }

  @Override
  public long address() {
    return memory.address();
  }

  @Override
  public int start(UnitBackend.Code code) {
    stop();
    CpuUnits.Compiled unit = (CpuUnits.Compiled) code;
    running = unit.code().pin();
    entry = running.function();
    long top = address() + memory.byteSize();
    words.put(RuntimeWords.STACK_LIMIT, top - STACK_BYTES + unit.stackReserve());
    int request = enter(top);
    return accepts(request) ? resume() : request;
  }

  @Override
  public int resume() {
    while (true) {
      if (pending != null) {
        if (!pending.advance()) {
          return RuntimeWords.POLL_REQUEST;
        }
        pending = null;
        setRange(0, 0);
      }
      int request = enter(0);
      if (!accepts(request)) {
        return request;
      }
    }
  }

  private int enter(long top) {
    try {
      return (int) Downcall.invoke(entry, address(), top, 0, 0, 0);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Whether the request is for this class, which then has it pending. */
  private boolean accepts(int request) {
    if (request == RuntimeWords.PARALLEL_REQUEST) {
      pending = parallel();
    } else if (request == RuntimeWords.MULTIPLY_REQUEST) {
      pending = product();
    }
    return pending != null;
  }

  private boolean isAskedToPoll() {
    return words.get(RuntimeWords.POLL) != 0 || isStopped.getAsBoolean();
  }

  private void setRange(long begin, long end) {
    words.put(ParallelWord.BEGIN.word(), begin).put(ParallelWord.END.word(), end);
  }

  private SharedRange parallel() {
    MemorySegment function = MemorySegment.ofAddress(words.get(ParallelWord.FUNCTION.word()));
    long arguments = words.get(ParallelWord.ARGUMENTS.word());
    long count = words.get(ParallelWord.COUNT.word());
    long cost = words.get(ParallelWord.COST.word());
    long grain = words.get(ParallelWord.GRAIN.word());
    double total = (double) count * (double) cost;
    int workers =
        (int)
            Math.max(
                1,
                Math.min(
                    (double) Math.min(resources.threads(), Math.ceilDiv(count, grain)),
                    total / LEAST_CHUNK_COST));
    // Every share has as many chunks.
    double share = total / workers;
    double wanted =
        Math.max(
            share / MOST_CHUNK_COST,
            workers == 1 ? 1 : Math.min(CHUNKS_PER_SHARE, share / LEAST_CHUNK_COST));
    double perShare =
        Math.max(
            1,
            Math.floor(
                Math.min(wanted, (double) count / (double) (workers * grain * FEWEST_GRAINS))));
    long chunk = grain * (long) Math.ceil((double) count / (perShare * workers * (double) grain));
    return new SharedRange(
        workers,
        count,
        chunk,
        (worker, begin, end) -> {
          if (worker != 0) {
            Downcall.invoke(function, address(), arguments, begin, end, 0);
            return;
          }
          setRange(begin, end);
          if (enter(0) != RuntimeWords.PARALLEL_REQUEST) {
            throw new IllegalStateException("a parallel routine has made a request");
          }
        },
        this::isAskedToPoll);
  }

  private SharedRange product() {
    long[] at = new long[11];
    words.get(RuntimeWords.TRANSFER, at);
    return new MatrixProduct(ScalarType.values()[(int) at[0]], Arrays.copyOfRange(at, 1, at.length))
        .work(resources, this::isAskedToPoll);
  }

  @Override
  public void stop() {
    pending = null;
    if (running != null) {
      running.unpin();
      running = null;
    }
  }

  @Override
  public void close() {
    stop();
    if (!isClosed) {
      isClosed = true;
      var _ = IDLE.offer(memory);
    }
  }
}
