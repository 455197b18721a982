package dev.heddle.nodes.launch;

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
    }
    if (bySignature.size() > MAX_SIGNATURES) {
      bySignature.pollFirstEntry();
    }
  }

  /** True only the first time: a kernel warns once. */
  boolean shouldWarn() {
    boolean first = !warned;
    warned = true;
    return first;
  }
}
