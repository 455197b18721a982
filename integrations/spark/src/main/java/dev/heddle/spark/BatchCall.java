package dev.heddle.spark;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What is done with each batch. Without {@code combine}, the function's rows are the output. */
record BatchCall(Program program, String function, @Nullable String combine)
    implements Serializable {
  /** As a query plan shows it. */
  @Override
  public String toString() {
    return program.name() + ": " + function + (combine == null ? "" : ", " + combine);
  }
}
