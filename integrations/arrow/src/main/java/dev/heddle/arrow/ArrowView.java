package dev.heddle.arrow;

import org.graalvm.polyglot.Value;

/**
 * A table over Arrow's buffers. It keeps them until it is closed, even if their vectors are closed
 * or loaded anew.
 */
public final class ArrowView implements AutoCloseable {
  private final Value table;
  private final HeldBuffers buffers;

  ArrowView(Value table, HeldBuffers buffers) {
    this.table = table;
    this.buffers = buffers;
  }

  /**
   * To pass to a function or a kernel. Once the view is closed, any use of Arrow's memory through
   * it is an error.
   */
  public Value table() {
    return table;
  }

  /**
   * Gives the buffers back. A second call does nothing.
   *
   * @throws IllegalStateException if compiled code is using them; the view then stays open
   */
  @Override
  public void close() {
    buffers.close();
  }
}
