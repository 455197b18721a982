package dev.heddle.nodes.execution.races;

import java.util.List;

/** What an access does with an element. */
enum AccessKind {
  READ("reads it"),
  WRITE("writes it"),
  ATOMIC_READ("reads it atomically"),
  ATOMIC_UPDATE("updates it atomically");

  static final List<AccessKind> ALL = List.of(values());

  private final String phrase;

  AccessKind(String phrase) {
    this.phrase = phrase;
  }

  boolean changes() {
    return this == WRITE || this == ATOMIC_UPDATE;
  }

  boolean isAtomic() {
    return this == ATOMIC_READ || this == ATOMIC_UPDATE;
  }

  boolean conflictsWith(AccessKind other) {
    return (changes() || other.changes()) && !(isAtomic() && other.isAtomic());
  }

  @Override
  public String toString() {
    return phrase;
  }
}
