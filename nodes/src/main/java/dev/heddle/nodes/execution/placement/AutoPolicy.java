package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code auto}. Small launches are interpreted while LLVM works on another thread, and a kernel
 * that has kept the CPU busy is compiled for the GPU likewise. A move changes only what the
 * language leaves open, such as the bits of a {@code @fastmath} kernel or a float {@code inc}.
 */
final class AutoPolicy implements Policy {
  /**
   * In IR statements; the interpreter runs this many in less time than LLVM needs for any kernel.
   */
  private static final long SMALL_WORK = 20_000;

  /** What an interpreted launch costs besides its work-items, so that many tiny ones count too. */
  private static final long WORK_PER_LAUNCH = 500;

  private final Backends backends;
  private final BackendChoice choice;
  private final AutoGpu autoGpu;
  private final Kernel kernel;
  private final Profile.Entry profile;
  private final int statements;
  private final boolean isPredictable;
  private final OffloadCostModel costs;
  private long interpretedWork;
  private CompileQueue.@Nullable Task<Backend.Executable> cpu;
  private CompileQueue.@Nullable Task<Optional<Backend.Executable>> gpu;
  private boolean staysOnCpu;
  private long bytesToMove;

  AutoPolicy(Backends backends, BackendChoice choice, Kernel kernel, Profile.Entry profile) {
    this.backends = backends;
    this.choice = choice;
    autoGpu = backends.autoGpu();
    this.kernel = kernel;
    this.profile = profile;
    statements = Math.max(1, Statement.all(kernel.body()).size());
    // A loop may run for any time, and barriers need threads. The library interprets its own small
    // work.
    isPredictable =
        !kernel.definition().source().isInternal()
            && kernel.group().isEmpty()
            && !kernel.hasLoops();
    costs = new OffloadCostModel(statements, backends.threads());
  }

  @Override
  public Decision decide(Launch launch) {
    long items = launch.items();
    boolean isSmall = isSmall(items);
    // The interpreter never fuses, so `@fastmath` bits would depend on when LLVM happens to finish.
    if (isSmall && !kernel.fastMath() && (cpu == null || !cpu.isDone())) {
      interpretedWork += items * statements + WORK_PER_LAUNCH;
      if (cpu == null && interpretedWork > SMALL_WORK) {
        cpu = backends.compileLater(kernel, launch, profile);
      }
      return Decision.INTERPRETER;
    }
    if (!choice.awaitCompiler()) {
      return Decision.INTERPRETER;
    }
    Backend.Executable onCpu = cpu();
    bytesToMove = onCpu.bytesAway(launch);
    if (isSmall && bytesToMove == 0 && !profile.isOn()) {
      // It is over before a GPU could begin, and timing it would be much of its cost.
      return new Decision(BackendKind.CPU, onCpu, false);
    }
    Backend.Executable onGpu = gpu(launch);
    if (onGpu != null
        && launch.arrays().stream().noneMatch(array -> array.storage().staysOnHost())) {
      long upload = onGpu.bytesAway(launch);
      if (costs.prefersGpu(items, upload, bytesToMove) && admits(onGpu, launch)) {
        bytesToMove = upload;
        return new Decision(BackendKind.CUDA, onGpu, costs.needsGpuTime(items));
      }
    }
    return new Decision(
        BackendKind.CPU, profile.prepared(BackendKind.CPU, onCpu, launch), !staysOnCpu);
  }

  @Override
  public Decision follow(Launch launch, Decision leader) {
    if (leader.isGpu() && !staysOnCpu) {
      if (gpu == null) {
        gpu = backends.later(() -> autoGpu.compile(kernel, launch, profile));
      }
      Backend.Executable onGpu = gpu.await().orElse(null);
      if (onGpu != null && admits(onGpu, launch)) {
        return new Decision(BackendKind.CUDA, onGpu, false);
      }
    }
    return new Decision(BackendKind.CPU, profile.prepared(BackendKind.CPU, cpu(), launch), false);
  }

  /** Whether the GPU has code and room for this launch. Code that has failed is not tried again. */
  private boolean admits(Backend.Executable onGpu, Launch launch) {
    if (!autoGpu.prepare(kernel, onGpu, launch, profile)) {
      staysOnCpu = true;
      return false;
    }
    return onGpu.reserve(launch);
  }

  private Backend.Executable cpu() {
    if (cpu == null) {
      cpu = new CompileQueue.Task<>(() -> backends.compile(BackendKind.CPU, kernel, profile));
    }
    return cpu.await();
  }

  /** Null until it is worth having and ready, or if there is no GPU. */
  private Backend.@Nullable Executable gpu(Launch launch) {
    boolean isUrgent = costs.justifiesWaiting(launch.items());
    if (gpu == null && (isUrgent || costs.justifiesCompiling())) {
      gpu = backends.later(() -> autoGpu.compile(kernel, launch, profile));
    }
    if (staysOnCpu || gpu == null || !(isUrgent || gpu.isDone())) {
      return null;
    }
    Backend.Executable onGpu = gpu.await().orElse(null);
    staysOnCpu = onGpu == null;
    return onGpu;
  }

  private boolean isSmall(long items) {
    return isPredictable && items <= SMALL_WORK / statements;
  }

  @Override
  public boolean repeats(long items) {
    bytesToMove = 0;
    return staysOnCpu
        || isSmall(items)
        || !(gpu != null || costs.justifiesCompiling() || costs.justifiesWaiting(items));
  }

  @Override
  public void ran(Decision decision, long items, long nanos) {
    costs.measured(decision.isGpu(), items, bytesToMove, nanos);
  }

  @Override
  public void close() {
    if (cpu != null) {
      cpu.discard(Backend.Executable::close);
    }
    if (gpu != null) {
      gpu.discard(compiled -> compiled.ifPresent(Backend.Executable::close));
    }
  }
}
