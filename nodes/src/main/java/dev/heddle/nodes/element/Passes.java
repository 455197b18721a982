package dev.heddle.nodes.element;

/** Launches the kernels of the prelude's {@code elements.hed}. */
public interface Passes {
  void run(String kernel, long extent, Object... arguments);
}
