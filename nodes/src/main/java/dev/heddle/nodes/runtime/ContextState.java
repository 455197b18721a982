package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleContext;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.MemoryQuota;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.Trace;
import dev.heddle.nodes.value.None;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What holds for all code that a context runs: its cap on memory, its stacks, and its mode. */
public final class ContextState {
  private final TruffleLanguage.Env env;
  private final MemoryQuota quota;
  private final References references;
  private final InterpreterLock lock;
  private boolean isClosed;
  private long work;
  private volatile @Nullable Span position;
  private volatile Phase phase = Phase.INTERPRETER;
  private final boolean isSampled;

  /** {@code handOver} is for the {@link InterpreterLock}. */
  public ContextState(TruffleLanguage.Env env, Runnable handOver) {
    this.env = env;
    isSampled =
        env.getOptions().get(HeddleOptions.PROFILE) || env.getOptions().get(HeddleOptions.EXPLAIN);
    quota = new MemoryQuota(env.getOptions().get(HeddleOptions.MAX_MEMORY));
    lock = new InterpreterLock(env, quota, handOver);
    references = new References(quota, lock);
  }

  public boolean checksNans() {
    return env.getOptions().get(HeddleOptions.CHECK_NANS);
  }

  public InterpreterLock lock() {
    return lock;
  }

  public References references() {
    return references;
  }

  /** Does work under the context's cap on memory. The arrays that it makes are the context's. */
  @TruffleBoundary
  public <T> T capped(Supplier<T> work) {
    try {
      return quota.during(work);
    } catch (StackOverflowError | OutOfMemoryError e) {
      throw Exhaustion.explain(e);
    }
  }

  /** Does work that can start over, on another thread if it finds this one's stack too small. */
  public <T> T withEnoughStack(Supplier<T> work) {
    try {
      return work.get();
    } catch (DeepStack.Needed _) {
      return onDeepStack(work);
    }
  }

  /** The context passes to a thread with a large stack, and this one waits outside it. */
  public <T> T onDeepStack(Supplier<T> work) {
    HostCall call = lock.ownCall();
    Runnable interrupted =
        () -> {
          if (call != null) {
            call.interrupted();
          }
        };
    return env.getContext()
        .leaveAndEnter(
            null,
            TruffleSafepoint.Interrupter.THREAD_INTERRUPT,
            (Supplier<T> moved) -> DeepStack.call(moved, interrupted),
            () -> lock.workFor(call, () -> inside(call, work)));
  }

  private <T> T inside(@Nullable HostCall call, Supplier<T> work) {
    TruffleContext truffle = env.getContext();
    Object previous = truffle.enter(null);
    if (call != null) {
      call.runner = Thread.currentThread();
    }
    try {
      return quota.during(work);
    } finally {
      if (call != null) {
        call.runner = call.caller;
      }
      truffle.leave(null, previous);
    }
  }

  /** What the interpreter has done so far, counted in nodes. It says which code is hot. */
  public long work() {
    return work;
  }

  public void addWork(long nodes) {
    work += nodes;
  }

  /**
   * The statement that the interpreter is running, if time is being sampled. Any thread may ask.
   */
  public @Nullable Span position() {
    return position;
  }

  /** Whether another thread looks at the {@link #position} and the {@link #phase}. */
  public boolean isSampled() {
    return isSampled;
  }

  public Phase phase() {
    return phase;
  }

  /** Gives the phase before. */
  public Phase enter(Phase next) {
    Phase before = phase;
    if (isSampled) {
      phase = next;
    }
    return before;
  }

  public void setPosition(@Nullable Span statement) {
    position = statement;
  }

  /** Must follow any code of the host's, which Truffle lets close the context that called it. */
  public void checkOpen() {
    if (isClosed) {
      throw HeddleError.value("this context has been closed");
    }
  }

  /** The work-item that the interpreter is running; null in ordinary code. */
  public @Nullable WorkItem workItem() {
    return lock.current().workItem;
  }

  public void setWorkItem(@Nullable WorkItem item) {
    lock.current().workItem = item;
  }

  /** The derivative that this call is taking, if any. */
  public @Nullable Trace trace() {
    return lock.current().trace;
  }

  /** Does work under another trace, or none. */
  public <T> T under(@Nullable Trace trace, Supplier<T> work) {
    HostCall call = lock.current();
    Trace outer = call.trace;
    call.trace = trace;
    try {
      return work.get();
    } finally {
      call.trace = outer;
    }
  }

  public void runUnder(@Nullable Trace trace, Runnable work) {
    under(
        trace,
        () -> {
          work.run();
          return None.VALUE;
        });
  }

  /** Runs a step under the current trace. */
  public void run(Step step) {
    Trace trace = trace();
    if (trace == null) {
      step.execute();
    } else {
      runUnder(trace.parent(), () -> trace.run(step));
    }
  }

  /** Frees every array, once {@code stop} has ended all that may be using one. */
  public void close(Runnable stop) {
    isClosed = true;
    try {
      stop.run();
    } finally {
      quota.close();
    }
  }
}
