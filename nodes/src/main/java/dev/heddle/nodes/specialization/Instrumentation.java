package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.DebugLevel;
import dev.heddle.nodes.runtime.HeddleOptions;
import org.graalvm.options.OptionValues;

/**
 * What tools add to a kernel's code: places for a debugger, and counters for coverage.
 *
 * @param readsEagerly whether an array expression loads all of its operands where it stands, as the
 *     interpreter may, and not only the elements that are used
 */
record Instrumentation(DebugLevel debugging, boolean counts, boolean readsEagerly) {
  /** Set by {@code heddle debug} for a cuda-gdb of 13.1 or older. */
  private static final String OLD_DEBUGGER = "HEDDLE_DEBUGGER_LACKS_VARIANTS";

  static final Instrumentation NONE = new Instrumentation(DebugLevel.LINES, false, false);
  static final Instrumentation EAGER = new Instrumentation(DebugLevel.LINES, false, true);

  static Instrumentation of(OptionValues options) {
    String variants = options.get(HeddleOptions.DEBUG_VARIANTS);
    DebugLevel full =
        (variants.equals("auto") ? System.getenv(OLD_DEBUGGER) != null : variants.equals("off"))
            ? DebugLevel.UNIONS
            : DebugLevel.VARIANTS;
    return new Instrumentation(
        options.get(HeddleOptions.DEBUG) ? full : DebugLevel.LINES,
        !options.get(HeddleOptions.COVERAGE).isEmpty(),
        false);
  }
}
