package dev.heddle.backend.ptx;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.BlockLayout;
import dev.heddle.backend.emit.BodyEmitter;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.StatusWords;
import dev.heddle.backend.emit.Target;
import dev.heddle.backend.emit.Value;
import dev.heddle.backend.emit.WorkItemPosition;
import dev.heddle.backend.llvm.Architecture;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The entry function for NVIDIA GPUs; see {@link PtxParameters}.
 *
 * <p>Without groups, x runs along the last index and y over the rows, a thread to a work-item. Only
 * an aggregated variant strides over the range. With groups, a block is one group, laid out along
 * x, and the grid's axes are the range's, last first. Shared memory is dynamic, because collectives
 * add to the kernel's own 48 KiB.
 */
final class PtxEntry implements Target {
  private static final String GLOBAL = "ptr addrspace(1) ";

  private static final List<String> AXES = List.of("x", "y", "z");

  private final LlvmBuilder code = new LlvmBuilder(Architecture.NVPTX);
  private final ThreadIntrinsics threads = new ThreadIntrinsics(code);
  private final BlockLayout shared = new BlockLayout();
  private final Map<Buffer, String> bases = new HashMap<>();

  /** The host passes 64 bits for each, of which the driver takes the low half for these. */
  private final BitSet narrowParameters = new BitSet();

  private final Kernel kernel;
  private final PtxParameters parameters;
  private final PtxVariant variant;
  private final DebugInfo debugInfo;
  private final WorkItemPosition position;
  private final BodyEmitter body;
  private final int firstCounter;
  private final Set<Buffer> changed;
  private final Set<Variable> narrow;
  private @Nullable WarpCollectives collectives;

  /** {@code original} is the kernel that the variant's proof and the host know. */
  @SuppressWarnings("NullAway") // The emitter only keeps `this` while it is constructed.
  PtxEntry(Kernel lowered, Kernel original, PtxParameters parameters, PtxVariant variant) {
    kernel = variant.aggregated() ? BlockCopies.redirect(lowered, variant.proof()) : lowered;
    narrow =
        original.variables().stream()
            .filter(variant.proof()::isNarrow)
            .collect(Collectors.toCollection(HashSet::new));
    LoopUnrolling.offsets(kernel).forEach(narrow::remove);
    this.parameters = parameters;
    this.variant = variant;
    firstCounter = StatusWords.words(original);
    changed = original.changed();
    findNarrowParameters();
    debugInfo = DebugInfo.forPtx(kernel);
    code.at(debugInfo.header());
    position =
        new WorkItemPosition(
            code,
            kernel,
            IntStream.range(0, kernel.rank())
                .mapToObj(d -> parameter(parameters.start(d)))
                .toList(),
            IntStream.range(0, kernel.rank())
                .mapToObj(d -> parameter(parameters.extent(d)))
                .toList());
    body = new BodyEmitter(code, this, kernel, 1, debugInfo);
  }

  private void findNarrowParameters() {
    narrowParameters.set(PtxParameters.ORIGIN, parameters.start(kernel.rank()), variant.small());
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Assign(Variable target, Expression.Input input, var _)
          && input.source() == Expression.Input.Source.ARGUMENT
          && narrow.contains(target)) {
        narrowParameters.set(parameters.word(input.index()));
      }
    }
    if (parameters.areIndirect()) {
      narrowParameters.clear(PtxParameters.RANGE, parameters.count());
    }
  }

  /** The LLVM module. */
  String module() {
    for (int i = 0; i < parameters.arrays().size(); i++) {
      int index = parameters.array(i);
      bases.put(
          parameters.arrays().get(i),
          GLOBAL
              + (parameters.areIndirect()
                  ? code.let("load ptr addrspace(1), " + indirect(index))
                  : "%p" + index));
    }
    kernel
        .buffers(Buffer.Space.PRIVATE)
        .forEach(buffer ->
            bases.put(
                buffer,
                "ptr "
                    + code.allocate(
                        "[" + buffer.size() + " x i" + buffer.type().bits() + "]", Long.BYTES)));
    if (!kernel.group().isEmpty()) {
      overGroup();
    } else if (variant.aggregated()) {
      overRange();
    } else {
      overOne();
    }
    code.end("ret void");
    String symbol = LlvmBuilder.symbol(kernel.name());
    // ptxas then leaves registers for every thread of a group; a plain block always has enough.
    String bound =
        kernel.groupItems() <= PtxKernel.BLOCK
            ? ""
            : "!nvvm.annotations = !{"
                + debugInfo.node(
                    "!{ptr @" + symbol + ", !\"maxntidx\", i32 " + kernel.groupItems() + "}")
                + "}\n";
    return "@shared_memory = external addrspace(3) global [0 x i8], align 64\n\n"
        + code.function(
            "define ptx_kernel void @"
                + symbol
                + "("
                + signature()
                + ") convergent nounwind"
                + (kernel.debugging().showsLocals() ? " noinline optnone" : "")
                + " !dbg "
                + debugInfo.subprogram())
        + body.constants()
        + bound
        + debugInfo.text();
  }

  long sharedBytes() {
    return shared.size();
  }

  /**
   * Only what no thread changes is {@code noalias}, which lets LLVM move accesses past barriers.
   */
  private String signature() {

    int count = parameters.areIndirect() ? PtxParameters.RANGE + 1 : parameters.count();
    return IntStream.range(0, count)
        .mapToObj(index -> {
          int array = index - parameters.array(0);
          if (array >= 0 && array < parameters.arrays().size()) {
            return GLOBAL
                + (variant.apart() && !changed.contains(parameters.arrays().get(array))
                    ? "noalias readonly %p"
                    : "%p")
                + index;
          }
          return (index == PtxParameters.STATUS
                      || (parameters.areIndirect() && index == PtxParameters.RANGE)
                  ? GLOBAL
                  : narrowParameters.get(index) ? "i32 " : "i64 ")
              + "%p"
              + index;
        })
        .collect(Collectors.joining(", "));
  }

  private Value parameter(int index) {
    if (variant.fromZero() && parameters.isOriginOrStart(index)) {
      return Value.i64(0);
    }
    if (narrowParameters.get(index)) {
      return code.cast("sext", new Value("%p" + index, ScalarType.I32, 1), ScalarType.I64);
    }
    return parameters.areIndirect() && index >= PtxParameters.RANGE
        ? code.load(ScalarType.I64, 1, indirect(index))
        : new Value("%p" + index, ScalarType.I64, 1);
  }

  private String indirect(int index) {
    return code.word(GLOBAL + "%p" + PtxParameters.RANGE, index - PtxParameters.RANGE);
  }

  /** The origin on an axis plus {@code offset}, times {@code lanes}. */
  private Value fromOrigin(int axis, Value offset, int lanes) {
    Arithmetic arithmetic = new Arithmetic(code);
    ScalarType type = variant.small() ? ScalarType.I32 : ScalarType.I64;
    Value number =
        code.binary(
            "add nsw",
            arithmetic.convert(parameter(PtxParameters.ORIGIN + axis), type),
            arithmetic.convert(offset, type));
    return arithmetic.convert(code.binary("mul nsw", number, number.like(lanes)), ScalarType.I64);
  }

  /** Runs {@code body} for the thread's share of the numbers below {@code limit}. */
  private void stride(String axis, Value limit, Consumer<Value> body) {
    Arithmetic arithmetic = new Arithmetic(code);
    ScalarType type = variant.small() ? ScalarType.I32 : ScalarType.I64;
    code.count(
        arithmetic.convert(threads.inGrid(axis), type),
        arithmetic.convert(limit, type),
        arithmetic.convert(threads.gridSize(axis), type),
        number -> body.accept(arithmetic.convert(number, ScalarType.I64)));
  }

  /** A launch must not run on what a failed one has left. Shared memory is ready before this. */
  private void returnIfStopped() {
    code.unless(
        code.compare(
            "eq", code.load(ScalarType.I32, 1, status()), Value.constant(ScalarType.I32, 0, 1)),
        () -> code.end("ret void"));
  }

  private void overOne() {
    returnIfStopped();
    int lanes = variant.wide() ? WideAccesses.LANES : 1;
    Value row = kernel.rank() == 1 ? Value.i64(0) : fromOrigin(1, threads.inGrid("y"), 1);
    Value column = fromOrigin(0, threads.inGrid("x"), lanes);
    code.unless(
        code.binary(
            "and",
            code.compare("slt", row, position.rows()),
            code.compare("slt", column, position.columns())),
        () -> code.end("ret void"));
    position.enterRow(row);
    if (!variant.wide()) {
      run(body, column);
      return;
    }
    code.ifElse(
        code.compare("sle", code.binary("add", column, Value.i64(lanes)), position.columns()),
        () -> run(new BodyEmitter(code, this, kernel, WideAccesses.LANES, debugInfo), column),
        () -> code.count(column, position.columns(), Value.i64(1), each -> run(body, each)));
  }

  private void overRange() {
    BlockCopies copies = new BlockCopies(code);
    for (int i = 0; i < parameters.accumulators().size(); i++) {
      Buffer buffer = parameters.accumulators().get(i);
      Buffer copy = BlockCopies.copyOf(buffer, variant.proof());
      bases.put(
          copy,
          copies.add(
              buffer,
              copy.type(),
              base(buffer),
              parameter(parameters.lowest(i)),
              parameter(parameters.lowest(i) + 1)));
    }
    copies.clear();
    returnIfStopped();
    Consumer<Value> overRow =
        row -> {
          position.enterRow(row);
          stride("x", position.columns(), column -> run(body, column));
        };
    if (kernel.rank() == 1) {
      overRow.accept(Value.i64(0));
    } else {
      stride("y", position.rows(), overRow);
    }
    copies.flush();
  }

  private void run(BodyEmitter emitter, Value column) {
    position.enterColumn(column);
    emitter.emit(null);
  }

  private void overGroup() {
    for (Buffer buffer : kernel.buffers(Buffer.Space.SHARED)) {
      bases.put(
          buffer,
          threads.shared(Value.i64(shared.reserve((long) buffer.size() * buffer.type().bytes()))));
    }
    if (kernel.hasCollectives()) {
      collectives = new WarpCollectives(code, kernel.groupItems(), shared);
    }
    Value me = threads.register("tid.x");
    if (shared.size() > 0) {
      code.count(
          me,
          Value.i64(shared.size() / Long.BYTES),
          Value.i64(kernel.groupItems()),
          word ->
              code.store(
                  Value.i64(0), code.element(ThreadIntrinsics.SHARED, ScalarType.I64, word)));
      threads.barrier();
    }
    returnIfStopped();
    position.enterGroup(
        IntStream.range(0, kernel.rank())
            .mapToObj(axis -> fromOrigin(axis, threads.register("ctaid." + AXES.get(axis)), 1))
            .toList()
            .reversed());
    Value columns = Value.i64(kernel.group().getLast());
    Value present =
        position.enterLocal(code.binary("udiv", me, columns), code.binary("urem", me, columns));
    code.ifElse(code.compare("sgt", present, Value.i64(0)), () -> body.emit(null), () -> {});
  }

  @Override
  public Value input(Expression.Input input) {
    return input.source() == Expression.Input.Source.ARGUMENT
        ? parameter(parameters.word(input.index()))
        : position.get(input);
  }

  @Override
  public Value workItem() {
    return position.workItem();
  }

  @Override
  public String base(Buffer buffer) {
    return Objects.requireNonNull(bases.get(buffer));
  }

  @Override
  public boolean isNarrow(Variable variable) {
    return narrow.contains(variable);
  }

  @Override
  public int vectorAlignment(ScalarType element) {
    return WideAccesses.ALIGNMENT;
  }

  @Override
  public String status() {
    return GLOBAL + "%p" + PtxParameters.STATUS;
  }

  @Override
  public boolean isExclusive(Buffer buffer) {
    return false;
  }

  @Override
  public String atomicOrdering() {
    return "monotonic";
  }

  /** A global load is dear here, so a loop polls only if it may wait, or may never end. */
  @Override
  public boolean polls(Statement.Loop loop) {
    return !loop.counted()
        && (!LoopUnrolling.comparesACounter(loop)
            || Statement.all(loop.body()).stream()
                .anyMatch(s ->
                    s instanceof Statement.Barrier
                        || (s instanceof Statement.Assign assign && assign.value().hasEffect())));
  }

  @Override
  public @Nullable String hints(Statement.Loop loop) {
    int iterations = kernel.debugging().showsLocals() ? 1 : LoopUnrolling.unrolling(loop);
    return iterations > 1
        ? debugInfo.loop("!{!\"llvm.loop.unroll.count\", i32 " + iterations + "}")
        : null;
  }

  @Override
  public void failing() {
    code.store(parameter(PtxParameters.LAUNCH), code.word(status(), StatusWords.LAUNCH));
  }

  @Override
  public void count(int counter, Value amount) {
    code.let(
        "atomicrmw add "
            + code.word(status(), (long) firstCounter + counter)
            + ", "
            + amount.typed()
            + " monotonic");
  }

  @Override
  public Value collective(Expression.Collective collective, Value value) {
    return Objects.requireNonNull(collectives).emit(collective.op(), collective.isScan(), value);
  }

  @Override
  public void barrier(List<LlvmBuilder.Slot> live) {
    threads.barrier();
  }
}
