package dev.heddle.nodes.execution.launch;

import dev.heddle.language.backend.Launch;
import dev.heddle.language.interpreter.IrInterpreter;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.range.RaceProver;
import dev.heddle.nodes.execution.placement.Placement;
import dev.heddle.nodes.execution.placement.Profile;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.specialization.Signature;
import org.jspecify.annotations.Nullable;

/** A kernel that has been evaluated for one signature, and where it runs. */
final class Version {
  private final Signature signature;
  private final Residual residual;
  private final Placement placement;
  private final Profile.Entry profile;

  /** By its table's clock; negative once it has been dropped. */
  long lastUsed;

  private @Nullable IrInterpreter interpreter;
  private @Nullable RaceProver raceProver;

  Version(Signature signature, Residual residual, Placement placement, Profile.Entry profile) {
    this.signature = signature;
    this.residual = residual;
    this.placement = placement;
    this.profile = profile;
  }

  Signature signature() {
    return signature;
  }

  Residual residual() {
    return residual;
  }

  Placement placement() {
    return placement;
  }

  /** For IR that the source does not stand for. */
  IrInterpreter interpreter(Runnable poll) {
    if (interpreter == null) {
      interpreter = new IrInterpreter(residual.kernel(), poll);
    }
    return interpreter;
  }

  /** False also where it cannot tell. */
  boolean isRaceFree(Launch launch) {
    Kernel eager = residual.eager();
    if (raceProver == null && eager != null) {
      raceProver = new RaceProver(eager);
    }
    return raceProver != null && raceProver.isRaceFree(launch);
  }

  Profile.Entry profile() {
    return profile;
  }

  /** Unloads its code now, since the garbage collector may not come for thousands more. */
  void drop() {
    lastUsed = -1;
    placement.close();
  }
}
