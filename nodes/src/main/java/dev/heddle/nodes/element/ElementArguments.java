package dev.heddle.nodes.element;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.value.Arguments;

/** {@code via} and {@code whole}. */
public final class ElementArguments {
  private ElementArguments() {}

  public static Object via(Arguments<Object> arguments) {
    throw HeddleError.rule("`via` is not available yet");
  }

  public static Object whole(Arguments<Object> arguments) {
    throw HeddleError.rule("`whole` is not available yet");
  }
}
