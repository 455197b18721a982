package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Obstacle;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.HeddleOptions;
import org.graalvm.options.OptionValues;

/** The backend that a context has asked for, or that {@code auto} has come to mean. */
public final class BackendChoice {
  private final OptionValues options;
  private final Backends backends;
  private final Console console;
  private BackendKind kind;
  private boolean hasCompiler;

  public BackendChoice(OptionValues options, Backends backends, Console console) {
    this.options = options;
    this.backends = backends;
    this.console = console;
    kind = options.get(HeddleOptions.BACKEND);
  }

  public BackendKind kind() {
    return kind;
  }

  /** See {@link Launches#compilesKernels}. */
  public boolean compilesKernels() {
    return kind == BackendKind.AUTO
        ? hasCompiler || backends.contextObstacle(BackendKind.CPU) == null
        : kind != BackendKind.INTERP;
  }

  /** See {@link Launches#awaitCompiler}. */
  public boolean awaitCompiler() {
    if (!hasCompiler && kind == BackendKind.AUTO) {
      Obstacle obstacle = backends.obstacle(BackendKind.CPU);
      hasCompiler = obstacle == null;
      if (obstacle != null) {
        kind = BackendKind.INTERP;
        console.warn(null, "kernels are interpreted, because " + obstacle.cause(), obstacle.cure());
      }
    }
    return kind != BackendKind.INTERP;
  }

  /** Decides what {@code auto} means where it has no choice to make. */
  BackendKind narrowed() {
    boolean hasNoChoice =
        kind == BackendKind.AUTO && (options.get(HeddleOptions.DEBUG) || !compilesKernels());
    if (hasNoChoice && awaitCompiler()) {
      kind = BackendKind.CPU;
    }
    return kind;
  }

  /** A GPU that was asked for and is missing is an error, even before any launch. */
  public void check() {
    if (kind == BackendKind.CUDA) {
      backends.require(kind);
    }
  }

  /** Moves every kernel, for the REPL. */
  public void use(String name) {
    BackendKind wanted =
        BackendKind.named(name)
            .orElseThrow(() ->
                HeddleError.value("unknown backend `" + name + "`")
                    .withHint("choose auto, interp, cpu or cuda"));
    if (wanted == BackendKind.CPU || wanted == BackendKind.CUDA) {
      backends.require(wanted);
    }

    kind = wanted;
    narrowed();
  }
}
