package dev.heddle.nodes.execution.launch;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.monitor.Monitor;
import dev.heddle.nodes.execution.placement.BackendChoice;
import dev.heddle.nodes.execution.placement.CpuProducts;
import dev.heddle.nodes.execution.placement.Decision;
import dev.heddle.nodes.execution.placement.Dumps;
import dev.heddle.nodes.execution.placement.Placement;
import dev.heddle.nodes.execution.placement.Profile;
import dev.heddle.nodes.library.element.ElementPlanner;
import dev.heddle.nodes.library.element.ElementSet;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.runtime.LaunchSite;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.runtime.Phase;
import dev.heddle.nodes.runtime.PlannedLaunch;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.specialization.LaunchValues;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.specialization.Specializer;
import dev.heddle.nodes.tree.base.LoopKernels;
import dev.heddle.nodes.tree.base.NativeFrames;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.graalvm.options.OptionValues;
import org.jspecify.annotations.Nullable;

/** Takes a kernel call from its arguments to its end. */
public final class Launcher implements Launches {
  private final LaunchEnvironment context;
  private final BackendChoice choice;
  private final Prelude prelude;
  private final Profile profile;
  private final @Nullable NativeFrames frames;
  private final @Nullable RaceChecks races;
  private final Specializations versions;
  private final ElementPlanner planner;
  private final CpuProducts products;
  private final TracedLaunches traced;

  /** A guess at where an element kernel will run, so that usually only one plan is made. */
  private boolean elementsRanOnGpu;

  /**
   * {@code specializer} is asked only at the first launch, since it needs a library that needs
   * this.
   */
  @SuppressWarnings("NullAway") // The parts only keep `this` while they are constructed.
  public Launcher(
      LaunchEnvironment context,
      BackendChoice choice,
      Dumps dumps,
      Prelude prelude,
      Supplier<Specializer> specializer) {
    this.context = context;
    this.choice = choice;
    this.prelude = prelude;
    OptionValues options = context.env().getOptions();
    profile = new Profile(context.state().isSampled(), context.state()::position);
    frames = options.get(HeddleOptions.SAMPLE_KERNELS) ? new NativeFrames() : null;
    races = RaceChecks.of(context, choice);
    versions =
        new Specializations(
            context.console(),
            specializer,
            (residual, entry) ->
                new Placement(
                    context.backends(), choice, dumps, residual.kernel(), residual.source(), entry),
            profile);
    planner = new ElementPlanner(options.get(HeddleOptions.THREADS));
    products = new CpuProducts(context.backends(), choice, profile);
    elementsRanOnGpu = choice.kind() == BackendKind.CUDA;
    traced = new TracedLaunches(context, this, versions, specializer);
  }

  @Override
  @TruffleBoundary
  public void launch(
      KernelValue kernel, CallSite site, Object[] arguments, CallStack stack, boolean interpreted) {
    run(kernel, site, arguments, stack, interpreted);
  }

  @Override
  public LaunchSite newSite(CallSite call) {
    return new PlanCache(this, call);
  }

  @Override
  public @Nullable PlannedLaunch launchAndPlan(
      KernelValue kernel, CallSite site, Object[] arguments) {
    LaunchPlan.Completed completed = run(kernel, site, arguments, CallStack.EMPTY, false);
    return completed == null ? null : plan(completed, new Object[0], new int[0]);
  }

  @Override
  public Product multiply(NdArray result, NdArray a, NdArray b, boolean waits) {
    return products.multiply(result, a, b, waits);
  }

  /** A profile times every launch, and a race check looks at each, which a plan does not. */
  @Nullable LaunchPlan plan(LaunchPlan.Completed completed, Object[] given, int[] order) {
    return profile.isOn()
            || frames != null
            || (races != null && RaceChecks.concerns(completed.request().residual()))
        ? null
        : LaunchPlan.of(context, completed, given, order);
  }

  /** Null for an element kernel, and if there was nothing to run. */
  LaunchPlan.@Nullable Completed run(
      KernelValue kernel, CallSite site, Object[] arguments, CallStack stack, boolean interpreted) {
    Phase outer = context.state().enter(Phase.COMPILER);
    try {
      return prepareAndRun(kernel, site, arguments, stack, interpreted);
    } finally {
      context.state().enter(outer);
    }
  }

  private LaunchPlan.@Nullable Completed prepareAndRun(
      KernelValue kernel, CallSite site, Object[] arguments, CallStack stack, boolean interpreted) {
    // Only code from a debugger can get as far as failing this.
    if (context.state().workItem() != null) {
      throw HeddleError.rule("a kernel cannot be launched while another one runs");
    }
    if (isTraced()) {
      traced.launch(kernel, site, arguments, stack, interpreted);
      return null;
    }
    KernelCode code = kernel.code();
    if (code.isElementKernel()) {
      // Its passes share scratch memory with every other element kernel's.
      context.state().lock().exclusively(() -> launchElements(kernel, site, arguments, stack));
      return null;
    }
    Specializations.Match match = versions.match(kernel, site, arguments);
    Residual residual = match.version().residual();
    List<NdArray> arrays = match.values().arrays();
    LaunchRange range = kernel.range();
    if (range == null) {
      range = LaunchRange.of(code, arrays, residual.writtenIds());
    }
    residual.checkOverlap(arrays);
    if (range.size() == 0) {
      return null;
    }
    if (residual.usesShared()) {
      range.requireWholeGroups(code, kernel.group());
    }
    Launch launch = match.over(range);
    LaunchRequest request =
        new LaunchRequest(kernel, site, arguments, arrays, range, residual, null);
    Decision decision =
        interpreted ? Decision.INTERPRETER : decide(request, match.version(), launch);
    execute(request, match.version(), launch, decision, stack);
    return new LaunchPlan.Completed(request, match, choice.kind(), decision);
  }

  private void launchElements(
      KernelValue kernel, CallSite site, Object[] arguments, CallStack stack) {
    LaunchRange given = kernel.range();
    ElementSet set =
        new ElementSet(
            kernel.code(),
            given == null ? -1 : given.size(),
            arguments,
            context.state().lock().isShared());
    LaunchValues values = new LaunchValues();
    Version version = versions.find(kernel, site, values.describe(kernel, arguments, set), values);

    Residual residual = version.residual();
    set.checkMaps(planner.maps(), residual::writesBinding);
    residual.checkOverlap(values.arrays());
    if (set.count() == 0) {
      return;
    }

    ElementLaunch elements = new ElementLaunch(planner, set, values, version, elementsRanOnGpu);
    LaunchRange range = new LaunchRange(new long[1], new long[] {set.count()});
    LaunchRequest request =
        new LaunchRequest(kernel, site, arguments, values.arrays(), range, residual, elements);
    Launch launch = elements.launch();
    Decision decision = decide(request, version, launch);
    if (elements.adaptTo(decision)) {
      launch = elements.launch();
      if (decision.isGpu()) {
        // A GPU's cut takes more memory, and may need other code. Either cut is right anywhere.
        Decision confirmed = version.placement().follow(launch, decision);
        decision = confirmed.isGpu() ? decision : confirmed;
      }
    }
    elementsRanOnGpu = decision.isGpu();
    execute(request, version, launch, decision, stack);
    elements.complete(this, prelude, site, stack, decision);
  }

  /** Runs a pass that completes an element kernel's sums, where that kernel has just run. */
  void launchAfter(
      Decision leader,
      KernelValue pass,
      LaunchRange range,
      CallSite site,
      Object[] arguments,
      CallStack stack) {
    Specializations.Match match = versions.match(pass, site, arguments);
    Version version = match.version();
    Launch launch = match.over(range);
    LaunchRequest request =
        new LaunchRequest(pass, site, arguments, launch.arrays(), range, version.residual(), null);
    Decision decision =
        leader.executable() == null ? leader : version.placement().follow(launch, leader);
    execute(request, version, launch, decision, stack);
  }

  @Override
  public boolean launchIfCompiled(
      KernelValue kernel, CallSite site, Object[] arguments, CallStack stack) {
    Specializations.Match match = versions.match(kernel, site, arguments);
    Version version = match.version();
    LaunchRange range = Objects.requireNonNull(kernel.range());
    Launch launch = match.over(range);
    LaunchRequest request =
        new LaunchRequest(
            kernel, site, arguments, launch.arrays(), range, version.residual(), null);
    Decision decision =
        isWatched(request, version, launch) ? null : version.placement().ifCompiled(launch);
    if (decision != null) {
      execute(request, version, launch, decision, stack);
    }
    return decision != null;
  }

  @Override
  public Evaluation evaluate(KernelValue kernel, CallSite site, Object[] arguments) {
    Residual residual = versions.match(kernel, site, arguments).version().residual();
    return new Evaluation(
        residual.resultType(),
        residual.isResultComplex(),
        residual.kernel().debugging().showsLocals() || residual.hasUserLoop());
  }

  private Decision decide(LaunchRequest request, Version version, Launch launch) {
    if (isWatched(request, version, launch)) {
      return version.placement().interpreted(launch);
    }
    return context.debugger().claims(request.kernel().code(), request.residual().functions())
        ? Decision.INTERPRETER
        : version.placement().decide(launch);
  }

  private boolean isWatched(LaunchRequest request, Version version, Launch launch) {
    return races != null && races.mustWatch(request, version, launch);
  }

  void execute(
      LaunchRequest request, Version version, Launch launch, Decision decision, CallStack stack) {
    try (var _ =
        Monitor.launch(request.residual().kernel().name(), decision.backend(), launch.items())) {
      start(request, version, launch, decision, stack);
    }
  }

  private void start(
      LaunchRequest request, Version version, Launch launch, Decision decision, CallStack stack) {
    Residual residual = request.residual();
    checkWritable(residual, launch);
    Backend.Executable executable = decision.executable();
    LaunchOutput output = new LaunchOutput(request);
    // An error that surfaces late could be thrown at a debugger that reads an array, and be lost.
    boolean debugged = context.debugger().isAttached();
    if (executable != null
        && decision.isGpu()
        && !debugged
        && !decision.timed()
        && !profile.isOn()
        && executable.enqueue(
            launch,
            fault ->
                stack.explain(
                    output.failed(residual.error(fault, null), residual.culprit(fault))))) {
      return;
    }
    context.backends().finish();
    boolean isTimed = decision.timed() || profile.isOn();
    long start = isTimed ? System.nanoTime() : 0;
    Phase outer = context.state().enter(Phase.KERNELS);
    try {
      if (executable == null && races != null && races.mustWatch(request, version, launch)) {
        watch(races, request, output);
      } else if (executable == null && needsIr(request)) {
        output.run(
            version.interpreter(() -> {
              context.state().lock().poll();
              TruffleSafepoint.poll(null);
            }),
            launch,
            residual);
      } else if (executable == null) {
        interpret(request, output);
      } else if (debugged
          && residual.origin() != Residual.Origin.DERIVED
          && context.debugger().pausesOnErrors()) {
        ErrorReplay.run(context, request, output, () -> output.run(executable, launch, residual));
      } else if (frames != null && !request.kernel().isLibrary()) {
        frames.within(
            request.site().node(),
            List.of(
                new NativeFrames.Frame(
                    residual.kernel().name(),
                    residual.kernel().definition(),
                    residual.kernel().definition())),
            _ -> output.run(executable, launch, residual));
      } else {
        output.run(executable, launch, residual);
      }
    } finally {
      context.state().enter(outer);
      long nanos = isTimed ? System.nanoTime() - start : 0;
      if (profile.isOn()) {
        version.profile().ran(decision.backend(), nanos);
      }
      if (decision.timed()) {
        version.placement().ran(decision, launch.items(), nanos);
      }
      output.writeTo(context.console());
    }
  }

  /**
   * A tool that watches the source gets derivatives from ordinary code's method, whose last digits
   * may differ.
   */
  private boolean needsIr(LaunchRequest request) {
    return switch (request.residual().origin()) {
      case SOURCE -> false;
      case DERIVATIVES_INSIDE ->
          !context.debugger().claims(request.kernel().code(), request.residual().functions());
      case DERIVED -> true;
    };
  }

  boolean isTraced() {
    return context.state().trace() != null;
  }

  public LoopKernels loopKernels() {
    return traced;
  }

  /** Before any work-item runs, so that every backend refuses the same launches. */
  private static void checkWritable(Residual residual, Launch launch) {
    for (int id : residual.changedIds()) {
      launch.arrays().get(id).storage().checkWritable();
    }
  }

  private void interpret(LaunchRequest request, LaunchOutput output) {
    showLinesToDebugger(request, output);
    Runnable work = () -> new InterpretedLaunch(context, request, output, null).run();
    // Groups have threads of their own.
    if (request.residual().kernel().group().isEmpty()) {
      work.run();
    } else {
      context.state().lock().exclusively(work);
    }
  }

  /** Another thread's accesses would be taken for the kernel's. */
  private void watch(RaceChecks checks, LaunchRequest request, LaunchOutput output) {
    showLinesToDebugger(request, output);
    context.state().lock().exclusively(() -> checks.watch(request, output));
  }

  private void showLinesToDebugger(LaunchRequest request, LaunchOutput output) {
    if (request.residual().kernel().group().isEmpty() && context.debugger().isAttached()) {
      output.writeAtOnce(context.console());
    }
  }

  @Override
  public void finish() {
    context.backends().eraseProgress();
    context.backends().finish();
  }

  @Override
  public boolean hasUsedGpu() {
    return context.backends().hasOpenedGpu();
  }

  @Override
  public BackendKind backend() {
    return choice.kind();
  }

  @Override
  public boolean compilesKernels() {
    return choice.compilesKernels();
  }

  @Override
  public boolean awaitCompiler() {
    return choice.awaitCompiler();
  }

  @Override
  public boolean isDebugged() {
    return context.debugger().isAttached();
  }

  public Profile profile() {
    return profile;
  }
}
