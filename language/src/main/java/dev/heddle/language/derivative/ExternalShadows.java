package dev.heddle.language.derivative;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import java.util.List;

/**
 * Where reverse mode finds the weights of the elements of external buffers. All methods emit code.
 */
interface ExternalShadows {
  /**
   * The weight of an element that a statement has changed. One that it {@code replaces} is then 0.
   */
  Operand take(Buffer buffer, Operand offset, boolean replaces);

  /**
   * The sum over this work-item and those after it in its group, which is the reverse of a scan.
   */
  Operand laterSum(Operand weight);

  /** The shape of a group; empty for code that takes no notice of groups. */
  default List<Integer> group() {
    return List.of();
  }

  /** Adds to the weight of the element that was loaded. */
  void add(Statement load, Buffer buffer, Operand offset, Operand weight);
}
