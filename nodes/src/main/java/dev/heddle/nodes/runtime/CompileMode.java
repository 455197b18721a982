package dev.heddle.nodes.runtime;

import java.util.Locale;

/** When ordinary code is compiled to native code. */
public enum CompileMode {
  /** Once it has run often. */
  HOT,
  /** Before its first run, for tests. */
  ALWAYS,
  NEVER;

  /** As the user writes it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
