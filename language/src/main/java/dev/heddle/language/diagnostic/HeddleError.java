package dev.heddle.language.diagnostic;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A mistake in the user's program. The code that finds it gives the sentence; the code that knows
 * the position and the calls that led there adds those as it passes.
 */
public final class HeddleError extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What the error depends on, which decides when a kernel reports it. */
  public enum Kind {
    /** Operand types: a kernel is refused unless other possible types would fit. */
    TYPE,
    /** Values: a kernel fails only when a work-item reaches it. */
    VALUE,
    /** A rule of the language: a kernel is always refused. */
    RULE,
    /** The text is not a program. */
    SYNTAX
  }

  private final Kind kind;
  private final transient List<String> calls = new ArrayList<>();
  private transient @Nullable Span span;
  private @Nullable String hint;
  private boolean hasAllCalls;
  private boolean isOutOfMemory;

  /** The user's function that the prelude called, until the error reaches the user's own call. */
  private @Nullable String calledByPrelude;

  private HeddleError(Kind kind, String sentence) {
    super(sentence, null, false, false);
    this.kind = kind;
  }

  public static HeddleError type(String sentence) {
    return new HeddleError(Kind.TYPE, sentence);
  }

  public static HeddleError value(String sentence) {
    return new HeddleError(Kind.VALUE, sentence);
  }

  public static HeddleError outOfMemory(String sentence) {
    HeddleError error = value(sentence);
    error.isOutOfMemory = true;
    return error;
  }

  public static HeddleError rule(String sentence) {
    return new HeddleError(Kind.RULE, sentence);
  }

  public static HeddleError syntax(Span span, String sentence) {
    return new HeddleError(Kind.SYNTAX, sentence).at(span);
  }

  /** Sets the position, unless an inner expression already has, or it lies in the prelude. */
  public HeddleError at(Span position) {
    if (span == null && !position.source().isInternal()) {
      span = position;
    }
    return this;
  }

  /** Null leaves the hint that it has. */
  public HeddleError withHint(@Nullable String advice) {
    hint = advice == null ? hint : advice;
    return this;
  }

  /** Records one step of the way here, innermost first. */
  public HeddleError via(String step) {
    calls.add(step);
    return this;
  }

  /** Records the call that the error leaves. One that has no position yet is the call's own. */
  public HeddleError leaving(String function, Span call) {
    if (hasAllCalls) {
      return this;
    }
    if (span == null) {
      return at(call);
    }
    String left = Objects.requireNonNullElse(calledByPrelude, function);
    calledByPrelude = call.source().isInternal() ? left : null;
    return call.source().isInternal() ? this : via("in `" + left + "`, called at " + call);
  }

  /** For an error that surfaces late: the calls that it now leaves did not lead to it. */
  public HeddleError withAllCalls() {
    hasAllCalls = true;
    return this;
  }

  /** A copy to extend, for an error that is raised more than once. */
  public HeddleError copy() {
    HeddleError copy = new HeddleError(kind, sentence()).withHint(hint);
    copy.span = span;
    copy.calls.addAll(calls);
    return copy;
  }

  public boolean isOutOfMemory() {
    return isOutOfMemory;
  }

  public Kind kind() {
    return kind;
  }

  public String sentence() {
    return Objects.requireNonNull(getMessage());
  }

  public @Nullable String hint() {
    return hint;
  }

  public @Nullable Span span() {
    return span;
  }

  public String report() {
    return Reports.render("error", span, sentence(), calls, hint);
  }
}
