package dev.heddle.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.pass.UnitPipeline;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Builds a unit by hand, and plays Java's part when it runs. */
final class BuiltUnit implements AutoCloseable {
  /** The request with which the entry gives its results. */
  static final int FINISHED = 0;

  private static final Span SPAN = new Span(new SourceText("u.hed", "u.hed", "u", false), 0, 1);

  final IrBuilder ir = new IrBuilder(new Site(SPAN, null, false), 0);
  final List<Routine> callees = new ArrayList<>();
  final List<MathFunction> functions = new ArrayList<>();
  final UnitBackend backend;
  final UnitBackend.Coroutine coroutine;
  final LongBuffer words;

  private final Arena arena = Arena.ofShared();
  private int headers;
  NativeUnit unit;
  UnitBackend.Code code;
  int polls;
  int allocations;

  BuiltUnit() {
    this(3);
  }

  BuiltUnit(int threads) {
    backend =
        new CpuBackend.Provider()
            .open(new Backend.Settings(threads, -1, null, null, _ -> {}, false, null))
            .units()
            .orElseThrow();
    coroutine = backend.newCoroutine();
    words = coroutine.words();
    words
        .put(0, new long[RuntimeWords.TRANSFER])
        .put(RuntimeWords.LARGEST_POOLED, 1L << RuntimeWords.LARGEST_CLASS);
  }

  /** The argument of {@link #run} with this number. */
  Operand input(int number) {
    return ir.load(Buffer.runtime(ScalarType.I64), Constant.i64(RuntimeWords.UNIT + number));
  }

  static List<Subscript> subscripts(List<Operand> position, Operand... strides) {
    return IntStream.range(0, strides.length)
        .mapToObj(i -> new Subscript(position.get(i), strides[i]))
        .toList();
  }

  /** {@code entry} gives the results. */
  void compile(Supplier<List<? extends Operand>> entry) {
    List<Statement> body =
        ir.capture(() -> ir.call(new Callee.Host(FINISHED, false), entry.get(), List.of()));
    List<Routine> routines = new ArrayList<>(callees);
    routines.addFirst(new Routine("entry", List.of(), List.of(), false, body));
    unit = UnitPipeline.run(new NativeUnit("test", SPAN, routines, functions, ir.variableLimit()));
    code = backend.compile(unit);
  }

  int start(long... inputs) {
    words.put(RuntimeWords.UNIT, inputs);
    return coroutine.start(code);
  }

  /** Gives the first result. A poll leaves the next one asked for. */
  long run(long... inputs) {
    for (int request = start(inputs); request != FINISHED; request = coroutine.resume()) {
      if (request == RuntimeWords.POLL_REQUEST) {
        polls++;
      } else {
        assertEquals(RuntimeWords.SCRATCH_REQUEST, request);
        allocate();
      }
    }
    coroutine.stop();
    return result(0);
  }

  long result(int number) {
    return words.get(RuntimeWords.TRANSFER + number);
  }

  private void allocate() {
    allocations++;
    int sizeClass =
        Math.max(
            RuntimeWords.SMALLEST_CLASS,
            Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, result(0)) - 1));
    int list =
        sizeClass > RuntimeWords.LARGEST_CLASS ? RuntimeWords.DEAD : RuntimeWords.FREE + sizeClass;
    int header = RuntimeWords.HEADERS + RuntimeWords.HEADER_WORDS * headers++;
    words
        .put(header + RuntimeWords.COUNT, 1)
        .put(header + RuntimeWords.IS_FREED, 0)
        .put(header + RuntimeWords.LIST, coroutine.address() + (long) Long.BYTES * list)
        .put(header + RuntimeWords.ADDRESS, arena.allocate(1L << sizeClass, 64).address())
        .put(RuntimeWords.TRANSFER, coroutine.address() + (long) Long.BYTES * header);
  }

  /** Elements in native memory, each as {@link Constant#bits}. */
  record Elements(ScalarType type, MemorySegment memory) {
    long offset() {
      return memory.address() / type.bytes();
    }

    long get(long index) {
      long bits = 0;
      for (int i = 0; i < type.bytes(); i++) {
        bits |= (memory.get(ValueLayout.JAVA_BYTE, index * type.bytes() + i) & 0xffL) << 8 * i;
      }
      return type.isSigned() ? type.wrap(bits) : bits;
    }

    void set(long index, long bits) {
      for (int i = 0; i < type.bytes(); i++) {
        memory.set(ValueLayout.JAVA_BYTE, index * type.bytes() + i, (byte) (bits >> 8 * i));
      }
    }

    long[] all() {
      return LongStream.range(0, memory.byteSize() / type.bytes()).map(this::get).toArray();
    }
  }

  /** Floats are near 1 or -1, so that both sums and products show their order. */
  Elements random(ScalarType type, long count) {
    Elements elements = new Elements(type, arena.allocate(count * type.bytes(), type.bytes()));
    SplittableRandom random = new SplittableRandom(count + headers++);
    for (long i = 0; i < count; i++) {
      elements.set(
          i,
          type.isFloat()
              ? type.encode(
                  Math.exp(random.nextGaussian() / 64) * (random.nextInt(3) == 0 ? -1 : 1))
              : type == ScalarType.BOOL ? random.nextInt(2) : random.nextLong());
    }
    return elements;
  }

  @Override
  public void close() {
    code.close();
    coroutine.close();
    arena.close();
  }
}
