package dev.heddle.nodes.specialization;

import java.util.Objects;

/** Why a function or loop stays in the interpreter. The message completes "because". */
public final class Refusal extends RuntimeException {
  /** The one reason that may pass. */
  public static final String WATCHED = "a debugger or another tool is watching it";

  private static final long serialVersionUID = 1;

  public Refusal(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return Objects.requireNonNull(getMessage());
  }
}
