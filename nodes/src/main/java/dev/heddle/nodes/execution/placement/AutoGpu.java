package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Warning;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Kernel;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The GPU as {@code auto} uses it. Nobody asked for it, so a failure to open it, or to compile or
 * load a kernel for it, is no error: the work stays on the CPU, with one warning.
 */
final class AutoGpu {
  private static final String ALL = "kernels stay";

  private final Supplier<Optional<Backend>> opener;
  private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();
  private final Consumer<Warning> warnings;
  private volatile @Nullable Backend backend;
  private boolean isOpened;

  AutoGpu(Supplier<Optional<Backend>> opener, Consumer<Warning> warnings) {
    this.opener = opener;
    this.warnings = warnings;
  }

  /** May run on the compiler thread. Empty, without a word, if there is no GPU to use. */
  Optional<Backend.Executable> compile(Kernel kernel, Launch launch, Profile.Entry profile) {
    Backend gpu = open();
    if (gpu == null) {
      return Optional.empty();
    }
    return attempt(
            subject(kernel), () -> profile.compiling(BackendKind.CUDA, () -> gpu.compile(kernel)))
        .filter(executable -> prepare(kernel, executable, launch, profile));
  }

  boolean exists() {
    return open() != null;
  }

  private synchronized @Nullable Backend open() {
    if (!isOpened) {
      isOpened = true;
      backend = attempt(ALL, opener).flatMap(opened -> opened).orElse(null);
    }
    return backend;
  }

  /** Compiles what else this launch needs. False if the kernel must stay on the CPU from now on. */
  boolean prepare(
      Kernel kernel, Backend.Executable executable, Launch launch, Profile.Entry profile) {
    Backend gpu = backend;
    return gpu != null
        && attempt(ALL, gpu::suitsAuto).orElse(false)
        && attempt(subject(kernel), () -> profile.prepared(BackendKind.CUDA, executable, launch))
            .isPresent();
  }

  private static String subject(Kernel kernel) {
    return kernel.definition().source().isInternal()
        ? "an array operation stays"
        : "the kernel `" + kernel.name() + "` stays";
  }

  /** The work must wait for no launch, since it would take that launch's error for its own. */
  private <T> Optional<T> attempt(String subject, Supplier<T> work) {
    try {
      return Optional.of(work.get());
    } catch (HeddleError e) {
      note(subject, "because " + e.sentence(), e.hint());
    } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError e) {
      note(
          subject,
          "because of a bug in Heddle: " + e.toString().lines().findFirst().orElseThrow(),
          "`--backend=cuda` shows where it is");
    }
    return Optional.empty();
  }

  private void note(String subject, String reason, @Nullable String hint) {
    if (warnedOf.add(subject)) {
      warnings.accept(new Warning(null, subject + " on the CPU, " + reason, hint));
    }
  }
}
