package dev.heddle.language.ir;

import dev.heddle.language.scalar.GroupScan;
import java.util.Locale;

/** The work-items that take part in a barrier or a collective. */
public enum ExecutionScope {
  GROUP,
  SUBGROUP;

  /** A subgroup is so many consecutive work-items of a group, on every backend. */
  public static final int LANES = GroupScan.RUN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
