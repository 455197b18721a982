package dev.heddle.nodes.execution.launch;

import dev.heddle.language.ir.Kernel;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.specialization.LaunchValues;
import dev.heddle.nodes.specialization.Signature;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.KernelValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The versions of one kernel. The least recently used make way for new ones. */
final class VersionTable implements KernelCode.Versions {
  private static final int MAX_SIGNATURES = 256;
  private static final int MAX_PER_SIGNATURE = 16;
  private static final Comparator<Version> BY_USE =
      Comparator.comparingLong(version -> version.lastUsed);

  private final Console console;
  private final Map<Signature, List<Version>> bySignature = new HashMap<>();
  private @Nullable Version latest;
  private long clock;
  private boolean warned;
  private boolean hasDropped;

  private VersionTable(Console console) {
    this.console = console;
  }

  static VersionTable of(KernelCode code, Console console) {
    if (code.versions() instanceof VersionTable table) {
      return table;
    }
    VersionTable table = new VersionTable(console);
    code.setVersions(table);
    return table;
  }

  /** The version that was used last, if it suits this launch too, as it usually does. */
  @Nullable Version again(KernelValue kernel, Object[] arguments, LaunchValues values) {
    Version version = latest;
    return version != null
            && values.fit(version.signature(), kernel, arguments)
            && version.residual().admits(values)
        ? version
        : null;
  }

  /** On a hit, {@code values} has gained the globals that the version reads. */
  @Nullable Version find(Signature signature, LaunchValues values) {
    for (Version version : bySignature.getOrDefault(signature, List.of())) {
      if (version.residual().admits(values)) {
        use(version);
        return version;
      }
    }
    return null;
  }

  /** False if it has been dropped. */
  boolean use(Version version) {
    if (version.lastUsed < 0) {
      return false;
    }
    version.lastUsed = ++clock;
    latest = version;
    return true;
  }

  void add(Version version) {
    List<Version> versions =
        bySignature.computeIfAbsent(version.signature(), _ -> new ArrayList<>());
    versions.addFirst(version);
    use(version);
    if (versions.size() > MAX_PER_SIGNATURE) {
      Version oldest = Collections.min(versions, BY_USE);
      versions.remove(oldest);
      oldest.drop();
      noteDrop(version, "the types and constants of the globals that it reads keep changing");
    }
    if (bySignature.size() > MAX_SIGNATURES) {
      List<Version> oldest =
          Collections.min(
              bySignature.values(),
              Comparator.comparing(each -> Collections.max(each, BY_USE), BY_USE));
      bySignature.remove(oldest.getFirst().signature());
      oldest.forEach(Version::drop);
      noteDrop(version, "each value of a `const` parameter or length makes a version");
    }
  }

  /** The results stay right, but the user should know where the time goes. */
  private void noteDrop(Version version, String cause) {
    Kernel kernel = version.residual().kernel();
    if (!hasDropped && !kernel.definition().source().isInternal()) {
      hasDropped = true;
      console.warn(
          kernel.definition(),
          "`" + kernel.name() + "` has more versions than are kept, so some may be compiled again",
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
