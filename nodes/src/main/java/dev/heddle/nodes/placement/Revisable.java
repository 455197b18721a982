package dev.heddle.nodes.placement;

import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Kernel;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A placement in a REPL session, where the backend may change and a kernel's code be asked for. */
final class Revisable implements Placement {
  private final Backends backends;
  private final Kernel kernel;
  private final Supplier<Placement> placer;
  private final Map<String, Placement> byBackend = new HashMap<>();
  private @Nullable Specimen specimen;

  /** {@code placer} places the kernel on the backend that is chosen when it is called. */
  Revisable(Backends backends, Kernel kernel, Supplier<Placement> placer) {
    this.backends = backends;
    this.kernel = kernel;
    this.placer = placer;
  }

  private Placement current() {
    return byBackend.computeIfAbsent(backends.choice(), _ -> placer.get());
  }

  @Override
  public Choice choose(Launch launch) {
    if (specimen == null) {
      specimen = Specimen.of(kernel, launch);
    }
    backends.launched(specimen);
    return current().choose(launch);
  }

  @Override
  public void ran(Choice choice, long nanos) {
    current().ran(choice, nanos);
  }
}
