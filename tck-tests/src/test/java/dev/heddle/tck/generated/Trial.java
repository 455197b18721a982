package dev.heddle.tck.generated;

import java.util.Optional;

/** What a campaign does with each seed. One thread uses it at a time. */
public interface Trial extends AutoCloseable {
  /** {@code expected} is how the program ended on the interpreter. */
  record Verdict(Outcome expected, Optional<Difference> difference) {}

  Verdict compare(long seed);

  /** Shrinks the seed's program, which shows the difference, and describes the result. */
  String explain(long seed, Difference difference);

  @Override
  void close();
}
