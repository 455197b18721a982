package dev.heddle.nodes.tree.variable;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.value.ValueKinds;

/** Reads a frame slot in whichever form it was last written. */
public abstract class ReadLocalNode extends ExpressionNode {
  final int slot;

  private final Globals globals;

  ReadLocalNode(Span span, int slot, Globals globals) {
    super(span);
    this.globals = globals;
    this.slot = slot;
  }

  public final int slot() {
    return slot;
  }

  @Specialization(guards = "frame.isLong(slot)")
  final long readLong(VirtualFrame frame) {
    return frame.getLong(slot);
  }

  @Specialization(guards = "frame.isDouble(slot)")
  final double readDouble(VirtualFrame frame) {
    return frame.getDouble(slot);
  }

  @Specialization(guards = "frame.isFloat(slot)")
  final float readFloat(VirtualFrame frame) {
    return frame.getFloat(slot);
  }

  @Specialization(guards = "frame.isInt(slot)")
  final int readInt(VirtualFrame frame) {
    return frame.getInt(slot);
  }

  @Specialization(guards = "frame.isBoolean(slot)")
  final boolean readBoolean(VirtualFrame frame) {
    return frame.getBoolean(slot);
  }

  @Specialization(guards = "frame.isObject(slot)")
  final Object readObject(VirtualFrame frame) {
    Object value = frame.getObject(slot);
    if (value == null) {
      CompilerDirectives.transferToInterpreter();
      throw fail(unassigned());
    }
    return value;
  }

  public final HeddleError unassigned() {
    String name = ((HeddleRootNode) getRootNode()).locals().get(slot);
    return ValueKinds.unassigned(name, globals.defines(name));
  }
}
