package dev.heddle.language.ir;

import org.jspecify.annotations.Nullable;

/**
 * A variable of the program as a debugger sees it: one place in memory, whatever it holds. One with
 * an empty name is the compiler's own, and is not described.
 *
 * @param within the inlined call that it belongs to; null in the kernel itself
 * @param slot unique in its function, whose parameters come first
 */
public record Local(Site.@Nullable Inlined within, int slot, String name, Kind kind) {
  /** What the program declares it as. */
  public enum Kind {
    PARAMETER,
    VARIABLE,
    /** The work-item's copy of a global. Every call in which it is shown shares its one place. */
    GLOBAL
  }
}
