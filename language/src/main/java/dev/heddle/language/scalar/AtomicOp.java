package dev.heddle.language.scalar;

import dev.heddle.language.diagnostic.HeddleError;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The atomic operations on one element. */
public enum AtomicOp {
  ADD(Op.ADD, "element, v", "Adds `v` to the element."),
  MIN(Op.MIN, "element, v", "Lowers the element to `v`, if that is less."),
  MAX(Op.MAX, "element, v", "Raises the element to `v`, if that is greater."),
  AND(Op.AND, "element, v", "Clears the bits that are clear in `v`."),
  OR(Op.OR, "element, v", "Sets the bits that are set in `v`."),
  XOR(Op.XOR, "element, v", "Flips the bits that are set in `v`."),
  SWAP(null, "element, v", "Stores `v`."),
  /** Compares bits, so that a loop around it ends for NaN too. */
  CAS(null, "element, expected, v", "Stores `v` if the element has the bits of `expected`."),
  LOAD(null, "element", "Reads the element, and leaves it as it is.");

  private final @Nullable Op combiner;
  private final int arity;
  private final String signature;
  private final String doc;

  AtomicOp(@Nullable Op combiner, String signature, String doc) {
    this.combiner = combiner;
    this.arity = signature.split(",", -1).length - 1;
    this.signature = signature;
    this.doc = doc;
  }

  public String signature() {
    return signature;
  }

  public String doc() {
    return doc;
  }

  /** The operation that makes the new element from the old one and the value, if there is one. */
  public @Nullable Op combiner() {
    return combiner;
  }

  /** How many values follow the element. */
  public int arity() {
    return arity;
  }

  public String spelling() {
    return "atomic_" + name().toLowerCase(Locale.ROOT);
  }

  public void check(ScalarType type) {
    boolean bitwise = this == AND || this == OR || this == XOR;
    if (type.bytes() < 4 || (bitwise && type.isFloat())) {
      throw HeddleError.type(
          "`"
              + spelling()
              + "` needs 32- or 64-bit "
              + (bitwise ? "integers" : "elements")
              + ", not "
              + type);
    }
  }

  /** The element's new value. */
  public long apply(ScalarType type, long old, long first, long second) {
    if (combiner != null) {
      return Operation.of(combiner, type).apply(old, first, 0);
    }
    return this == SWAP ? first : this == CAS && old == first ? second : old;
  }
}
