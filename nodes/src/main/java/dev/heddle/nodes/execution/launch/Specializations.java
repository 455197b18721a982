package dev.heddle.nodes.execution.launch;

import dev.heddle.language.backend.Launch;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.execution.placement.Placement;
import dev.heddle.nodes.execution.placement.Profile;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.specialization.LaunchValues;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.specialization.Signature;
import dev.heddle.nodes.specialization.Specializer;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Finds the version of a kernel that suits a launch, or has one made. */
final class Specializations {
  private final Console console;
  private final Supplier<Specializer> specializer;
  private final BiFunction<Residual, Profile.Entry, Placement> placer;
  private final Profile profile;

  /** Several kernels of the prelude may run one function, which warns once. */
  private final Set<Span> widened = new HashSet<>();

  /** The version for some arguments, and what they pass to it. */
  record Match(Version version, LaunchValues values) {
    Launch over(LaunchRange range) {
      return new Launch(
          range.starts(),
          range.extents(),
          values.words(),
          values.arrays(),
          version.profile().traffic());
    }
  }

  Specializations(
      Console console,
      Supplier<Specializer> specializer,
      BiFunction<Residual, Profile.Entry, Placement> placer,
      Profile profile) {
    this.console = console;
    this.specializer = specializer;
    this.placer = placer;
    this.profile = profile;
  }

  VersionTable table(KernelValue kernel) {
    return VersionTable.of(kernel.code(), console);
  }

  Match match(KernelValue kernel, CallSite site, Object[] arguments) {
    LaunchValues values = new LaunchValues();
    Version version = table(kernel).again(kernel, arguments, values);
    if (version == null) {
      values = new LaunchValues();
      version = find(kernel, site, values.describe(kernel, arguments), values);
    }
    return new Match(version, values);
  }

  Version find(KernelValue kernel, CallSite site, Signature signature, LaunchValues values) {
    Version version = table(kernel).find(signature, values);
    if (version == null) {
      version = specialize(kernel, site, signature, values);
      table(kernel).add(version);
    }
    return version;
  }

  /** For a kernel that derivatives have made. It belongs to no table. */
  Version derived(Signature signature, Residual residual) {
    Profile.Entry entry = profile.entry(residual.kernel());
    return new Version(signature, residual, placer.apply(residual, entry), entry);
  }

  private Version specialize(
      KernelValue kernel, CallSite site, Signature signature, LaunchValues values) {
    Residual residual;
    try {
      residual = specializer.get().specialize(kernel, signature, values);
    } catch (HeddleError error) {
      throw error.span() == null || kernel.isLibrary()
          ? error
          : error.via("in kernel `" + kernel.code().name() + "`, launched at " + site.span());
    }
    Span widening = residual.widening();
    if (widening != null
        && (kernel.isLibrary() ? widened.add(widening) : table(kernel).shouldWarn())) {
      console.warn(
          widening,
          "an f64 operand widens an f32 one, so this is computed in f64",
          "convert the f64 with `f32(...)`, or write `f64(...)` around the f32 if that is meant");
    }
    Profile.Entry entry = profile.entry(residual.kernel());
    Placement placement = placer.apply(residual, entry);
    // One of the prelude's may never need a backend, or only one that it need not wait for.
    if (!kernel.isLibrary()) {
      placement.open();
    }
    return new Version(signature, residual, placement, entry);
  }
}
