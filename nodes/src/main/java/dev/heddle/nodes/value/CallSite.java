package dev.heddle.nodes.value;

import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.diagnostic.Span;

/** Where a call or a launch stands. */
public interface CallSite {
  Span span();

  /** What tools show as the caller. */
  Node node();
}
