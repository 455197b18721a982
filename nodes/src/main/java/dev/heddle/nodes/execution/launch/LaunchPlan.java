package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.monitor.Monitor;
import dev.heddle.nodes.execution.placement.Decision;
import dev.heddle.nodes.runtime.PlannedLaunch;
import dev.heddle.nodes.specialization.ArgumentPlan;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.LaunchRange;
import org.jspecify.annotations.Nullable;

/**
 * A launch that has run on the CPU, with all decided that the next one like it would decide again:
 * the version, the checks of its shapes, the range, the code and the share of each worker. Running
 * it checks, writes and calls.
 */
final class LaunchPlan implements PlannedLaunch {
  private final LaunchEnvironment context;
  private final VersionTable table;
  private final Version version;
  private final BackendKind asked;
  private final Decision decision;
  private final ArgumentPlan arguments;
  private final Backend.Plan compiled;
  private final long items;
  private final LaunchOutput failures;
  private boolean isRunning;

  private LaunchPlan(
      LaunchEnvironment context, Completed launch, ArgumentPlan arguments, Backend.Plan compiled) {
    this.context = context;
    this.arguments = arguments;
    this.compiled = compiled;
    LaunchRequest request = launch.request;
    table = VersionTable.of(request.kernel().code(), context.console());
    version = launch.match.version();
    asked = launch.asked;
    decision = launch.decision;
    items = request.range().size();
    failures = new LaunchOutput(request);
  }

  /** A launch that has just ended, under the backend that was {@code asked} for. */
  record Completed(
      LaunchRequest request, Specializations.Match match, BackendKind asked, Decision decision) {}

  /** See {@link ArgumentPlan} for the parameters. Null if the launch cannot have a plan. */
  static @Nullable LaunchPlan of(
      LaunchEnvironment context, Completed launch, Object[] given, int[] order) {
    Backend.Executable executable = launch.decision.executable();
    LaunchRequest request = launch.request;
    if (executable == null || launch.decision.isGpu() || context.debugger().isAttached()) {
      return null;
    }
    for (NdArray array : request.arrays()) {
      if (!array.isInPlace()) {
        return null;
      }
    }
    Version version = launch.match.version();
    ArgumentPlan arguments =
        new ArgumentPlan(
            version.signature(),
            version.residual(),
            launch.match.values(),
            request.kernel(),
            given,
            order,
            request.arguments());
    LaunchRange range = request.range();
    Backend.Plan compiled =
        executable.plan(
            new Launch(
                range.starts(),
                range.extents(),
                arguments.words(),
                arguments.arrays(),
                version.profile().traffic()));
    arguments.forgetArrays();
    return compiled == null ? null : new LaunchPlan(context, launch, arguments, compiled);
  }

  /** Whether another thread is in the middle of it. */
  boolean isRunning() {
    return isRunning;
  }

  /** Runs a call, unless it needs another plan. */
  boolean run(Closure body, Object[] given) {
    if (arguments.takeArguments(body, given)) {
      return run();
    }
    arguments.forgetArrays();
    return false;
  }

  @Override
  public void setArray(int number, NdArray array) {
    arguments.setArray(number, array);
  }

  @Override
  public void setScalar(int number, long bits) {
    arguments.setScalar(number, bits);
  }

  @Override
  public boolean run() {
    isRunning = true;
    try {
      return arguments.takeGlobals()
          && table.use(version)
          && version.placement().repeats(asked, items)
          && !context.debugger().isAttached()
          && execute();
    } finally {
      isRunning = false;
      arguments.forgetArrays();
    }
  }

  private boolean execute() {
    Residual residual = version.residual();
    residual.checkOverlap(arguments.arrays());
    context.backends().finish();
    long start = decision.timed() ? System.nanoTime() : 0;
    Outcome outcome;
    try (var _ = Monitor.launch(residual.kernel().name(), BackendKind.CPU, items)) {
      outcome = compiled.run();
    }
    if (outcome == null) {
      return false;
    }
    if (decision.timed()) {
      version.placement().ran(decision, items, System.nanoTime() - start);
    }
    failures.check(outcome, residual, null);
    return true;
  }
}
