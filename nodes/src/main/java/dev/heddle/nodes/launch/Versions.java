package dev.heddle.nodes.launch;

import dev.heddle.language.ir.Kernel;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.partial.LaunchValues;
import dev.heddle.nodes.partial.Residual;
import dev.heddle.nodes.partial.Signature;
import dev.heddle.nodes.placement.Placement;
import dev.heddle.nodes.placement.Profile;
import dev.heddle.nodes.value.KernelValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The versions of one kernel. The least recently used make way for new ones. */
final class Versions {
  private static final int MAX_SIGNATURES = 256;
  private static final int MAX_PER_SIGNATURE = 16;

  private final LinkedHashMap<Signature, List<Version>> bySignature =
      new LinkedHashMap<>(16, 0.75f, true);
  private @Nullable Version latest;
  private boolean warned;
  private boolean hasDropped;

  /** What evaluation left, and where it runs. */
  record Version(
      Signature signature, Residual residual, Placement placement, Profile.Entry profile) {}

  /** The version that was found last, if it suits this launch too, as it usually does. */
  @Nullable Version again(KernelValue kernel, Object[] arguments, LaunchValues values) {
    Version version = latest;
    return version != null
            && values.fit(version.signature, kernel, arguments)
            && version.residual.admits(values)
        ? version
        : null;
  }

  /** On a hit, {@code values} has gained the globals that the version reads. */
  @Nullable Version find(Signature signature, LaunchValues values) {
    for (Version version : bySignature.getOrDefault(signature, List.of())) {
      if (version.residual().admits(values)) {
        latest = version;
        return version;
      }
    }
    return null;
  }

  void add(Signature signature, Version version) {
    List<Version> versions = bySignature.computeIfAbsent(signature, _ -> new ArrayList<>());
    versions.addFirst(version);
    latest = version;
    if (versions.size() > MAX_PER_SIGNATURE) {
      versions.removeLast();
      noteDrop(version, "the types and constants of the globals that it reads keep changing");
    }
    if (bySignature.size() > MAX_SIGNATURES) {
      bySignature.pollFirstEntry();
      noteDrop(version, "each value of a `const` parameter or length makes a version");
    }
  }

  /** The results stay right, but the user should know where the time goes. */
  private void noteDrop(Version version, String cause) {
    Kernel kernel = version.residual().kernel();
    if (!hasDropped && !kernel.definition().source().isInternal()) {
      hasDropped = true;
      HeddleContext.get(null)
          .warn(
              kernel.definition(),
              "`"
                  + kernel.name()
                  + "` has more versions than are kept, so some may be compiled again",
              cause);
    }
  }

  /** True only the first time: a kernel warns once. */
  boolean shouldWarn() {
    boolean first = !warned;
    warned = true;
    return first;
  }
}
