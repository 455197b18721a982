package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.nodes.runtime.References;

/**
 * Frees the arrays that some work has left unreferenced. Where none ever has, compiled code only
 * compares.
 */
public final class ReclaimNode extends Node {
  private final References references;
  @CompilationFinal private boolean hasFreed;

  public ReclaimNode(References references) {
    this.references = references;
  }

  /** Comes before the work. */
  public int mark() {
    return references.mark();
  }

  public void execute(int mark) {
    if (isNeeded(mark)) {
      references.freeUnreferenced(mark);
    }
  }

  /** For work that has a result. */
  public void execute(int mark, Object result) {
    if (isNeeded(mark)) {
      references.freeUnreferenced(mark, result);
    }
  }

  public boolean isNeeded(int mark) {
    if (references.mark() == mark) {
      return false;
    }
    if (!hasFreed) {
      CompilerDirectives.transferToInterpreterAndInvalidate();
      hasFreed = true;
    }
    return true;
  }
}
