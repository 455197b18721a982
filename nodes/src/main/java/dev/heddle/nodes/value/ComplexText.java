package dev.heddle.nodes.value;

import java.util.Iterator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Prints a complex number or array, given how each of its parts prints. */
final class ComplexText {
  private static final Pattern NUMBER = Pattern.compile("-?(?:[0-9][^\\], ]*|inf|nan)");

  private ComplexText() {}

  static String of(String real, String imag) {
    Iterator<MatchResult> others = NUMBER.matcher(imag).results().iterator();
    return NUMBER
        .matcher(real)
        .replaceAll(first -> {
          String second = others.next().group();
          return first.group() + (second.startsWith("-") ? "" : "+") + second + "j";
        });
  }
}
