package dev.heddle.language.diagnostic;

import java.util.Collection;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Phrases that several messages share. */
public final class Wording {
  /** Comparing two names takes the product of their lengths. */
  private static final int LONGEST_GUESSED = 200;

  private Wording() {}

  public static String count(long n, String noun) {
    return count(n, noun, noun + "s");
  }

  public static String count(long n, String one, String many) {
    return n + " " + (n == 1 ? one : many);
  }

  /** Numbers as a tuple prints: {@code (2, 3)} or {@code (4,)}. */
  public static String tuple(long... values) {
    StringJoiner out = new StringJoiner(", ", "(", values.length == 1 ? ",)" : ")");
    for (long value : values) {
      out.add(Long.toString(value));
    }
    return out.toString();
  }

  /** A hint that names the candidate closest to {@code name}, if any is close. */
  public static @Nullable String didYouMean(String name, Collection<String> candidates) {
    if (name.length() > LONGEST_GUESSED) {
      return null;
    }
    String best = null;
    int least = Math.min(3, name.length() / 3) + 1;
    for (String candidate : new TreeSet<>(candidates)) {
      if (!candidate.equals(name) && Math.abs(candidate.length() - name.length()) < least) {
        int distance = distance(name.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
        if (distance < least) {
          best = candidate;
          least = distance;
        }
      }
    }
    return best == null ? null : "did you mean `" + best + "`?";
  }

  /** Edit distance, in which swapping two neighbours is one edit. */
  private static int distance(String a, String b) {
    int[] beforeLast = new int[b.length() + 1];
    int[] last = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int[] row = new int[b.length() + 1];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = last[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        row[j] = Math.min(replace, Math.min(last[j], row[j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          row[j] = Math.min(row[j], beforeLast[j - 2] + 1);
        }
      }
      beforeLast = last;
      last = row;
    }
    return last[b.length()];
  }

  /** The hint for an assignment to a record's field. */
  public static String changeField(String name) {
    return "make a new record with `{...r, "
        + name
        + ": v}`, or fill its array with `r."
        + name
        + "[:] = v`";
  }
}
