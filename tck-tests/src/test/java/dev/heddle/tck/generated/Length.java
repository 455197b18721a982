package dev.heddle.tck.generated;

/**
 * The length of an axis of an array expression.
 *
 * @param text a number, or a variable that lies between {@code least} and {@code most}
 * @param isStatic whether the compiler must know it
 */
record Length(String text, int least, int most, boolean isStatic) {
  /** The least side of an input, and so the bound of the indices that gather from one. */
  static final int SIDE = 8;

  static Length of(int length) {
    return new Length(Integer.toString(length), length, length, true);
  }

  /** The same length, which may come from bounds that the compiler does not know. */
  Length atRunTime() {
    return new Length(text, least, most, false);
  }

  /** The length of an axis from which this many can be cut, starting at 1 with a step of 2. */
  int side() {
    return Math.max(SIDE, 2 * most);
  }
}
