package dev.heddle.nodes.tree.variable;

import com.oracle.truffle.api.dsl.Fallback;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.CountedSlots;
import dev.heddle.nodes.tree.base.TargetNode;

/** Writes a frame slot, unboxed where Java has the type. */
public abstract class WriteLocalNode extends TargetNode {
  private final CountedSlots slots;
  private final int slot;

  WriteLocalNode(Span span, CountedSlots slots, int slot) {
    super(span);
    this.slots = slots;
    this.slot = slot;
  }

  public final int slot() {
    return slot;
  }

  @Specialization
  final void writeLong(VirtualFrame frame, long value) {
    slots.vacate(frame, slot);
    frame.setLong(slot, value);
  }

  @Specialization
  final void writeDouble(VirtualFrame frame, double value) {
    slots.vacate(frame, slot);
    frame.setDouble(slot, value);
  }

  @Specialization
  final void writeFloat(VirtualFrame frame, float value) {
    slots.vacate(frame, slot);
    frame.setFloat(slot, value);
  }

  @Specialization
  final void writeInt(VirtualFrame frame, int value) {
    slots.vacate(frame, slot);
    frame.setInt(slot, value);
  }

  @Specialization
  final void writeBoolean(VirtualFrame frame, boolean value) {
    slots.vacate(frame, slot);
    frame.setBoolean(slot, value);
  }

  @Fallback
  final void writeObject(VirtualFrame frame, Object value) {
    slots.writeObject(frame, slot, value);
  }
}
