package dev.heddle.nodes.library.element;

/** Launches the kernels of the prelude's {@code elements.hed}. */
public interface SumKernels {
  void run(String kernel, long extent, Object... arguments);
}
