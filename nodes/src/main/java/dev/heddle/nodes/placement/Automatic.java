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
 * that has kept the CPU busy is compiled for the GPU likewise. The results are the same everywhere.
 */
final class Automatic implements Placement {
  /**
   * In IR statements; the interpreter runs this many in less time than LLVM needs for any kernel.
   */
  private static final long SMALL_WORK = 20_000;

  /** What an interpreted launch costs besides its work-items, so that many tiny ones count too. */
  private static final long WORK_PER_LAUNCH = 500;

  private final Backends backends;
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

  Automatic(Backends backends, Kernel kernel, Profile.Entry profile, int threads) {
    this.backends = backends;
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
    if ((cpu == null || !cpu.isDone()) && isPredictable && items <= SMALL_WORK / statements) {
      interpretedWork += items * statements + WORK_PER_LAUNCH;
      if (cpu == null && interpretedWork > SMALL_WORK) {
        cpu =
            backends.later(() ->
                prepared(backends.compile(Backends.CPU, kernel, profile), Backends.CPU, launch));
      }
      return Choice.INTERPRETER;
    }
    Backend.Executable onCpu = cpu();
    bytesToMove = onCpu.bytesAway(launch);
    if (isPredictable && items <= SMALL_WORK / statements && bytesToMove == 0 && !profile.isOn()) {
      // It is over before a GPU could begin, and timing it would be much of its cost.
      return new Choice(Backends.CPU, onCpu, false);
    }
    Backend.Executable onGpu = gpu(launch);
    if (onGpu != null
        && launch.arrays().stream().noneMatch(array -> array.storage().staysOnHost())) {
      long upload = onGpu.bytesAway(launch);
      if (balance.prefersGpu(items, upload, bytesToMove) && onGpu.reserve(launch)) {
        bytesToMove = upload;

        return new Choice(
            Backends.GPU, prepared(onGpu, Backends.GPU, launch), balance.needsGpuTime(items));
      }
    }
    return new Choice(Backends.CPU, prepared(onCpu, Backends.CPU, launch), true);
  }

  @Override
  public Choice follow(Launch launch, Choice leader) {
    if (leader.isGpu()) {
      if (gpu == null) {
        gpu = backends.later(() -> backends.compileForAnyGpu(kernel, launch, profile));
      }
      Backend.Executable onGpu = await(gpu).orElse(null);
      if (onGpu != null && onGpu.reserve(launch)) {
        return new Choice(Backends.GPU, prepared(onGpu, Backends.GPU, launch), false);
      }
    }
    return new Choice(Backends.CPU, prepared(cpu(), Backends.CPU, launch), false);
  }

  private Backend.Executable cpu() {
    if (cpu == null) {
      cpu = CompletableFuture.completedFuture(backends.compile(Backends.CPU, kernel, profile));
    }
    return await(cpu);
  }

  /** So that compiling is never part of a launch's time. */
  private Backend.Executable prepared(
      Backend.Executable executable, String backend, Launch launch) {
    return profile.compiling(
        backend,
        () -> {
          executable.prepare(launch);
          return executable;
        });
  }

  /** Null until it is worth having and ready, or if there is no GPU. */
  private Backend.@Nullable Executable gpu(Launch launch) {
    boolean isUrgent = balance.justifiesWaiting(items);
    if (gpu == null && (isUrgent || balance.justifiesCompiling())) {
      gpu = backends.later(() -> backends.compileForAnyGpu(kernel, launch, profile));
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
