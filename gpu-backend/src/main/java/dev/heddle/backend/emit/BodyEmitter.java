package dev.heddle.backend.emit;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.pass.AdjacentLoads;
import dev.heddle.language.pass.AdjacentStores;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Emits a kernel's statements for a gang of work-items, one to a lane, under a mask.
 *
 * <p>Code runs only while some lane is on, so a uniform load or check needs no mask. Both sides of
 * a varying branch run, each under its part of the mask. An exit that only some lanes take parks
 * them in their block's mask until the rest reach its end.
 */
public final class BodyEmitter {
  /** A side of a branch that is this short, and touches no memory, costs less than skipping it. */
  private static final int CHEAP_STATEMENTS = 16;

  private final LlvmBuilder code;
  private final Target target;
  private final Kernel kernel;
  private final UniformityAnalysis lanes;
  private final int width;
  private final VariableStorage variables;
  private final Arithmetic arithmetic;
  private final StridedAccess strided;
  private final MemoryAccess memory;
  private final AdjacentStores adjacent;
  private final TransposedLoads transposed;
  private final IndexComparisons guards;
  private final AtomicEmitter atomics;
  private final ReportEmitter reporting;
  private final Narrowing narrowing;
  private final DebugSlots locals;
  private final DebugInfo debugInfo;
  private final LlvmBuilder.Slot mask;
  private final Map<Label, OpenBlock> blocks = new HashMap<>();

  /** The masks that the statements around the current one will need again. */
  private final Deque<LlvmBuilder.Slot> heldMasks = new ArrayDeque<>();

  /** Whether every lane is known to be on. */
  private boolean full;

  private boolean inPrologue;

  /** How many more statements may be emitted a second time, for a full mask. */
  private int unmaskedBudget = 300;

  private record OpenBlock(String end, LlvmBuilder.@Nullable Slot parked) {}

  public BodyEmitter(
      LlvmBuilder code, Target target, Kernel kernel, int width, DebugInfo debugInfo) {
    this.debugInfo = debugInfo;
    inPrologue = target.hasPrologue();
    this.code = code;
    this.target = target;
    this.kernel = kernel;
    this.width = width;
    lanes = new UniformityAnalysis(kernel, width == 1);
    variables = new VariableStorage(code, kernel, lanes, width, target::isNarrow);
    narrowing = new Narrowing(code, target);
    arithmetic = new Arithmetic(code);
    strided = new StridedAccess(code, target, kernel, lanes, variables);
    memory = new MemoryAccess(code, target, lanes, variables, strided);
    transposed =
        new TransposedLoads(code, target, strided, new AdjacentLoads(kernel, lanes, width));
    adjacent = new AdjacentStores(kernel, lanes);
    guards = new IndexComparisons(code, lanes, variables, width);
    atomics = new AtomicEmitter(code, target, lanes, variables);
    reporting = new ReportEmitter(code, target, lanes, variables);
    locals = new DebugSlots(code, target, kernel, variables, debugInfo);
    mask = code.slot(ScalarType.BOOL, width);
  }

  /** The globals that the module needs for the body. */
  public String constants() {
    return locals.constants();
  }

  /** Emits the whole body for the lanes in {@code active}, or for all of them if that is null. */
  public void emit(@Nullable Value active) {
    full = active == null;
    code.set(mask, active == null ? mask() : active);
    variables.clear();
    String done = code.label("done");
    body(kernel.body(), done);
    code.begin(done);
    if (!kernel.debugging().showsLocals()) {
      code.at(debugInfo.header());
    }
  }

  /** Returns from the entry function if the launch is to stop. */
  public void poll() {
    reporting.poll();
  }

  private Value mask() {
    return full ? Value.constant(ScalarType.BOOL, 1, width) : code.get(mask);
  }

  /** {@code whenEmpty} is where to go once no lane is left. */
  private void body(List<Statement> body, String whenEmpty) {
    for (Statement statement : body) {
      locate(statement);
      switch (statement) {
        case Statement.Assign s -> assign(s);
        case Statement.Mark s -> locals.mark(debugInfo.mark(s.site()));
        case Statement.Show s -> locals.show(s);
        case Statement.Count s -> count(s);
        case Statement.Store s when s.buffer().access().accumulates() ->
            atomics.accumulate(s, mask());
        case Statement.Store s -> store(s);
        case Statement.Check s -> reporting.check(s, mask());
        case Statement.CheckIndex s -> reporting.check(s, mask());
        case Statement.Print s -> reporting.print(s, mask());
        case Statement.Barrier s ->
            target.barrier(
                s.scope(),
                Stream.of(List.of(mask), heldMasks, variables.slotsOf(lanes.across(s)))
                    .flatMap(Collection::stream)
                    .toList());
        case Statement.If s when lanes.isUniform(s.condition()) -> uniformBranch(s, whenEmpty);
        case Statement.If s -> varyingBranch(s, whenEmpty);
        case Statement.Loop s -> loop(s, whenEmpty);
        case Statement.Block s -> block(s, whenEmpty);
        case Statement.Exit s -> exit(s.label(), whenEmpty);
        case Statement.Reduce s -> reduce(s);
        case Statement.Each s ->
            new RowPositions(code, target, kernel, debugInfo, s)
                .emitEach(mask(), strided, this::poll);
        case Statement.For _, Statement.Call _ ->
            throw new IllegalStateException("not lowered: " + statement);
      }
      if (statement.endsPath()) {
        code.end("unreachable");
      }
    }
  }

  /** A jump after a statement keeps its position, so that stepping does not go back to an `if`. */
  private void locate(Statement statement) {
    inPrologue &= !(statement instanceof Statement.Mark);
    if (!inPrologue && !(statement instanceof Statement.Block)) {
      code.at(debugInfo.location(statement.site()));
    }
  }

  private void assign(Statement.Assign assign) {
    Variable variable = assign.target();
    strided.follow(assign, width);
    Value value =
        lanes.isVarying(variable)
            ? transposed.load(assign, this::mask)
            : narrowing.apply(assign, variables);
    if (value == null) {
      value =
          evaluate(
              assign.value(),
              kernel.fastMath()
                  && !kernel.debugging().showsLocals()
                  && !assign.site().fromPrelude());
    }
    if (lanes.isVarying(variable)) {
      value = variables.spread(value, lanes.stride(assign.value()));
    }
    variables.set(
        variable,
        lanes.blends(assign) ? code.select(mask(), value, variables.get(variable)) : value);
  }

  @SuppressWarnings("ReferenceEquality") // Equal statements may stand in several places.
  private void store(Statement.Store store) {
    List<Statement.Store> row = full && !code.isForGpu() ? adjacent.rowOf(store) : List.of();
    if (row.isEmpty()) {
      memory.store(store.buffer(), store.offset(), store.value(), mask());
    } else if (row.getLast() == store) {
      memory.storeRows(row);
    }
  }

  private void reduce(Statement.Reduce line) {
    Value active = lanes.isVarying(line.target()) ? mask() : Value.constant(ScalarType.BOOL, 1, 1);
    LineElements elements =
        new LineElements(code, line, new RowPositions(code, target, kernel, debugInfo, line));
    variables.set(
        line.target(), new LineEmitter(code, line, elements, this::poll).emit(active, strided));
  }

  private void count(Statement.Count count) {
    Value when = variables.get(count.when());
    Value active = lanes.isVarying(count.when()) ? code.both(mask(), when) : mask();
    Value amount = code.call("llvm.ctpop", code.bits(active));
    target.count(
        count.counter(),
        lanes.isVarying(count.when()) ? amount : code.select(when, amount, Value.i64(0)));
  }

  private Value evaluate(Expression expression, boolean fast) {
    return switch (expression) {
      case Expression.Copy e -> variables.get(e.source());
      case Expression.Input e -> arithmetic.fromWord(target.input(e), e.type());
      case Expression.Load e -> memory.load(e.buffer(), e.offset(), mask());
      case Expression.Recall e -> locals.recall(e);
      case Expression.Atomic e -> atomics.atomic(e, mask());
      case Expression.Apply e when guards.isGuard(e) -> guards.evaluate(e);
      case Expression.Apply e ->
          arithmetic.apply(
              e.operation(),
              e.operands().stream()
                  .map(lanes.isVarying(e) ? variables::vector : variables::get)
                  .toList(),
              fast);
      case Expression.Shuffle e when lanes.isUniform(e.lane()) ->
          target.collective(
              e, List.of(variables.vector(e.value()), variables.get(e.lane())), mask());
      case Expression.Collective e ->
          target.collective(e, e.operands().stream().map(variables::vector).toList(), mask());
    };
  }

  private void uniformBranch(Statement.If branch, String whenEmpty) {
    boolean wasFull = full;
    code.ifElse(
        variables.get(branch.condition()),
        () -> body(branch.then(), whenEmpty),
        () -> {
          full = wasFull;
          body(branch.otherwise(), whenEmpty);
        });
    full = wasFull && !losesLanes(branch);
  }

  /** A guard around memory accesses usually holds for every lane, and then needs no mask. */
  private void varyingBranch(Statement.If branch, String whenEmpty) {
    Value condition = variables.vector(branch.condition());
    List<Statement> guarded = Statement.all(branch.then());
    if (!full
        || guarded.size() > unmaskedBudget
        || !branch.otherwise().isEmpty()
        || guarded.stream().noneMatch(this::isVectorAccess)) {
      maskedBranch(branch, condition, whenEmpty);
      return;
    }
    unmaskedBudget -= guarded.size();
    code.ifElse(
        code.all(condition),
        () -> body(branch.then(), whenEmpty),
        () -> {
          full = true;
          maskedBranch(branch, condition, whenEmpty);
        });
    full = !losesLanes(branch);
  }

  private boolean isVectorAccess(Statement statement) {
    return statement.touched() != null
        && Math.abs(lanes.stride(statement.operands().getFirst())) == 1;
  }

  private void maskedBranch(Statement.If branch, Value condition, String whenEmpty) {
    boolean wasFull = full;
    LlvmBuilder.Slot before = hold(mask());
    LlvmBuilder.Slot second = hold(code.both(mask(), code.not(condition)));
    LlvmBuilder.Slot arrived = hold(condition.like(0));
    side(code.both(mask(), condition), branch.then(), arrived);
    side(code.get(second), branch.otherwise(), arrived);
    release(3);
    rejoin(branch, before, wasFull, arrived, whenEmpty);
  }

  private void side(Value active, List<Statement> body, LlvmBuilder.Slot arrived) {
    String done = code.label("side");
    if (!isCheap(body)) {
      code.require(code.any(active), done);
    }
    code.set(mask, active);
    full = false;
    body(body, done);
    park(arrived);
    code.begin(done);
  }

  private static boolean isCheap(List<Statement> body) {
    List<Statement> all = Statement.all(body);
    return all.size() <= CHEAP_STATEMENTS
        && all.stream()
            .allMatch(statement ->
                switch (statement) {
                  case Statement.Assign(var _, Expression.Apply apply, var _) ->
                      !apply.operation().canFail();
                  case Statement.Assign assign -> assign.value() instanceof Expression.Copy;
                  default ->
                      statement instanceof Statement.If
                          || statement instanceof Statement.Exit
                          || statement instanceof Statement.Count;
                });
  }

  private void loop(Statement.Loop loop, String whenEmpty) {
    full &= !losesLanes(loop);
    String top = code.label("loop");
    code.begin(top);
    body(loop.body(), whenEmpty);
    locate(loop);
    if (target.polls(loop)) {
      reporting.poll();
    }
    String hints = target.hints(loop);
    if (hints != null) {
      code.end("br label %" + top + ", !llvm.loop " + hints);
    } else {
      code.jump(top);
    }
  }

  private void block(Statement.Block block, String whenEmpty) {
    boolean wasFull = full;
    String end = code.label("end");
    if (!lanes.isDivergent(block.label())) {
      blocks.put(block.label(), new OpenBlock(end, null));
      body(block.body(), whenEmpty);
      code.begin(end);
      full = wasFull && !losesLanes(block);
      return;
    }
    LlvmBuilder.Slot before = hold(mask());
    LlvmBuilder.Slot parked = hold(Value.constant(ScalarType.BOOL, 0, width));
    blocks.put(block.label(), new OpenBlock(end, parked));
    body(block.body(), end);
    park(parked);
    code.begin(end);
    release(2);
    rejoin(block, before, wasFull, parked, whenEmpty);
  }

  private void exit(Label label, String whenEmpty) {
    OpenBlock block = Objects.requireNonNull(blocks.get(label));
    if (block.parked == null) {
      code.jump(block.end);
    } else {
      park(block.parked);
      code.jump(whenEmpty);
    }
  }

  private void park(LlvmBuilder.Slot waiting) {
    if (code.isReachable()) {
      code.set(waiting, code.binary("or", code.get(waiting), mask()));
    }
  }

  /** Goes on after a statement with the lanes that it has not sent elsewhere. */
  private void rejoin(
      Statement statement,
      LlvmBuilder.Slot before,
      boolean wasFull,
      LlvmBuilder.Slot arrived,
      String whenEmpty) {
    boolean loses = losesLanes(statement);
    full = wasFull && !loses;
    code.set(mask, code.get(loses ? arrived : before));
    if (loses) {
      code.require(code.any(mask()), whenEmpty);
    }
  }

  /** Whether some lanes may leave through an exit while others get past the statement. */
  private boolean losesLanes(Statement statement) {
    Set<Label> inside = new HashSet<>();
    for (Statement each : Statement.all(List.of(statement))) {
      if (each instanceof Statement.Block block) {
        inside.add(block.label());
      } else if (each instanceof Statement.Exit exit
          && lanes.isDivergent(exit.label())
          && !inside.contains(exit.label())) {
        return true;
      }
    }
    return false;
  }

  private LlvmBuilder.Slot hold(Value value) {
    heldMasks.push(code.slot(value));
    return heldMasks.getFirst();
  }

  private void release(int count) {
    IntStream.range(0, count).forEach(_ -> heldMasks.pop());
  }
}
