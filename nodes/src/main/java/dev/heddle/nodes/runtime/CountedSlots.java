package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.frame.Frame;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.nodes.value.HeldStorages;
import org.jspecify.annotations.Nullable;

/**
 * Counts the references from the frames of one function. It remembers which slots have ever held a
 * counted array, so that the others cost nothing.
 */
public final class CountedSlots {
  private final References references;

  /**
   * A bit for each slot, modulo 64. Compiled code may see too few, but it then leaves before it
   * writes an array to such a slot, so at worst it misses a release.
   */
  @CompilationFinal private long counted;

  @CompilationFinal private long borrowed;

  public CountedSlots(References references) {
    this.references = references;
  }

  public References references() {
    return references;
  }

  /**
   * Only while the tree is built, for a parameter or a captured copy that no statement assigns. The
   * caller holds its value throughout the call, so it needs no count.
   */
  public void borrow(int slot, int slotCount) {
    borrowed |= slotCount <= Long.SIZE ? 1L << slot : 0;
  }

  /** Writes any value, unboxed where Java has the type. Null leaves the slot without a value. */
  @SuppressWarnings("IfChainToSwitch") // Graal does not fold a pattern switch.
  public void write(Frame frame, int slot, @Nullable Object value) {
    writeObject(frame, slot, value);
    if (value instanceof Long number) {
      frame.setLong(slot, number);
    } else if (value instanceof Double number) {
      frame.setDouble(slot, number);
    } else if (value instanceof Float number) {
      frame.setFloat(slot, number);
    } else if (value instanceof Integer number) {
      frame.setInt(slot, number);
    } else if (value instanceof Boolean truth) {
      frame.setBoolean(slot, truth);
    }
  }

  public void writeObject(Frame frame, int slot, @Nullable Object value) {
    if (((counted | borrowed) & (1L << slot)) == 0 && HeldStorages.any(value)) {
      CompilerDirectives.transferToInterpreterAndInvalidate();
      counted |= 1L << slot;
    }
    if (isCounted(slot) && !references.isSuspended()) {
      references.retain(value);
      Object old = frame.isObject(slot) ? frame.getObject(slot) : null;
      frame.setObject(slot, value);
      references.release(old);
    } else {
      frame.setObject(slot, value);
    }
  }

  /** Must come before a primitive is written to the slot. */
  public void vacate(Frame frame, int slot) {
    if (isCounted(slot) && frame.isObject(slot)) {
      writeObject(frame, slot, null);
    }
  }

  /** When the frame ends. The values stay, for tools to see. */
  @ExplodeLoop
  public void releaseAll(Frame frame) {
    if (!isUsed() || references.isSuspended()) {
      return;
    }
    for (int slot = 0; slot < frame.getFrameDescriptor().getNumberOfSlots(); slot++) {
      if (isCounted(slot) && frame.isObject(slot)) {
        references.release(frame.getObject(slot));
      }
    }
  }

  /** For a frame that a debugger may have restarted, whose values have been released already. */
  @ExplodeLoop
  public void forgetAll(Frame frame) {
    for (int slot = 0; slot < frame.getFrameDescriptor().getNumberOfSlots(); slot++) {
      if (isCounted(slot)) {
        frame.setObject(slot, null);
      }
    }
  }

  /** Whether any slot has ever held a counted array. */
  public boolean isUsed() {
    return counted != 0;
  }

  private boolean isCounted(int slot) {
    return (counted & (1L << slot)) != 0;
  }
}
