package dev.heddle.nodes.value;

import dev.heddle.language.scalar.Op;
import java.util.Locale;

/**
 * The builtins that are not scalar functions, reductions or atomics. A {@code ?} marks a default.
 */
public enum Builtin implements HeddleValue {
  PRINT("values..."),
  STR("value"),
  ASSERT("condition, message?"),
  CLOCK(""),
  TYPE("value"),
  LEN("value"),
  RANGE("start, stop?, step?"),
  BITCAST("x, type"),
  ROUND_UP("n, multiple"),
  ZEROS("shape, dtype?"),
  ONES("shape, dtype?"),
  FULL("shape, value"),
  ZEROS_LIKE("a"),
  COPY("a"),
  ARANGE("start, stop?, step?, dtype?"),
  LINSPACE("a, b, n, dtype?"),
  RESHAPE("a, shape"),
  CONCAT("a, b, axis?"),
  BYTES("text"),
  SORT("a"),
  ARGSORT("a"),
  CUMSUM("a, axis?"),
  TABULATE("shape, f"),
  MAP("f, arrays..."),
  REDUCE("f, init, a"),
  SCAN("f, a"),
  LOAD("path"),
  SAVE("path, a"),
  VIA("a, map"),
  WHOLE("a"),
  DOT("a, b"),
  LOCAL_ID("d?"),
  GROUP_ID("d?"),
  GROUP_SIZE("d?"),
  NUM_GROUPS("d?"),
  RANGE_SIZE("d?"),
  SHARED("shape, dtype?"),
  BARRIER(""),
  GROUP_SUM("v"),
  GROUP_MIN("v"),
  GROUP_MAX("v"),
  GROUP_SCAN("v");

  private final String signature;

  Builtin(String signature) {
    this.signature = signature;
  }

  public Parameters parameters() {
    return Parameters.parse(toString(), signature);
  }

  /** How a collective combines values. */
  public Op combiner() {
    return this == GROUP_MIN ? Op.MIN : this == GROUP_MAX ? Op.MAX : Op.ADD;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
