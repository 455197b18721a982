package dev.heddle.nodes.library.array;

import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.KernelValue;
import java.util.List;
import java.util.Map;

/** A call of a builtin. */
public interface LibraryCallSite extends CallSite {
  /** Those of its last arguments. */
  List<String> names();

  /**
   * The prelude's kernels that it has launched with the user's functions. They have its position.
   */
  Map<String, KernelValue> libraryKernels();
}
