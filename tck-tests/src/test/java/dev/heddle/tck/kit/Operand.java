package dev.heddle.tck.kit;

import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;

/**
 * What Heddle makes of a value. The kit's types tell neither integers from floats nor arrays from
 * tuples, so the verifiers use this to know which operands must be refused.
 *
 * @param type such as {@code i64} or {@code string}; of an array, its elements'
 */
record Operand(Value value, String type, boolean isArray) {
  private static final Source ARRIVED = Source.create(HeddleProvider.ID, "x => x");
  private static final Source DTYPE = Source.create(HeddleProvider.ID, "a => str(a.dtype)");

  static Operand of(Value given) {
    Value value = call(ARRIVED, given);
    Value meta = value.getMetaObject();
    String kind = meta == null ? "other" : meta.getMetaSimpleName();
    return kind.equals("array")
        ? new Operand(value, call(DTYPE, value).asString(), true)
        : new Operand(value, kind, false);
  }

  private static Value call(Source function, Value argument) {
    return argument.getContext().eval(function).execute(argument);
  }

  boolean isBool() {
    return type.equals("bool");
  }

  boolean isInteger() {
    return type.matches("[iu][0-9]+");
  }

  boolean isNumber() {
    return isInteger() || type.matches("f32|f64");
  }

  boolean isSigned() {
    return isInteger() && type.startsWith("i");
  }

  /** Whether this is a scalar that takes the type of the integer array beside it. */
  boolean adaptsTo(Operand other) {
    return !isArray && type.equals("i64") && other.isArray && other.isInteger();
  }

  boolean holds(long number) {
    int bits = Integer.parseInt(type.substring(1));
    return isSigned()
        ? number >> (bits - 1) == number >> 63
        : number >= 0 && number >> (bits - 1) <= 1;
  }

  /** Whether any of its integers has this sign. */
  boolean hasSign(int sign) {
    if (!isArray) {
      return value.asBigInteger().signum() == sign;
    }
    for (long i = 0; i < value.getArraySize(); i++) {
      if (Long.signum(value.getArrayElement(i).asLong()) == sign) {
        return true;
      }
    }
    return false;
  }
}
