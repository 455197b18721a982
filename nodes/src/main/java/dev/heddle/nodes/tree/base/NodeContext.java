package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.runtime.Sources;

/** All that nodes may ask of their context. Each root has it, since no two contexts share nodes. */
public interface NodeContext {
  /** For a node that has been adopted. */
  static NodeContext of(Node node) {
    return ((HeddleRootNode) node.getRootNode()).context();
  }

  TruffleLanguage<?> language();

  Sources sources();

  ContextState state();

  Launches launches();

  Foreign foreign();

  Fusion fusion();

  Builtins builtins();

  /**
   * Runs the file at {@code path}, which is relative to that of {@code site}, unless it has run.
   */
  Globals importFile(String path, Node site);

  HotCode hotCode();

  LoopKernels loopKernels();

  ToolView toolView();
}
