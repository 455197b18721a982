package dev.heddle.nodes.value;

/** What {@code plot} and its kin give. It holds no array, and never changes. */
public interface Figure extends HeddleValue {
  /** Its drawing for a terminal. */
  String text();
}
