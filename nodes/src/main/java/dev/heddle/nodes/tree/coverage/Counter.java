package dev.heddle.nodes.tree.coverage;

/** How often something ran. One thread of a context runs at a time. */
public final class Counter {
  private long count;

  Counter() {}

  public void add(long amount) {
    count += amount;
  }

  long count() {
    return count;
  }
}
