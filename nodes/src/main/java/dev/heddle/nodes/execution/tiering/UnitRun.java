package dev.heddle.nodes.execution.tiering;

import com.oracle.truffle.api.TruffleSafepoint;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Site;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.Exhaustion;
import dev.heddle.nodes.specialization.Representation;
import dev.heddle.nodes.specialization.Request;
import dev.heddle.nodes.specialization.UnitResidual;
import dev.heddle.nodes.specialization.ValueCodec;
import dev.heddle.nodes.tree.base.Ending;
import dev.heddle.nodes.tree.base.HotCode;
import dev.heddle.nodes.tree.base.NativeFrames;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.ValueKinds;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of a unit: it passes the values in, serves the requests, and takes the values out. */
final class UnitRun implements HotCode.Entry {
  /** The time between two checkpoints is kept about this. */
  private static final long CHECKPOINT_NANOS = 2_000_000;

  /** The calls between routines that tools are shown. */
  private static final int MOST_SHOWN = 16;

  private final Tiering tiering;
  private final ContextState state;
  private final CompiledUnit unit;
  private final UnitResidual residual;
  private final Node location;
  private final Predicate<NdArray> reaches;
  private @Nullable Object result;

  UnitRun(Tiering tiering, CompiledUnit unit, Node location, Predicate<NdArray> reaches) {
    this.tiering = tiering;
    this.unit = unit;
    this.location = location;
    this.reaches = reaches;
    state = tiering.state();
    residual = unit.residual();
  }

  @Override
  public boolean takes(int slot) {
    return unit.takes(slot);
  }

  @Override
  public Object result() {
    return Objects.requireNonNull(result);
  }

  @Override
  public Ending run(@Nullable Object[] locals, CallStack stack) {
    UnitRuntime runtime = tiering.runtimes().acquire(unit.machine().backend());
    try {
      return new Session(runtime, stack).run(locals);
    } finally {
      tiering.runtimes().release(runtime);
    }
  }

  /** What there is only while it runs. */
  private final class Session {
    private final UnitBackend.Coroutine coroutine;
    private final LongBuffer words;
    private final HandleTable handles;
    private final ValueCodec codec;
    private final CallStack stack;
    private final GlobalHomes globals;
    private final int mark = state.references().mark();
    private long lastCheckpoint;
    private @Nullable Site site;
    private final Sampler.Watch watch;
    private final long firstSwitch = state.lock().switches();
    private long lastSwitch = firstSwitch;
    private int latestRequest;

    Session(UnitRuntime runtime, CallStack stack) {
      coroutine = runtime.coroutine();
      words = runtime.words();
      handles = runtime.handles();
      codec = runtime.codec();
      this.stack = stack;
      globals = new GlobalHomes(residual.homes(), runtime, reaches);
      watch = new Sampler.Watch(residual, words);
    }

    Ending run(@Nullable Object[] locals) {
      words
          .put(RuntimeWords.DEPTH, stack.depth())
          .put(UnitResidual.BUDGET, unit.budget())
          .put(RuntimeWords.POSITION, -1);
      unit.resetCounts(words);
      handles.open(reaches, residual.written());
      tiering.sampler().watch(watch);
      try {
        for (UnitResidual.Input input : residual.inputs()) {
          codec.write(input.layout(), input.word(), locals[input.slot()]);
        }
        globals.load();
        return leave(serve(), locals);
      } catch (HeddleError error) {
        throw raised(error);
      } catch (HeddleException e) {
        located(e.error());
        throw e;
      } catch (StackOverflowError | OutOfMemoryError e) {
        throw raised(Exhaustion.explain(e));
      } finally {
        tiering.sampler().watch(null);
        coroutine.stop();
        try {
          globals.store();
        } finally {
          handles.releaseAll();
        }
        unit.countRun(words);
      }
    }

    /** It is thrown from stand-ins for the native frames, so that Java's stack trace has them. */
    private HeddleException raised(HeddleError error) {
      located(error);
      within(
          site,
          place -> {
            throw new HeddleException(error, place);
          });
      throw new IllegalStateException("it has been thrown");
    }

    /** Gives an error the position and the calls that the interpreter would have. */
    private HeddleError located(HeddleError error) {
      if (site == null) {
        return error.at(residual.unit().definition());
      }
      site.locate(error);
      routineCalls(Integer.MAX_VALUE)
          .forEach(call -> call.site().locate(error.leaving(call.function(), call.site().span())));
      return error;
    }

    /** At most so many of those that led to the running routine, the innermost first. */
    private List<UnitResidual.Call> routineCalls(int most) {
      List<UnitResidual.Call> calls = new ArrayList<>();
      for (long depth = words.get(RuntimeWords.DEPTH);
          depth > stack.depth() && calls.size() < most;
          depth -= calls.getLast().levels()) {
        calls.add(residual.calls().get((int) words.get(RuntimeWords.CALLS + (int) depth)));
      }
      return calls;
    }

    /** Does work with the calls that led to a site on Truffle's stack. */
    private void within(@Nullable Site innermost, Consumer<Node> work) {
      List<NativeFrames.Frame> frames = new ArrayList<>();
      Span position =
          innermost == null ? residual.unit().definition() : addInlined(innermost, frames);
      for (UnitResidual.Call call : routineCalls(MOST_SHOWN)) {
        frames.addFirst(new NativeFrames.Frame(call.function(), call.definition(), position));
        position = addInlined(call.site(), frames);
      }
      tiering.frames().within(location, frames, work);
    }

    /** Gives the position in the function around them. */
    private static Span addInlined(Site innermost, List<NativeFrames.Frame> frames) {
      Site at = innermost;
      for (Site.Inlined call = at.within(); call != null; call = at.within()) {
        frames.addFirst(new NativeFrames.Frame(call.function(), call.definition(), at.span()));
        at = call.call();
      }
      return at.span();
    }

    /**
     * Runs native code up to its next request. Other threads may use the context meanwhile, unless
     * they would spoil a copy.
     */
    private int advance(Runnable code) {
      if (lastSwitch != state.lock().switches()) {
        reclaim();
      }
      Runnable holding = handles.holding(code);
      if (handles.writesCopy()) {
        holding.run();
      } else {
        state.lock().without(holding);
      }
      return latestRequest;
    }

    /** After other code has run. It says whether an array was on a device. */
    private boolean reclaim() {
      lastSwitch = state.lock().switches();
      return handles.reclaim(residual.has(UnitResidual.Trait.FREES));
    }

    private boolean hasMetOtherThreads() {
      return firstSwitch != state.lock().switches();
    }

    private Request.Exit serve() {
      Runnable resume = () -> latestRequest = coroutine.resume();
      for (int number = advance(() -> latestRequest = coroutine.start(unit.machine().code()));
          ;
          number = advance(resume)) {
        if (number == RuntimeWords.POLL_REQUEST) {
          poll();
        } else if (number == RuntimeWords.SCRATCH_REQUEST) {
          allocate();
        } else {
          Request request = residual.requests().get(number);
          site = request.site();
          unit.countRequest(number);
          if (request instanceof Request.Failure
              || (request instanceof Request.Callback callback
                  && callback.result().equals(Representation.NEVER))) {
            // The error's hint may name a global that only this run has defined.
            globals.store();
          }
          switch (request) {
            case Request.Exit exit -> {
              return exit;
            }
            case Request.Failure failure ->
                throw failure
                    .error()
                    .apply(
                        IntStream.range(0, failure.words().size())
                            .mapToLong(i ->
                                failure.words().get(i).wrap(words.get(RuntimeWords.TRANSFER + i)))
                            .toArray());
            case Request.Allocation _ -> allocate();
            case Request.Checkpoint _ -> checkpoint();
            case Request.Callback callback -> call(callback, number);
          }
          site = null;
        }
      }
    }

    private void poll() {
      words.put(RuntimeWords.POLL, 0);
      // A debugger or another thread may look at them.
      globals.store();
      long position = words.get(RuntimeWords.POSITION);
      within(
          position < 0 ? null : residual.positions().get((int) position),
          TruffleSafepoint::pollHere);
      state.lock().poll();
      state.checkOpen();
      freeDead();
    }

    private void freeDead() {
      handles.dropDead();
      state.references().freeUnreferenced(mark);
    }

    private void allocate() {
      long bytes = words.get(RuntimeWords.TRANSFER);
      boolean isZeroed = (words.get(RuntimeWords.TRANSFER + 1) & 1) != 0;
      // A global that has been assigned still holds its old array.
      if (bytes > words.get(RuntimeWords.LARGEST_POOLED)) {
        globals.store();
      }
      freeDead();
      words.put(RuntimeWords.TRANSFER, handles.allocate(bytes, isZeroed));
    }

    private void checkpoint() {
      tiering.checkTools();
      long now = System.nanoTime();
      if (lastCheckpoint != 0 || unit.budget() < 1 << 10) {
        long taken = lastCheckpoint == 0 ? 0 : now - lastCheckpoint;
        unit.setBudget(
            taken < CHECKPOINT_NANOS
                ? 2 * unit.budget()
                : taken > 4 * CHECKPOINT_NANOS ? Math.max(1, unit.budget() / 4) : unit.budget());
      }
      lastCheckpoint = now;
      boolean goesOn =
          unit.staleBecause() == null && (!hasMetOtherThreads() || globals.areCurrent());
      words.put(RuntimeWords.TRANSFER, goesOn ? unit.budget() : 0);
    }

    private void call(Request.Callback callback, int number) {
      @Nullable Object[] operands = codec.read(callback.operands(), RuntimeWords.TRANSFER);
      if (callback.runsCode()) {
        globals.store();
        handles.countWrites();
      }
      freeDead();
      Object value = apply(callback, operands);
      state.checkOpen();
      if (!ValueCodec.holds(callback.result(), value, _ -> true)) {
        throw new IllegalStateException(
            callback.label() + " gave " + ValueKinds.of(value) + ", not " + callback.result());
      }
      if (reclaim() && residual.has(UnitResidual.Trait.LAUNCHES)) {
        unit.retire("a launch moved its arrays to the GPU");
      }
      if (codec.write(callback.result(), RuntimeWords.TRANSFER, value)) {
        unit.learn(callback, number, value, reaches);
      }
      // Any other unit has read its globals once and for all.
      if (callback.runsCode() && residual.has(UnitResidual.Trait.CALLS_OUT)) {
        globals.refresh(hasMetOtherThreads());
      }
    }

    private Object apply(Request.Callback callback, @Nullable Object[] operands) {
      CallStack calls =
          stack.deeper((int) words.get(RuntimeWords.DEPTH) - stack.depth() + callback.depth());
      if (!state.isSampled()) {
        return callback.action().apply(operands, calls);
      }
      Span outer = state.position();
      state.setPosition(callback.site().span());
      tiering.sampler().watch(null);
      try {
        return callback.action().apply(operands, calls);
      } finally {
        tiering.sampler().watch(watch);
        state.setPosition(outer);
      }
    }

    private Ending leave(Request.Exit exit, @Nullable Object[] locals) {
      @Nullable Object[] values = codec.read(exit.values(), RuntimeWords.TRANSFER);
      Arrays.fill(locals, null);
      if (exit.ending() == Ending.RETURNED) {
        result = values[0];
      } else {
        for (int i = 0; i < values.length; i++) {
          locals[residual.outputs().get(i)] = values[i];
        }
      }
      return exit.ending();
    }
  }
}
