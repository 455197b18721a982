package dev.heddle.nodes.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * {@code auto}. Small launches are interpreted while LLVM works on another thread, and a kernel
 * that has kept the CPU busy is compiled for the GPU likewise. A move changes only what the
 * language leaves open, such as the bits of a {@code @fastmath} kernel or a float {@code inc}.
 */
final class Automatic implements Placement {
  /**
   * In IR statements; the interpreter runs this many in less time than LLVM needs for any kernel.
   */
  private static final long SMALL_WORK = 20_000;

  /** What an interpreted launch costs besides its work-items, so that many tiny ones count too. */
  private static final long WORK_PER_LAUNCH = 500;

  private final Backends backends;
  private final AutoGpu autoGpu;
  private final Kernel kernel;
  private final Profile.Entry profile;
  private final int statements;
  private final boolean isPredictable;
  private final Balance balance;
  private long interpretedWork;
  private @Nullable CompletableFuture<Backend.Executable> cpu;
  private @Nullable CompletableFuture<Optional<Backend.Executable>> gpu;
  private long items;
  private long bytesToMove;

  Automatic(Backends backends, AutoGpu autoGpu, Kernel kernel, Profile.Entry profile, int threads) {
    this.backends = backends;
    this.autoGpu = autoGpu;
    this.kernel = kernel;
    this.profile = profile;
    statements = Math.max(1, Statement.all(kernel.body()).size());
    // A loop may run for any time, and barriers need threads. The library interprets its own small
    // work.
    isPredictable =
        !kernel.definition().source().isInternal()
            && kernel.group().isEmpty()
            && !kernel.hasLoops();
    balance = new Balance(statements, threads);
  }

  @Override
  public Choice choose(Launch launch) {
    items = launch.items();
    boolean isSmall = isPredictable && items <= SMALL_WORK / statements;
    // The interpreter never fuses, so `@fastmath` bits would depend on when LLVM happens to finish.
    if (isSmall && !kernel.fastMath() && (cpu == null || !cpu.isDone())) {
      interpretedWork += items * statements + WORK_PER_LAUNCH;
      if (cpu == null && interpretedWork > SMALL_WORK) {
        cpu =
            backends.later(() ->
                profile.prepared(
                    Backends.CPU, backends.compile(Backends.CPU, kernel, profile), launch));
      }
      return Choice.INTERPRETER;
    }
    if (!backends.awaitCompiler()) {
      return Choice.INTERPRETER;
    }
    Backend.Executable onCpu = cpu();
    bytesToMove = onCpu.bytesAway(launch);
    if (isSmall && bytesToMove == 0 && !profile.isOn()) {
      // It is over before a GPU could begin, and timing it would be much of its cost.
      return new Choice(Backends.CPU, onCpu, false);
    }
    Backend.Executable onGpu = gpu(launch);
    if (onGpu != null
        && launch.arrays().stream().noneMatch(array -> array.storage().staysOnHost())) {
      long upload = onGpu.bytesAway(launch);
      if (balance.prefersGpu(items, upload, bytesToMove) && admits(onGpu, launch)) {
        bytesToMove = upload;
        return new Choice(Backends.GPU, onGpu, balance.needsGpuTime(items));
      }
    }
    return new Choice(Backends.CPU, profile.prepared(Backends.CPU, onCpu, launch), true);
  }

  @Override
  public Choice follow(Launch launch, Choice leader) {
    if (leader.isGpu()) {
      if (gpu == null) {
        gpu = backends.later(() -> autoGpu.compile(kernel, launch, profile));
      }
      Backend.Executable onGpu = await(gpu).orElse(null);
      if (onGpu != null && admits(onGpu, launch)) {
        return new Choice(Backends.GPU, onGpu, false);
      }
    }
    return new Choice(Backends.CPU, profile.prepared(Backends.CPU, cpu(), launch), false);
  }

  /** Whether the GPU has code and room for this launch. Code that has failed is not tried again. */
  private boolean admits(Backend.Executable onGpu, Launch launch) {
    if (!autoGpu.prepare(kernel, onGpu, launch, profile)) {
      gpu = CompletableFuture.completedFuture(Optional.empty());
      return false;
    }
    return onGpu.reserve(launch);
  }

  private Backend.Executable cpu() {
    if (cpu == null) {
      cpu = CompletableFuture.completedFuture(backends.compile(Backends.CPU, kernel, profile));
    }
    return await(cpu);
  }

  /** Null until it is worth having and ready, or if there is no GPU. */
  private Backend.@Nullable Executable gpu(Launch launch) {
    boolean isUrgent = balance.justifiesWaiting(items);
    if (gpu == null && (isUrgent || balance.justifiesCompiling())) {
      gpu = backends.later(() -> autoGpu.compile(kernel, launch, profile));
    }
    return gpu != null && (isUrgent || gpu.isDone()) ? await(gpu).orElse(null) : null;
  }

  static <T> T await(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof HeddleError error ? error.copy() : e;
    }
  }

  @Override
  public void ran(Choice choice, long nanos) {
    balance.measured(choice.backend().equals(Backends.GPU), items, bytesToMove, nanos);
  }
}
