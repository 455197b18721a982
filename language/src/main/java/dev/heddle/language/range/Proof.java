package dev.heddle.language.range;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.BitSet;

/** What is certain about a launch, kept as the set of all that is still in doubt. */
public record Proof(BitSet doubts) {
  static int variableBit(Variable variable) {
    return 4 * variable.id();
  }

  static int checkBit(int fault) {
    return 4 * fault + 1;
  }

  static boolean isCheckBit(int bit) {
    return bit % 4 == 1;
  }

  static int sumBit(Buffer buffer) {
    return 4 * buffer.id() + 2;
  }

  static int stepBit(Variable step) {
    return 4 * step.id() + 3;
  }

  /** Whether one of the {@link LoopCounters#steps} shows that its loop is short. */
  public boolean boundsLoop(Variable step) {
    return !doubts.get(stepBit(step));
  }

  /** Whether an {@code i64} variable always fits 32 bits. */
  public boolean isNarrow(Variable variable) {
    return variable.type() == ScalarType.I64 && !doubts.get(variableBit(variable));
  }

  /** Whether all that the launch adds to an {@code inc} array of integers fits 32 bits. */
  public boolean hasNarrowSums(Buffer buffer) {
    return buffer.access() == Access.INC
        && buffer.type().isInteger()
        && !doubts.get(sumBit(buffer));
  }

  /** Whether code that relies on this proof is right for a launch that has {@code other}. */
  public boolean followsFrom(Proof other) {
    return weakened(other).equals(this);
  }

  /** What both prove. */
  public Proof weakened(Proof other) {
    BitSet both = (BitSet) doubts.clone();
    both.or(other.doubts);
    return new Proof(both);
  }

  public boolean mayFail(Statement.Fallible check) {
    return doubts.get(checkBit(check.fault()));
  }
}
