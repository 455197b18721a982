package dev.heddle.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.emit.StatusWords;
import dev.heddle.backend.ptx.BlockCopies;
import dev.heddle.backend.ptx.PtxKernel;
import dev.heddle.backend.ptx.PtxParameters;
import dev.heddle.backend.ptx.PtxVariant;
import dev.heddle.backend.ptx.WideAccesses;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Storage;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;

/** A kernel on the GPU, with the variants that its launches have needed. */
final class CudaKernel implements Backend.Executable {
  private static final long THREADS_PER_PART = 1 << 26;

  private final CudaBackend backend;
  private final PtxKernel source;
  private final PtxParameters parameters;
  private final Map<PtxVariant, Loaded> variants = new ConcurrentHashMap<>();
  private final int statusWords;
  private final int counters;

  /** The most words that one work-item prints. */
  private final long printedWords;

  private record Loaded(Driver.Module module, long sharedBytes) {}

  CudaKernel(CudaBackend backend, Kernel kernel) {
    this.backend = backend;
    source = new PtxKernel(kernel);
    parameters = source.parameters();
    statusWords = StatusWords.words(kernel);
    counters = kernel.counters();
    printedWords =
        Statement.all(source.kernel().body()).stream()
            .mapToLong(statement ->
                switch (statement) {
                  case Statement.Print print -> StatusWords.RECORD_HEADER + print.values().size();
                  case Statement.Loop loop
                      when Statement.all(loop.body()).stream()
                          .anyMatch(Statement.Print.class::isInstance) ->
                      StatusWords.PRINT_CAPACITY;
                  default -> 0;
                })
            .sum();
  }

  @Override
  public void prepare(Launch launch) {
    try {
      load(source.variantFor(launch));
    } catch (Driver.OutOfMemory full) {
      throw full.error();
    }
  }

  private Loaded load(PtxVariant variant) {
    return variants.computeIfAbsent(
        variant,
        _ -> {
          PtxKernel.Module module = source.module(variant, backend.machine());
          return new Loaded(backend.load(this, source.kernel(), module), module.sharedBytes());
        });
  }

  /** An empty array is never reached, and needs no memory. */
  private List<NdArray> arrays(Launch launch) {
    return parameters.arrays().stream()
        .map(buffer -> launch.arrays().get(buffer.id()))
        .filter(array -> array.size() > 0)
        .toList();
  }

  @Override
  public boolean reserve(Launch launch) {
    if (!admit(launch)) {
      return false;
    }
    if (printedWords == 0) {
      return true;
    }
    long buffer = backend.residents().allocate(printBytes(launch), arrays(launch));
    if (buffer != 0) {
      backend.pool().give(buffer);
    }
    return buffer != 0;
  }

  /** In words. */
  private long printRoom(Launch launch) {
    return Math.min(
        StatusWords.PRINT_CAPACITY,
        Math.min(StatusWords.PRINT_CAPACITY, printedWords)
            * Math.min(StatusWords.PRINT_CAPACITY, Shapes.size(launch.extents())));
  }

  private long printBytes(Launch launch) {
    return (printRoom(launch) + StatusWords.RECORD_HEADER) * Long.BYTES;
  }

  private boolean admit(Launch launch) {
    List<NdArray> arrays = arrays(launch);
    return backend.reserveStatus(statusWords + counters, arrays)
        && backend.residents().admit(arrays);
  }

  @Override
  public void close() {
    variants.values().forEach(loaded -> backend.discard(loaded.module));
  }

  @Override
  public long bytesAway(Launch launch) {
    long bytes = 0;
    for (NdArray array : arrays(launch)) {
      DeviceCopy copy = ResidentArrays.copyOf(array);
      bytes +=
          copy != null
              ? copy.olderBytes(array.firstByte(), array.endByte())
              : array.storage().isBlank() ? 0 : array.endByte() - array.firstByte();
    }
    return bytes;
  }

  @Override
  public boolean enqueue(Launch launch, Function<Outcome.Message, HeddleError> onFault) {
    if (printedWords > 0 || counters > 0) {
      return false;
    }
    requireRoom(launch);
    start(launch, () -> backend.queue().add(onFault, Shapes.size(launch.extents())));
    return true;
  }

  @Override
  public Outcome run(Launch launch, Consumer<Outcome.Message> printed) {
    LaunchQueue queue = backend.queue();
    queue.finish();
    requireRoom(launch);
    long buffer = borrow(printBytes(launch), launch, "the kernel's output");
    try (Arena arena = Arena.ofConfined()) {
      queue.setPrintBuffer(buffer, printRoom(launch));
      start(launch, () -> 0);
      MemorySegment status = queue.collect();
      long words = StatusWords.printedWords(status);
      if (words > 0) {
        MemorySegment lines = arena.allocate(JAVA_LONG, words);
        backend.driver().download(buffer, lines.address(), lines.byteSize());
        StatusWords.readPrinted(lines, words, printed);
      }
      return new Outcome(
          StatusWords.fault(status),
          status.getAtIndex(JAVA_LONG, StatusWords.DROPPED_LINES),
          StatusWords.slice(status, statusWords, counters));
    } finally {
      backend.pool().give(buffer);
      queue.reset();
    }
  }

  private void requireRoom(Launch launch) {
    if (!admit(launch)) {
      throw backend.noRoom(
          arrays(launch).stream().map(NdArray::storage).distinct().mapToLong(Storage::bytes).sum(),
          "the arrays of this launch");
    }
  }

  private long borrow(long bytes, Launch launch, String purpose) {
    long address = backend.residents().allocate(bytes, arrays(launch));
    if (address == 0) {
      throw backend.noRoom(bytes, purpose);
    }
    return address;
  }

  /** The driver runs out of memory, if at all, before any part of the grid has started. */
  private void start(Launch launch, IntSupplier number) {
    try {
      attempt(launch, number);
    } catch (Driver.OutOfMemory _) {
      backend.residents().keepOnly(arrays(launch));
      try {
        attempt(launch, number);
      } catch (Driver.OutOfMemory full) {
        throw full.error();
      }
    }
  }

  /** The number is taken last, because all before it may empty the queue. */
  private void attempt(Launch launch, IntSupplier number) {
    PtxVariant variant = source.variantFor(launch);
    Loaded loaded = load(variant);
    long[] values =
        parameters.values(
            launch,
            array ->
                array.size() == 0
                    ? 0
                    : Objects.requireNonNull(ResidentArrays.copyOf(array)).address()
                        + array.offset() * array.type().bytes());
    long block =
        parameters.areIndirect()
            ? borrow((long) Long.BYTES * values.length, launch, "the kernel's arguments")
            : 0;
    try {
      long[] passed = block == 0 ? values : indirect(values, block);
      passed[PtxParameters.STATUS] = backend.queue().address();
      passed[PtxParameters.LAUNCH] = number.getAsInt();
      passed[PtxParameters.STOP_FLAG] = backend.queue().watch();
      transfer(launch);
      Grid grid = grid(launch, variant);
      int sharedBytes = (int) (loaded.sharedBytes + BlockCopies.bytes(variant.copied(), launch));
      // Even blocks that return at once take time, so a vast range must be able to end between
      // parts.
      boolean isVast =
          Shapes.size(launch.extents()) > PtxKernel.SMALL_RANGE && !variant.aggregated();
      grid.forEachPart(
          isVast ? THREADS_PER_PART : Long.MAX_VALUE,
          (origin, size) -> {
            System.arraycopy(origin, 0, passed, PtxParameters.ORIGIN, origin.length);
            backend.driver().launch(loaded.module, size, grid.block(), sharedBytes, passed);
            return !isVast || backend.queue().goesOn();
          });
    } finally {
      if (block != 0) {
        backend.pool().give(block);
      }
      Reference.reachabilityFence(launch);
      Reference.reachabilityFence(this);
    }
  }

  private long[] indirect(long[] values, long block) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment rest =
          arena.allocateFrom(
              JAVA_LONG, Arrays.copyOfRange(values, PtxParameters.RANGE, values.length));
      backend.driver().upload(rest.address(), block, rest.byteSize());
    }
    long[] passed = new long[PtxParameters.RANGE + 1];
    passed[PtxParameters.RANGE] = block;
    return passed;
  }

  /** A {@code write} array is uploaded too, since the elements that are not written keep theirs. */
  private void transfer(Launch launch) {
    for (Buffer buffer : parameters.arrays()) {
      NdArray array = launch.arrays().get(buffer.id());
      if (array.size() > 0) {
        DeviceCopy copy = Objects.requireNonNull(ResidentArrays.copyOf(array));
        copy.upload(array.firstByte(), array.endByte(), launch.traffic());
        if (source.changes(buffer)) {
          array.storage().markWritten(array.firstByte(), array.endByte());
          copy.changedOnDevice(array.firstByte(), array.endByte(), launch.traffic());
        }
      }
    }
  }

  private Grid grid(Launch launch, PtxVariant variant) {
    if (!source.kernel().group().isEmpty()) {
      return Grid.ofGroups(launch.extents(), source.kernel().group());
    }
    int processors = backend.device().multiprocessors();
    Grid grid = Grid.ofRange(launch.extents(), variant.wide() ? WideAccesses.LANES : 1, processors);
    return variant.aggregated()
        ? grid.striding(
            Shapes.size(launch.extents()),
            BlockCopies.elements(variant.copied(), launch),
            processors)
        : grid;
  }
}
