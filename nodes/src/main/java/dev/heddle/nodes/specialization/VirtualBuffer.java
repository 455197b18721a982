package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Operand;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A buffer that only views name, and that never reaches the IR: its accesses go elsewhere. So an
 * element sees rows from all over an array as one dense array, without a copy that could go stale.
 *
 * @param array the argument that it stands for
 * @param target where the accesses go. If only the window accumulates, no other work-item touches
 *     those elements, and an update is a plain load and store
 * @param place gives the offset in the target for one in the window
 * @param shown has the window's id and layout, for a debugger: the target, or a copy. Null if there
 *     is none
 */
record VirtualBuffer(
    Buffer array, Buffer target, UnaryOperator<Operand> place, @Nullable Buffer shown) {
  /** One that only changes the access of {@code target}. */
  static VirtualBuffer onto(Buffer target, Buffer array) {
    return new VirtualBuffer(array, target, offset -> offset, target);
  }

  /** The copy that must follow each store, if there is one. */
  @Nullable Buffer copy() {
    return target.equals(shown) ? null : shown;
  }
}
