package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;

/** A named backend, which runs every launch. */
record FixedPolicy(BackendKind backend, Backend.Executable executable, Profile.Entry profile)
    implements Policy {
  @Override
  public Decision decide(Launch launch) {
    return new Decision(backend, profile.prepared(backend, executable, launch), false);
  }

  @Override
  public void close() {
    executable.close();
  }
}
