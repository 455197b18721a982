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
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.range.LoopCounters;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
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
  private static final String NO_UNROLLING = "!{!\"llvm.loop.unroll.disable\"}";
  private static final List<String> AXES = List.of("x", "y", "z");

  private final LlvmBuilder code = new LlvmBuilder(Architecture.NVPTX);
  private final ThreadIntrinsics threads = new ThreadIntrinsics(code);
  private final BlockLayout shared = new BlockLayout();
  private final Map<Buffer, String> bases = new HashMap<>();

  private final Kernel kernel;
  private final PtxParameters parameters;
  private final EntryParameters passed;
  private final PtxVariant variant;
  private final DebugInfo debugInfo;
  private final WorkItemPosition position;
  private final BodyEmitter body;
  private final int firstCounter;
  private final Set<Buffer> changed;
  private final Set<Variable> narrow;
  private final StopPolls polls;
  private final Addresses addresses = new Addresses(code, this::isNarrow, this::isSteady);
  private final WarpSubgroups subgroups;
  private @Nullable WarpCollectives collectives;

  /** {@code original} is the kernel that the variant's proof and the host know. */
  @SuppressWarnings("NullAway") // The emitter only keeps `this` while it is constructed.
  PtxEntry(
      Kernel lowered,
      Kernel original,
      PtxParameters parameters,
      PtxVariant variant,
      boolean mayPart) {
    subgroups = new WarpSubgroups(code, mayPart && lowered.awaits(ExecutionScope.SUBGROUP));
    changed = original.changed();
    narrow =
        original.variables().stream()
            .filter(variant.proof()::isNarrow)
            .collect(Collectors.toCollection(HashSet::new));
    this.parameters = parameters;
    this.variant = variant;
    firstCounter = StatusWords.words(original);
    kernel = tuned(lowered, original);
    passed = new EntryParameters(code, parameters, variant, kernel, narrow::contains);
    polls = new StopPolls(code, status(), passed.pointer(PtxParameters.STOP_FLAG));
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

  private Kernel tuned(Kernel lowered, Kernel original) {
    if (lowered.debugging().showsLocals()) {
      return lowered;
    }
    Set<Variable> bounded =
        LoopCounters.steps(original).stream()
            .filter(variant.proof()::boundsLoop)
            .collect(Collectors.toSet());
    Kernel result = lowered.withBody(StopPolls.limitLoops(lowered.body(), bounded));
    // A new variable may get the id of one that has been removed.
    narrow.retainAll(new HashSet<>(result.variables()));
    result = LoopUnrolling.run(result, narrow, this::isSteady);
    result = variant.wide() ? result : addresses.plan(result);
    return variant.aggregated() ? BlockCopies.redirect(result, variant) : result;
  }

  @Override
  public boolean isSteady(Buffer buffer) {
    return buffer.space() == Buffer.Space.ARGUMENT && variant.apart() && !changed.contains(buffer);
  }

  /** The LLVM module. */
  String module() {
    for (int i = 0; i < parameters.arrays().size(); i++) {
      bases.put(parameters.arrays().get(i), passed.pointer(parameters.array(i)));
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
                + passed.signature(this::isSteady)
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

  private Value parameter(int index) {
    return passed.number(index);
  }

  /** The origin on an axis plus {@code offset}, times {@code lanes}. */
  private Value fromOrigin(int axis, Value offset, int lanes) {
    Arithmetic arithmetic = new Arithmetic(code);
    ScalarType type = variant.small() ? ScalarType.I32 : ScalarType.I64;
    Value number =
        code.binary(
            "add nuw nsw",
            arithmetic.convert(parameter(PtxParameters.ORIGIN + axis), type),
            arithmetic.convert(offset, type));
    code.emit(
        "call void @llvm.assume(" + code.compare("sge", number, number.like(0)).typed() + ")");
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
    returnUnless(isRunning());
  }

  private void returnUnless(Value condition) {
    code.unless(
        condition,
        () -> {
          stopping();
          code.end("ret void");
        });
  }

  private boolean isLong() {
    return StopPolls.areNeeded(kernel) || !variant.small();
  }

  private Value isRunning() {
    if (isLong()) {
      polls.start(parameter(PtxParameters.LAUNCH));
    }
    return code.compare(
        "eq", code.load(ScalarType.I32, 1, status()), Value.constant(ScalarType.I32, 0, 1));
  }

  private void overOne() {
    Value isRunning = isRunning();
    int lanes = variant.wide() ? WideAccesses.LANES : 1;
    Value row = kernel.rank() == 1 ? Value.i64(0) : fromOrigin(1, threads.inGrid("y"), 1);
    Value column = fromOrigin(0, threads.inGrid("x"), lanes);
    returnUnless(
        code.binary(
            "and",
            code.binary("and", isRunning, code.compare("ult", row, position.rows())),
            code.compare("ult", column, position.columns())));
    position.enterRow(row);
    if (!variant.wide()) {
      run(body, column);
      return;
    }
    code.ifElse(
        code.compare("sle", code.binary("add", column, Value.i64(lanes)), position.columns()),
        () -> run(new BodyEmitter(code, this, kernel, WideAccesses.LANES, debugInfo), column),
        () -> runRest(column));
  }

  /** The last work-items of a row, which are too few to unroll. */
  private void runRest(Value first) {
    LlvmBuilder.Slot column = code.slot(first);
    String top = code.label("rest");
    code.begin(top);
    run(body, code.get(column));
    code.set(column, code.binary("add", code.get(column), Value.i64(1)));
    returnUnless(code.compare("slt", code.get(column), position.columns()));
    code.end("br label %" + top + ", !llvm.loop " + debugInfo.loop(NO_UNROLLING));
  }

  private void overRange() {
    BlockCopies copies = new BlockCopies(code);
    for (Buffer buffer : variant.copied()) {
      int i = parameters.accumulators().indexOf(buffer);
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
          stride(
              "x",
              position.columns(),
              column -> {
                run(body, column);
                body.poll();
              });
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
    if (kernel.hasCollectives(ExecutionScope.GROUP)) {
      collectives = new WarpCollectives(code, kernel.groupItems(), shared);
    }
    if (isLong()
        && (kernel.awaits(ExecutionScope.GROUP) || kernel.awaits(ExecutionScope.SUBGROUP))) {
      polls.leaveTogether(threads.shared(Value.i64(shared.reserve(Long.BYTES))));
    }
    Value me = threads.register("tid.x");
    if (shared.size() > 0) {
      threads.clearShared(shared.size(), kernel.groupItems());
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
  public @Nullable String address(
      Buffer buffer, Operand offset, Function<Operand, Value> variables) {
    return addresses.emit(base(buffer), buffer.type(), offset, variables);
  }

  @Override
  public int vectorAlignment(ScalarType element) {
    return WideAccesses.ALIGNMENT;
  }

  @Override
  public String status() {
    return passed.pointer(PtxParameters.STATUS);
  }

  @Override
  public boolean isExclusive(Buffer buffer) {
    return false;
  }

  @Override
  public String atomicOrdering() {
    return "monotonic";
  }

  @Override
  public boolean polls(Statement.Loop loop) {
    return StopPolls.areNeededIn(loop);
  }

  @Override
  public void poll(Runnable readStatus) {
    polls.poll(readStatus);
  }

  @Override
  public void stopping() {
    polls.leave();
  }

  /** LLVM and ptxas would unroll again what {@link LoopUnrolling} has made. */
  @Override
  public @Nullable String hints(Statement.Loop loop) {
    return loop.counted()
            && !LoopCounters.test(loop).isEmpty()
            && LoopCounters.test(loop).getLast() instanceof Variable
            && loop.mostIterations() < LoopCounters.MOST_ITERATIONS
        ? debugInfo.loop(NO_UNROLLING)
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
  public Value collective(Expression.Collective collective, List<Value> operands, Value mask) {
    Value result =
        collective instanceof Expression.Combine e && e.scope() == ExecutionScope.GROUP
            ? Objects.requireNonNull(collectives).emit(e.op(), e.isScan(), operands.getFirst())
            : subgroups.emit(collective, operands);
    polls.afterBarrier();
    return result;
  }

  @Override
  public void barrier(ExecutionScope scope, List<LlvmBuilder.Slot> live) {
    if (scope == ExecutionScope.SUBGROUP) {
      subgroups.meet();
    } else {
      subgroups.gather();
      threads.barrier();
    }
    polls.afterBarrier();
  }
}
