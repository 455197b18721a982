package dev.heddle.backend.ptx;

import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.AtomicUpdate;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.range.Proof;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A block's own copies of the small {@code inc}, {@code min} and {@code max} arrays. Its threads
 * update those in shared memory, and at the end add what changed to the arrays themselves.
 */
public final class BlockCopies {
  /** More shared memory would leave too few blocks on a multiprocessor. */
  private static final long MOST_BYTES = 16 * 1024;

  private final LlvmBuilder code;
  private final ThreadIntrinsics threads;
  private final List<Copy> copies = new ArrayList<>();
  private Value used = Value.i64(0);

  /** Both pointers are to the lowest element. {@code type} is that of the copy. */
  private record Copy(Buffer buffer, ScalarType type, String original, String shared, Value span) {
    Value identity() {
      return Value.constant(type, buffer.access().identity(type), 1);
    }
  }

  BlockCopies(LlvmBuilder code) {
    this.code = code;
    threads = new ThreadIntrinsics(code);
  }

  /** The smallest arrays that fit, as long as their copies cost less than the range. */
  static List<Buffer> choose(List<Buffer> accumulators, Launch launch) {
    List<Buffer> chosen = new ArrayList<>();
    for (Buffer array :
        accumulators.stream()
            .sorted(Comparator.comparingLong(each -> bytes(List.of(each), launch)))
            .toList()) {
      chosen.add(array);
      if (bytes(chosen, launch) > MOST_BYTES
          || 2 * elements(chosen, launch) > Shapes.size(launch.extents())) {
        chosen.removeLast();
      }
    }
    return accumulators.stream().filter(chosen::contains).toList();
  }

  public static long elements(List<Buffer> copied, Launch launch) {
    return copied.stream().mapToLong(array -> launch.arrays().get(array.id()).span()).sum();
  }

  /** Each copy starts on a multiple of 8. */
  public static long bytes(List<Buffer> copied, Launch launch) {
    return copied.stream()
        .mapToLong(
            array -> (launch.arrays().get(array.id()).span() * array.type().bytes() + 7) & -8)
        .sum();
  }

  /** Shared memory adds 32-bit integers in one instruction, but 64-bit ones in a loop. */
  static Buffer copyOf(Buffer buffer, Proof proof) {
    return buffer.type().bytes() == Long.BYTES && proof.hasNarrowSums(buffer)
        ? new Buffer(buffer.id(), buffer.name(), ScalarType.I32, buffer.space(), 0, buffer.access())
        : buffer;
  }

  /** Makes the kernel's updates go to buffers of the copies' types. */
  static Kernel redirect(Kernel kernel, PtxVariant variant) {
    return kernel.body().isEmpty()
        ? kernel
        : kernel.withBody(
            redirect(
                kernel.body(),
                variant,
                new IrBuilder(kernel.body().getFirst().site(), kernel.variableLimit())));
  }

  private static List<Statement> redirect(List<Statement> body, PtxVariant variant, IrBuilder ir) {
    return ir.capture(() ->
        body.forEach(statement -> {
          if (statement instanceof Statement.Store store
              && variant.copied().contains(store.buffer())) {
            Buffer copy = copyOf(store.buffer(), variant.proof());
            ir.moveTo(store.site());
            ir.store(copy, store.offset(), ir.convert(store.value(), copy.type()));
          } else {
            ir.emit(statement.mapBodies(inner -> redirect(inner, variant, ir)));
          }
        }));
  }

  /** Gives the pointer that stands in for {@code base}. */
  String add(Buffer buffer, ScalarType type, String base, Value lowest, Value span) {
    String shared = threads.shared(used);
    copies.add(new Copy(buffer, type, code.element(base, buffer.type(), lowest), shared, span));
    Value end = code.binary("add", used, code.binary("mul", span, Value.i64(type.bytes())));
    used = code.binary("and", code.binary("add", end, Value.i64(7)), Value.i64(-8));
    return code.element(shared, type, code.binary("sub", Value.i64(0), lowest));
  }

  void clear() {
    forEachElement(
        (copy, at) -> code.store(copy.identity(), code.element(copy.shared, copy.type, at)));
    threads.barrier();
  }

  void flush() {
    threads.barrier();
    Arithmetic arithmetic = new Arithmetic(code);
    forEachElement((copy, at) -> {
      ScalarType type = copy.buffer.type();
      Value value = code.load(copy.type, 1, code.element(copy.shared, copy.type, at));
      code.ifElse(
          code.compare("ne", arithmetic.toWord(value), arithmetic.toWord(copy.identity())),
          () ->
              new AtomicUpdate(code)
                  .emit(
                      AtomicUpdate.of(copy.buffer.access()),
                      type,
                      code.element(copy.original, type, at),
                      List.of(arithmetic.convert(value, type)),
                      "monotonic"),
          () -> {});
    });
  }

  private void forEachElement(BiConsumer<Copy, Value> body) {
    Value columns = threads.register("ntid.x");
    Value me =
        code.binary(
            "add",
            code.binary("mul", threads.register("tid.y"), columns),
            threads.register("tid.x"));
    Value all = code.binary("mul", threads.register("ntid.y"), columns);
    copies.forEach(copy -> code.count(me, copy.span, all, at -> body.accept(copy, at)));
  }
}
