package dev.heddle.nodes.boundary.results;

import org.jspecify.annotations.Nullable;

/**
 * A converted value on its way to Java. Truffle would wrap an exception, so that travels in it too.
 */
public record JavaResult(@Nullable Object value, @Nullable RuntimeException failure) {
  public @Nullable Object get() {
    if (failure != null) {
      throw failure;
    }
    return value;
  }
}
