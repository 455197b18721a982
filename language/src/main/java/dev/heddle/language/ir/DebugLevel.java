package dev.heddle.language.ir;

/** What a debugger is told of a kernel. */
public enum DebugLevel {
  /** Lines only: the kernel is optimized. */
  LINES,
  /** Every local too, and the polymorphic ones as DWARF variant parts. */
  VARIANTS,
  /** Every local too, and the polymorphic ones as a discriminant and a union. */
  UNIONS;

  public boolean showsLocals() {
    return this != LINES;
  }
}
