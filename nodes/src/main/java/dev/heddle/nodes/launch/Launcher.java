package dev.heddle.nodes.launch;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.HeddleOptions;
import dev.heddle.nodes.call.Trail;
import dev.heddle.nodes.element.ElementSet;
import dev.heddle.nodes.element.Planner;
import dev.heddle.nodes.partial.LaunchValues;
import dev.heddle.nodes.partial.PartialEvaluator;
import dev.heddle.nodes.partial.Residual;
import dev.heddle.nodes.partial.Signature;
import dev.heddle.nodes.placement.Backends;
import dev.heddle.nodes.placement.LibraryPlacement;
import dev.heddle.nodes.placement.Placement;
import dev.heddle.nodes.placement.Profile;
import dev.heddle.nodes.races.RaceCheck;
import dev.heddle.nodes.tree.HeddleNode;
import dev.heddle.nodes.value.KernelValue;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes a kernel call from its arguments to its end. */
public final class Launcher {
  private final HeddleContext context;
  private final Backends backends;
  private final Profile profile;
  private final @Nullable RaceChecks races;
  private final Planner planner;

  /** Several kernels of the prelude may run one function, which warns once. */
  private final Set<Span> widened = new HashSet<>();

  /** A guess at where an element kernel will run, so that usually only one plan is made. */
  private boolean elementsRanOnGpu;

  public Launcher(HeddleContext context) {
    this.context = context;
    backends = new Backends(context);
    profile = new Profile(context.env().getOptions().get(HeddleOptions.PROFILE));
    races = RaceChecks.of(context.env());
    planner = new Planner(context.env().getOptions().get(HeddleOptions.THREADS));
    elementsRanOnGpu = context.env().getOptions().get(HeddleOptions.BACKEND).equals("cuda");
  }

  /** Only code from a debugger can get as far as failing this. */
  public void checkIdle() {
    if (context.workItem() != null) {
      CompilerDirectives.transferToInterpreter();
      throw HeddleError.rule("a kernel cannot be launched while another one runs");
    }
  }

  /** Takes what the kernel's binder would give. If {@code interpreted}, no backend is asked. */
  @TruffleBoundary
  public void launchBound(
      KernelValue kernel, HeddleNode site, Object[] arguments, Trail trail, boolean interpreted) {
    KernelCode code = kernel.code();
    if (code.isElementKernel()) {
      launchElements(kernel, site, arguments, trail);
      return;
    }
    Match match = match(kernel, site, arguments);
    Residual residual = match.version.residual();
    List<NdArray> arrays = match.values.arrays();
    LaunchRange range = kernel.range();
    if (range == null) {
      range = LaunchRange.of(code, arrays, residual.writtenIds());
    }
    residual.checkOverlap(arrays);
    if (range.size() == 0) {
      return;
    }
    if (residual.usesShared()) {
      range.requireWholeGroups(code, kernel.group());
    }
    Launch launch = match.over(range);
    Request request = new Request(kernel, site, arguments, arrays, range, residual, null);
    run(
        request,
        match.version,
        launch,
        interpreted ? Placement.Choice.INTERPRETER : choose(request, match.version, launch),
        trail);
  }

  /** The version for some arguments, and what they pass to it. */
  private record Match(Versions.Version version, LaunchValues values) {
    Launch over(LaunchRange range) {
      return new Launch(
          range.starts(),
          range.extents(),
          values.words(),
          values.arrays(),
          version.profile().traffic());
    }
  }

  private Match match(KernelValue kernel, HeddleNode site, Object[] arguments) {
    LaunchValues values = new LaunchValues();
    Versions.Version version = kernel.code().versions().again(kernel, arguments, values);
    if (version == null) {
      values = new LaunchValues();
      version = version(kernel, site, values.describe(kernel, arguments), values);
    }
    return new Match(version, values);
  }

  private void launchElements(
      KernelValue kernel, HeddleNode site, Object[] arguments, Trail trail) {
    LaunchRange given = kernel.range();
    ElementSet set = new ElementSet(kernel.code(), given == null ? -1 : given.size(), arguments);
    LaunchValues values = new LaunchValues();
    Versions.Version version =
        version(kernel, site, values.describe(kernel, arguments, set), values);

    Residual residual = version.residual();
    set.checkMaps(planner.maps(), residual::writesParameter);
    residual.checkOverlap(values.arrays());
    if (set.count() == 0) {
      return;
    }

    ElementLaunch elements = new ElementLaunch(planner, set, values, version, elementsRanOnGpu);
    LaunchRange range = new LaunchRange(new long[1], new long[] {set.count()});
    Request request =
        new Request(kernel, site, arguments, values.arrays(), range, residual, elements);
    Launch launch = elements.launch();
    Placement.Choice choice = choose(request, version, launch);
    if (elements.adaptTo(choice)) {
      launch = elements.launch();
      if (choice.isGpu()) {
        // A GPU's cut takes more memory, and may need other code. Either cut is right anywhere.
        Placement.Choice confirmed = version.placement().follow(launch, choice);
        choice = confirmed.isGpu() ? choice : confirmed;
      }
    }
    elementsRanOnGpu = choice.isGpu();
    run(request, version, launch, choice, trail);
    elements.complete(context, site, trail, choice);
  }

  /** Runs a pass that completes an element kernel's sums, where that kernel has just run. */
  void launchAfter(
      Placement.Choice leader,
      KernelValue pass,
      LaunchRange range,
      HeddleNode site,
      Object[] arguments,
      Trail trail) {
    Match match = match(pass, site, arguments);
    Versions.Version version = match.version;
    Launch launch = match.over(range);
    Request request =
        new Request(pass, site, arguments, launch.arrays(), range, version.residual(), null);
    Placement.Choice choice =
        leader.executable() == null ? leader : version.placement().follow(launch, leader);
    run(request, version, launch, choice, trail);
  }

  /**
   * Runs a kernel of the prelude on the CPU if its code is there, and else has that compiled
   * meanwhile.
   */
  public boolean launchIfCompiled(
      KernelValue kernel, HeddleNode site, Object[] arguments, Trail trail) {
    Match match = match(kernel, site, arguments);
    Versions.Version version = match.version;
    LaunchRange range = Objects.requireNonNull(kernel.range());
    Launch launch = match.over(range);
    Placement.Choice choice = ((LibraryPlacement) version.placement()).ifCompiled(launch);
    if (choice != null) {
      run(
          new Request(kernel, site, arguments, launch.arrays(), range, version.residual(), null),
          version,
          launch,
          choice,
          trail);
    }
    return choice != null;
  }

  /** Checks and evaluates a kernel, without running it. */
  public Residual evaluate(KernelValue kernel, HeddleNode site, Object[] arguments) {
    return match(kernel, site, arguments).version.residual();
  }

  private Versions.Version version(
      KernelValue kernel, HeddleNode site, Signature signature, LaunchValues values) {
    Versions versions = kernel.code().versions();
    Versions.Version version = versions.find(signature, values);
    if (version == null) {
      version = specialize(kernel, signature, values, site);
      versions.add(signature, version);
    }
    return version;
  }

  private Placement.Choice choose(Request request, Versions.Version version, Launch launch) {
    return races == null
            && context.debugging().claims(request.kernel().code(), request.residual().functions())
        ? Placement.Choice.INTERPRETER
        : version.placement().choose(launch);
  }

  private void run(
      Request request,
      Versions.Version version,
      Launch launch,
      Placement.Choice choice,
      Trail trail) {
    Residual residual = request.residual();
    if (context.boundary().loans().isInUse()) {
      checkWritable(residual, launch);
    }
    Backend.Executable executable = choice.executable();
    LaunchOutput output =
        new LaunchOutput(request.kernel(), request.range(), request.site().span());
    // An error that surfaces late could be thrown at a debugger that reads an array, and be lost.
    boolean debugged = context.debugging().isAttached();
    if (executable != null
        && choice.isGpu()
        && !debugged
        && !choice.timed()
        && !profile.isOn()
        && executable.enqueue(
            launch,
            fault ->
                trail.explain(
                    output.failed(residual.error(fault, null), residual.culprit(fault))))) {
      return;
    }
    finish();
    boolean isTimed = choice.timed() || profile.isOn();
    long start = isTimed ? System.nanoTime() : 0;
    try {
      if (executable == null) {
        interpret(request, output);
      } else if (debugged && context.debugging().pausesOnErrors()) {
        Replay.run(request, output, () -> output.run(executable, launch, residual));
      } else {
        output.run(executable, launch, residual);
      }
    } finally {
      long nanos = isTimed ? System.nanoTime() - start : 0;
      if (profile.isOn()) {
        version.profile().ran(choice.backend(), nanos);
      }
      if (choice.timed()) {
        version.placement().ran(choice, nanos);
      }
      output.writeTo(context);
    }
  }

  /** Before any work-item runs, so that every backend refuses the same launches. */
  private static void checkWritable(Residual residual, Launch launch) {
    for (int id : residual.changedIds()) {
      launch.arrays().get(id).storage().checkWritable();
    }
  }

  private void interpret(Request request, LaunchOutput output) {
    if (request.residual().kernel().group().isEmpty() && context.debugging().isAttached()) {
      output.writeAtOnce(context);
    }
    try (RaceCheck check =
        races == null || request.residual().functions().isEmpty() ? null : races.start(request)) {
      new InterpretedLaunch(request, output, check).run();
    }
  }

  private Versions.Version specialize(
      KernelValue kernel, Signature signature, LaunchValues values, HeddleNode site) {
    Residual residual;
    try {
      residual = PartialEvaluator.specialize(kernel, signature, values);
    } catch (HeddleError error) {
      throw error.span() == null || kernel.isLibrary()
          ? error
          : error.via("in kernel `" + kernel.code().name() + "`, launched at " + site.span());
    }
    Span widening = residual.widening();
    if (widening != null
        && (kernel.isLibrary() ? widened.add(widening) : kernel.code().versions().shouldWarn())) {
      context.warn(
          widening,
          "an f64 operand widens an f32 one, so this is computed in f64",
          "convert the f64 with `f32(...)`, or write `f64(...)` around the f32 if that is meant");
    }
    Profile.Entry entry = profile.entry(residual.kernel());

    return new Versions.Version(
        signature,
        residual,
        kernel.isLibrary()
            ? new LibraryPlacement(backends, residual.kernel(), entry, races != null)
            : backends.place(residual.kernel(), entry, races != null),
        entry);
  }

  /** Waits for every launch, and throws the error of one that has failed meanwhile. */
  public void finish() {
    backends.finish();
  }

  public void report() {
    if (profile.isOn()) {
      context.inform(profile.report());
    }
  }

  public Backends backends() {
    return backends;
  }
}
