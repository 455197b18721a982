package dev.heddle.nodes.value;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import org.jspecify.annotations.Nullable;

/**
 * The calls that led to a frame, innermost first. An error collects its calls as it unwinds, but
 * that of a launch on a GPU surfaces when they may be long over.
 */
public final class CallStack {
  public static final CallStack EMPTY = new CallStack(null, null, "", 0);

  private final @Nullable CallStack outer;
  private final @Nullable Span call;
  private final String function;
  private final int depth;

  private CallStack(@Nullable CallStack outer, @Nullable Span call, String function, int depth) {
    this.outer = outer;
    this.call = call;
    this.function = function;
    this.depth = depth;
  }

  public CallStack calling(String callee, Span site) {
    return new CallStack(this, site, callee, depth + 1);
  }

  /** Below so many calls in native code, which names them itself if an error passes. */
  public CallStack deeper(int calls) {
    return new CallStack(outer, call, function, depth + calls);
  }

  public int depth() {
    return depth;
  }

  /** Gives an error these calls, and no others. */
  public HeddleError explain(HeddleError error) {
    for (CallStack step = this; step != null && step.call != null; step = step.outer) {
      error.leaving(step.function, step.call);
    }
    return error.withAllCalls();
  }
}
