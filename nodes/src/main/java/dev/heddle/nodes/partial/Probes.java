package dev.heddle.nodes.partial;

import dev.heddle.language.ir.Debugging;
import dev.heddle.nodes.runtime.HeddleOptions;
import org.graalvm.options.OptionValues;

/** What tools add to a kernel's code: places for a debugger, and counters for coverage. */
record Probes(Debugging debugging, boolean counts) {
  /** Set by {@code heddle debug} for a cuda-gdb of 13.1 or older. */
  private static final String OLD_DEBUGGER = "HEDDLE_DEBUGGER_LACKS_VARIANTS";

  static final Probes NONE = new Probes(Debugging.LINES, false);

  static Probes of(OptionValues options) {
    String variants = options.get(HeddleOptions.DEBUG_VARIANTS);
    Debugging full =
        (variants.equals("auto") ? System.getenv(OLD_DEBUGGER) != null : variants.equals("off"))
            ? Debugging.UNIONS
            : Debugging.VARIANTS;
    return new Probes(
        options.get(HeddleOptions.DEBUG) ? full : Debugging.LINES,
        !options.get(HeddleOptions.COVERAGE).isEmpty());
  }
}
