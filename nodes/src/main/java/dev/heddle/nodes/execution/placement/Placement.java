package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Kernel;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the launches of one version of a kernel run, and the code that they have needed there. */
public final class Placement implements AutoCloseable {
  private final Backends backends;
  private final BackendChoice choice;
  private final Dumps dumps;
  private final Kernel kernel;
  private final @Nullable Kernel source;
  private final Profile.Entry profile;

  /** The REPL can change the backend. */
  private final Map<BackendKind, Policy> policies = new EnumMap<>(BackendKind.class);

  private Policy policy = _ -> Decision.INTERPRETER;
  private @Nullable BackendKind policyKind;
  private CompileQueue.@Nullable Task<Backend.Executable> early;
  private @Nullable LaunchSample sample;
  private boolean isDumped;

  /** {@code source} is only for the dump. */
  public Placement(
      Backends backends,
      BackendChoice choice,
      Dumps dumps,
      Kernel kernel,
      @Nullable Kernel source,
      Profile.Entry profile) {
    this.backends = backends;
    this.choice = choice;
    this.dumps = dumps;
    this.kernel = kernel;
    this.source = source;
    this.profile = profile;
  }

  /** Fails if the backend that was asked for is missing. The first launch does it otherwise. */
  public void open() {
    if (policyKind != choice.kind()) {
      BackendKind kind = choice.narrowed();
      policy = policies.computeIfAbsent(kind, this::policyFor);
      policyKind = kind;
    }
  }

  private Policy policyFor(BackendKind kind) {
    return switch (kind) {
      case INTERP -> _ -> Decision.INTERPRETER;
      case AUTO -> new AutoPolicy(backends, choice, kernel, profile);
      case CPU, CUDA -> new FixedPolicy(kind, backends.compile(kind, kernel, profile), profile);
    };
  }

  public Decision decide(Launch launch) {
    prepare(launch);
    return policy.decide(launch);
  }

  /** For a launch that finishes the work of {@code leader}, and belongs where its data is. */
  public Decision follow(Launch launch, Decision leader) {
    prepare(launch);
    return policy.follow(launch, leader);
  }

  /** For a launch that a tool must watch, whatever the backend. */
  public Decision interpreted(Launch launch) {
    dump(launch);
    return Decision.INTERPRETER;
  }

  private void prepare(Launch launch) {
    open();
    dump(launch);
  }

  private void dump(Launch launch) {
    // PTX is compiled for what a launch's numbers allow, so the dump waits for the first.
    if (!isDumped) {
      isDumped = true;
      dumps.dump(source, kernel, launch);
    }
    if (dumps.keepsSamples()) {
      sample = sample == null ? LaunchSample.of(kernel, launch) : sample;
      dumps.launched(sample);
    }
  }

  /** For a loop of ordinary code, which stays on the CPU under any backend. */
  public Decision onHost(Launch launch) {
    if (!choice.compilesKernels() || !choice.awaitCompiler()) {
      return Decision.INTERPRETER;
    }
    if (!isDumped) {
      isDumped = true;
      dumps.dump(source, kernel, launch);
    }
    return early != null
        ? new Decision(BackendKind.CPU, early.await(), false)
        : policies.computeIfAbsent(BackendKind.CPU, this::policyFor).decide(launch);
  }

  /** Null until another thread has compiled the kernel for the CPU, which the first call starts. */
  public @Nullable Decision ifCompiled(Launch launch) {
    if (early == null) {
      early = backends.compileLater(kernel, launch, profile);
    }
    return early.isDone() && choice.awaitCompiler()
        ? new Decision(BackendKind.CPU, early.await(), false)
        : null;
  }

  /**
   * Whether a launch of so many work-items that has run on the CPU is to run there again, with its
   * arrays in the host's memory, while {@code --backend} is still {@code asked}.
   */
  public boolean repeats(BackendKind asked, long items) {
    if (choice.kind() != asked || !policy.repeats(items)) {
      return false;
    }
    if (sample != null) {
      dumps.launched(sample);
    }
    return true;
  }

  /** After a launch that was timed. */
  public void ran(Decision decision, long items, long nanos) {
    policy.ran(decision, items, nanos);
  }

  /** Unloads its code. */
  @Override
  public void close() {
    policies.values().forEach(Policy::close);
    if (early != null) {
      early.discard(Backend.Executable::close);
    }
  }
}
