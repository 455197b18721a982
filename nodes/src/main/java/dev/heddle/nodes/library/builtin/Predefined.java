package dev.heddle.nodes.library.builtin;

import dev.heddle.language.scalar.Literal;
import dev.heddle.nodes.value.Declaration;
import dev.heddle.nodes.value.Topic;
import dev.heddle.nodes.value.TupleValue;
import java.util.Arrays;
import java.util.Locale;

/** The builtins that are plain values. */
enum Predefined {
  PI("The ratio of a circle's circumference to its diameter."),
  INF("Positive infinity."),
  NAN("Not a number."),
  ARGS("The program's arguments on the command line, as a tuple of strings.");

  private final String doc;

  Predefined(String doc) {
    this.doc = doc;
  }

  Object value(String[] arguments) {
    return switch (this) {
      case PI -> new Literal.Real(Math.PI);
      case INF -> new Literal.Real(Double.POSITIVE_INFINITY);
      case NAN -> new Literal.Real(Double.NaN);
      case ARGS -> new TupleValue(Arrays.copyOf(arguments, arguments.length, Object[].class));
    };
  }

  Declaration declaration() {
    return new Declaration(Topic.CONSTANTS, toString(), null, doc);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
