package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.Locale;

/** The reductions, and the types they work in. {@link SumOrder} has their order. */
public enum Reduction {
  SUM(
      "The sum. That of `bool` or integers is `i64`, or `u64` for `u64`; with `dtype`, the elements and the sum have that type."),
  PROD("The product, in the type that `sum` has."),
  MEAN("The mean. That of `bool` or integers is `f64`."),
  MIN("The least element; NaN if one is NaN."),
  MAX("The greatest element; NaN if one is NaN."),
  ARGMIN("The position of the first least element, counted in row-major order without `axis`."),
  ARGMAX("The position of the first greatest element, counted in row-major order without `axis`."),
  ANY("Whether some element is true, or not zero."),
  ALL("Whether every element is true, or not zero.");

  private final String doc;

  Reduction(String doc) {
    this.doc = doc;
  }

  public String signature() {
    return this == SUM ? "a, axis?, dtype?, keepdims=false" : "a, axis?, keepdims=false";
  }

  public String doc() {
    return doc;
  }

  /** The type that elements are converted to before they are combined. */
  public ScalarType working(ScalarType element) {
    return switch (this) {
      case SUM, PROD ->
          switch (element) {
            case BOOL, I8, I16, I32, I64, U8, U16, U32 -> ScalarType.I64;
            case U64, F16, BF16, F32, F64 -> element.computedIn();
          };
      case MEAN -> element.isFloat() ? SUM.working(element) : ScalarType.F64;
      case MIN, MAX, ARGMIN, ARGMAX ->
          element == ScalarType.BOOL ? ScalarType.U8 : element.computedIn();
      case ANY, ALL -> ScalarType.BOOL;
    };
  }

  public ScalarType result(ScalarType element) {
    return givesPosition()
        ? ScalarType.I64
        : this == MIN || this == MAX || (element.isHalf() && this != ANY && this != ALL)
            ? element
            : working(element);
  }

  /** How the result so far takes in an element; for a position, the test that an element wins. */
  public Op combiner() {
    return switch (this) {
      case SUM, MEAN -> Op.ADD;
      case PROD -> Op.MUL;
      case MIN -> Op.MIN;
      case MAX -> Op.MAX;
      case ARGMIN -> Op.LT;
      case ARGMAX -> Op.GT;
      case ANY -> Op.OR;
      case ALL -> Op.AND;
    };
  }

  /** The value to start from, in the working type. */
  public long identity(ScalarType type) {
    return switch (this) {
      case SUM, MEAN, ANY -> 0;
      case PROD, ALL -> Conversions.convert(ScalarType.I64, type, 1);
      case MIN, ARGMIN -> GroupScan.identity(Op.MIN, type);
      case MAX, ARGMAX -> GroupScan.identity(Op.MAX, type);
    };
  }

  /** Whether the result in this working type depends on how the elements are grouped. */
  public boolean dependsOnOrder(ScalarType type) {
    return type.isFloat() && (combiner() == Op.ADD || combiner() == Op.MUL);
  }

  public boolean givesPosition() {
    return this == ARGMIN || this == ARGMAX;
  }

  public boolean needsElements() {
    return this == MIN || this == MAX || givesPosition();
  }

  public HeddleError emptyError() {
    return HeddleError.value("`" + this + "` of no elements has no value");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
