package dev.heddle.nodes.library.fusion;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.runtime.PlannedLaunch;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import dev.heddle.nodes.value.None;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.graalvm.options.OptionValues;
import org.jspecify.annotations.Nullable;

/** Decides whether an operation on whole arrays is compiled, and launches the prelude's kernels. */
public final class PreludeKernels {
  /** Up to this many elements take less time in Java than LLVM needs for any kernel. */
  private static final long SMALL = 4096;

  /**
   * {@code auto} lets Java do this many steps in all, about the time of a compilation, before it
   * loads LLVM.
   */
  private static final long WORK_WITHOUT_LLVM = 1_000_000;

  /** What an interpreted work-item of the prelude costs, in steps. */
  public static final int INTERPRETED = 20;

  /** Less work than this is done before a launch has begun. */
  private static final long LEAST_WORTH_A_LAUNCH = 512;

  /**
   * What the interpreter spends on an operation besides its elements, in {@link ContextState#work}.
   */
  private static final long WORK_OF_A_LAUNCH = 2000;

  /** The same for a large one, after which Java finds the caches empty. */
  private static final long WORK_OF_A_LARGE_LAUNCH = 12_000;

  private static final int UNITS_PER_THREAD = 8;
  private static final long BETWEEN_POLLS = 1 << 12;

  private final ContextState state;
  private final Launches launches;
  private final Prelude prelude;

  private final boolean plans;
  private final int threads;
  private final Map<String, KernelValue> kernels = new HashMap<>();
  private long workLeft = WORK_WITHOUT_LLVM;
  private long smallWork;

  /** One of the prelude's kernels, ready to be launched. */
  public interface Step {
    /**
     * A null argument is none, and an {@link NdArray} is an array. Only an {@link #attempt} gives
     * false.
     */
    boolean run(long[] extents, @Nullable Object... arguments);
  }

  public PreludeKernels(
      OptionValues options, ContextState state, Launches launches, Prelude prelude) {
    this.state = state;
    this.launches = launches;
    this.prelude = prelude;
    threads = options.get(HeddleOptions.THREADS);

    plans = !options.get(HeddleOptions.PROFILE);
  }

  /** Lets a long loop in Java be interrupted. */
  public static void poll(long iteration) {
    if (iteration % BETWEEN_POLLS == 0) {
      TruffleSafepoint.poll(null);
    }
  }

  /** Whether work of {@code steps} for each of so many elements goes to a backend. */
  public boolean compiles(long elements, int steps, List<NdArray> arrays) {
    if (elements == 0 || isInWorkItem()) {
      return false;
    }
    state.addWork(isSmall(elements) ? WORK_OF_A_LAUNCH + elements * steps : WORK_OF_A_LARGE_LAUNCH);
    if (isOnDevice(arrays)) {
      return launches.compilesKernels();
    }
    if (isSmall(elements) || !launches.compilesKernels()) {
      return false;
    }
    if (launches.backend() == BackendKind.AUTO && elements <= workLeft / steps) {
      workLeft -= elements * steps;
      return false;
    }
    // LLVM is about to be loaded, so no later operation has that to wait for.
    workLeft = 0;
    return launches.awaitCompiler();
  }

  /**
   * Whether work that is not compiled, because it is small, has added up to so much that it is
   * worth an {@link #attempt}.
   */
  public boolean isHot(long elements, int steps) {
    if (!isSmall(elements) || elements * steps < LEAST_WORTH_A_LAUNCH || isInWorkItem()) {

      return false;
    }
    smallWork += elements * steps;
    state.addWork(WORK_OF_A_LAUNCH + elements * steps);
    return smallWork > WORK_WITHOUT_LLVM
        && launches.compilesKernels()
        && launches.backend() != BackendKind.CUDA
        && !launches.isDebugged();
  }

  /** For a launch from a plan, which does not ask whether it {@link #compiles}. */
  void countLargeLaunch() {
    state.addWork(WORK_OF_A_LARGE_LAUNCH);
  }

  /** Whether a launch may be run from a plan, as only the CPU's are. */
  boolean canPlan() {
    BackendKind backend = launches.backend();
    return plans && !isInWorkItem() && (backend == BackendKind.CPU || backend == BackendKind.AUTO);
  }

  public static boolean isSmall(long elements) {
    return elements <= SMALL;
  }

  private static boolean isOnDevice(List<NdArray> arrays) {
    for (NdArray array : arrays) {
      if (array.bytesOnDevice() > 0) {
        return true;
      }
    }
    return false;
  }

  /** Whether a launch on these arrays would go to a GPU. */
  public boolean prefersGpu(List<NdArray> arrays) {
    return launches.backend() == BackendKind.CUDA
        || (launches.backend() == BackendKind.AUTO && isOnDevice(arrays));
  }

  /** How many vectors of work-items it takes to keep the processor busy to the end. */
  long fewestUnits(List<NdArray> arrays) {
    return prefersGpu(arrays) ? Long.MAX_VALUE : (long) UNITS_PER_THREAD * threads;
  }

  public ContextState state() {
    return state;
  }

  public Launches launches() {
    return launches;
  }

  /** Whether the interpreter is running a kernel. */
  public boolean isInWorkItem() {
    return state.workItem() != null;
  }

  /** {@code title} is the kernel's name in profiles and dumps. */
  public Step compiled(String title, String file, String name) {
    return launching(title, file, name, false);
  }

  private Step launching(String title, String file, String name, boolean isInterpreted) {
    KernelValue kernel = shared(title, file, name);
    return (extents, arguments) -> {
      if (Shapes.size(extents) > 0) {
        launches.launch(
            over(kernel, extents),
            kernel.body().code(),
            values(arguments),
            CallStack.EMPTY,
            isInterpreted);
      }
      return true;
    };
  }

  /**
   * Like {@link #compiled}. The plan, null if there is none, goes to {@code planner} with the
   * arguments.
   */
  Step planned(
      String title,
      String file,
      String name,
      BiConsumer<@Nullable PlannedLaunch, Object[]> planner) {
    KernelValue kernel = shared(title, file, name);
    return (extents, arguments) -> {
      Object[] values = values(arguments);
      planner.accept(
          launches.launchAndPlan(over(kernel, extents), kernel.body().code(), values), values);
      return true;
    };
  }

  /** Never waits for LLVM: it runs only once another thread has compiled it. */
  public Step attempt(String title, String file, String name) {
    KernelValue kernel = shared(title, file, name);
    return (extents, arguments) ->
        Shapes.size(extents) == 0
            || launches.launchIfCompiled(
                over(kernel, extents), kernel.body().code(), values(arguments), CallStack.EMPTY);
  }

  /** For work that Java does if there is no step, or if it does not run. */
  public @Nullable Step stepOrNone(
      long elements, int steps, List<NdArray> arrays, String title, String file, String name) {
    return compiles(elements, steps, arrays)
        ? compiled(title, file, name)
        : isHot(elements, steps) ? attempt(title, file, name) : null;
  }

  private KernelValue shared(String title, String file, String name) {
    return kernels.computeIfAbsent(title + " " + name, _ -> titled(title, file, name, null));
  }

  /**
   * For a kernel on so many elements that can be interpreted, too. None of the user's code is in
   * it, so it needs no checks.
   */
  public Step step(boolean isCompiled, long elements, String title, String file, String name) {
    if (isCompiled) {
      return compiled(title, file, name);
    }
    // As a launch it has one derivative, wherever it runs.
    if (state.trace() != null && !isInWorkItem()) {
      return launching(title, file, name, true);
    }
    Step early = isHot(elements, INTERPRETED) ? attempt(title, file, name) : null;
    Closure body = ((KernelValue) prelude.value(file, name)).body();
    return (extents, arguments) -> {
      if (early != null && early.run(extents, arguments)) {
        return true;
      }
      Object[] passed = new Object[extents.length + arguments.length];
      System.arraycopy(values(arguments), 0, passed, extents.length, arguments.length);
      for (long linear = 0; linear < Shapes.size(extents); linear++) {
        long[] position = Shapes.unravel(linear, extents);
        for (int d = 0; d < position.length; d++) {
          passed[d] = position[d];
        }
        body.call(passed);
      }
      return true;
    };
  }

  /** A kernel with versions of its own. Given {@code call}, all its code has that position. */
  public KernelValue titled(String title, String file, String name, @Nullable Span call) {
    KernelValue kernel = (KernelValue) prelude.value(file, name);
    return new KernelValue(
        kernel.code().standingFor(title, call),
        kernel.binder(),
        kernel.body(),
        kernel.group(),
        null);
  }

  public static KernelValue over(KernelValue kernel, long[] extents) {
    return new KernelValue(
        kernel.code(),
        kernel.binder(),
        kernel.body(),
        kernel.group(),
        new LaunchRange(new long[extents.length], extents));
  }

  public static Object[] values(@Nullable Object[] arguments) {
    Object[] values = new Object[arguments.length];
    for (int i = 0; i < values.length; i++) {
      Object argument = arguments[i];
      values[i] =
          argument == null
              ? None.VALUE
              : argument instanceof NdArray array ? new ArrayValue(array) : argument;
    }
    return values;
  }
}
