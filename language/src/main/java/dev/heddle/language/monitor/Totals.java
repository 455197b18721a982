package dev.heddle.language.monitor;

import java.util.concurrent.atomic.LongAdder;

/** A sum over all contexts. */
public enum Totals {
  LAUNCHES,
  COMPILATIONS,
  COMPILATION_NANOS,
  BYTES_TO_GPU,
  BYTES_FROM_GPU,
  ARRAY_BYTES,
  IDLE_BYTES;

  @SuppressWarnings("ImmutableEnumChecker") // It is the counter.
  private final LongAdder sum = new LongAdder();

  public void add(long amount) {
    sum.add(amount);
  }

  public long get() {
    return sum.sum();
  }
}
