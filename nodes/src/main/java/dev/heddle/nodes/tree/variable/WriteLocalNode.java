package dev.heddle.nodes.tree.variable;

import com.oracle.truffle.api.dsl.Fallback;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.TargetNode;

/** Writes a frame slot, unboxed where Java has the type. */
public abstract class WriteLocalNode extends TargetNode {
  private final int slot;

  WriteLocalNode(Span span, int slot) {
    super(span);
    this.slot = slot;
  }

  public final int slot() {
    return slot;
  }

  @Specialization
  final void writeLong(VirtualFrame frame, long value) {
    frame.setLong(slot, value);
  }

  @Specialization
  final void writeDouble(VirtualFrame frame, double value) {
    frame.setDouble(slot, value);
  }

  @Specialization
  final void writeFloat(VirtualFrame frame, float value) {
    frame.setFloat(slot, value);
  }

  @Specialization
  final void writeInt(VirtualFrame frame, int value) {
    frame.setInt(slot, value);
  }

  @Specialization
  final void writeBoolean(VirtualFrame frame, boolean value) {
    frame.setBoolean(slot, value);
  }

  @Fallback
  final void writeObject(VirtualFrame frame, Object value) {
    frame.setObject(slot, value);
  }
}
