package dev.heddle.nodes.boundary.results;

import java.lang.reflect.Method;

/**
 * What {@code dev.heddle.Heddle} asks of a context, by passing this and a value to a hidden member
 * of its bindings.
 */
public sealed interface JavaRequest {
  /** No program can name it. */
  String MEMBER = "<java>";

  /** Gives a {@link JavaResult}. */
  record Convert(Class<?> type) implements JavaRequest {}

  /** Gives a function that gives one, or else the text of why the value does not fit the method. */
  record Bind(Method method) implements JavaRequest {}
}
