package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.frame.MaterializedFrame;
import com.oracle.truffle.api.nodes.Node;
import org.jspecify.annotations.Nullable;

/** How frames and values look to Truffle's tools. */
public interface ToolView {
  /** The variables that {@code node} can see. Without a frame, they have no values. */
  Object scope(Node node, @Nullable MaterializedFrame frame);

  Object show(Object value);

  /** The value that a tool's stands for. */
  Object unwrap(Object shown);
}
