package dev.heddle.launcher.session;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.ToIntFunction;
import org.jline.utils.Levenshtein;

/** A command that cannot be followed as it was given. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UsageException(String sentence) {
    super(sentence, null, false, false);
  }

  /** With the closest of the {@code known} words as a suggestion, if one is close. */
  public static UsageException unknown(String what, String word, Collection<String> known) {
    String typed = bare(word);
    ToIntFunction<String> distance =
        candidate ->
            typed.length() > 1 && bare(candidate).startsWith(typed)
                ? 1
                : Levenshtein.distance(typed, bare(candidate));
    return new UsageException(
        "unknown "
            + what
            + " '"
            + word
            + "'"
            + known.stream()
                .filter(candidate -> distance.applyAsInt(candidate) <= (typed.length() + 1) / 3)
                .min(Comparator.comparingInt(distance).thenComparing(Comparator.naturalOrder()))
                .map(closest -> "; did you mean " + closest + "?")
                .orElse(""));
  }

  private static String bare(String word) {
    return word.toLowerCase(Locale.ROOT).replaceAll("[-_:]", "");
  }
}
