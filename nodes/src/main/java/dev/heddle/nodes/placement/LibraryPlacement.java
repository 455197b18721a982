package dev.heddle.nodes.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Kernel;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * For a kernel of the prelude, which may never need a backend, or only one that it need not wait
 * for.
 */
public final class LibraryPlacement implements Placement {
  private final Backends backends;
  private final Kernel kernel;
  private final Profile.Entry profile;
  private final boolean interpreted;
  private @Nullable Placement placed;
  private @Nullable CompletableFuture<Backend.Executable> early;

  public LibraryPlacement(
      Backends backends, Kernel kernel, Profile.Entry profile, boolean interpreted) {
    this.backends = backends;
    this.kernel = kernel;
    this.profile = profile;
    this.interpreted = interpreted;
  }

  private Placement placed() {
    if (placed == null) {
      placed = backends.place(kernel, profile, interpreted);
    }
    return placed;
  }

  @Override
  public Choice choose(Launch launch) {
    return placed().choose(launch);
  }

  @Override
  public Choice follow(Launch launch, Choice leader) {
    return placed().follow(launch, leader);
  }

  @Override
  public void ran(Choice choice, long nanos) {
    placed().ran(choice, nanos);
  }

  /** Null until another thread has compiled the kernel for the CPU, which the first call starts. */
  public @Nullable Choice ifCompiled(Launch launch) {
    if (early == null) {
      early =
          backends.later(() ->
              profile.prepared(
                  Backends.CPU, backends.compile(Backends.CPU, kernel, profile), launch));
    }
    return early.isDone() && backends.awaitCompiler()
        ? new Choice(Backends.CPU, Automatic.await(early), false)
        : null;
  }
}
