package dev.heddle.nodes.files;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.value.Arguments;

/** {@code load} and {@code save}. */
public final class ArrayFiles {
  private ArrayFiles() {}

  public static Object load(Arguments<Object> arguments) {
    throw HeddleError.rule("`load` is not available yet");
  }

  public static Object save(Arguments<Object> arguments) {
    throw HeddleError.rule("`save` is not available yet");
  }
}
