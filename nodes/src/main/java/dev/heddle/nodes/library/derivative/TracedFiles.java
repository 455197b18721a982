package dev.heddle.nodes.library.derivative;

import dev.heddle.language.derivative.Partials;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.trace.Trace;

/** No derivative follows values through a file, so one that holds active ones cannot be loaded. */
public final class TracedFiles {
  private TracedFiles() {}

  public static void afterSave(Fusion fusion, Object path, Object value) {
    Trace trace = fusion.kernels().state().trace();
    if (trace != null) {
      trace.noteSaved(path.toString(), fusion.traced().holdsActive(value));
    }
  }

  public static void beforeLoad(Fusion fusion, Object path) {
    Trace trace = fusion.kernels().state().trace();
    if (trace != null && trace.isActiveFile(path.toString())) {
      throw Partials.noDerivative("a file");
    }
  }
}
