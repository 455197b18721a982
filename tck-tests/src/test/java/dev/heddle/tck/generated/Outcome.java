package dev.heddle.tck.generated;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a program ended on one backend. The text is its output, or the report of its error. */
public record Outcome(Kind kind, String text) {
  private static final Pattern WORK_ITEM = Pattern.compile("in work-item (.*?) of kernel");

  /** The ways to end. */
  public enum Kind {
    FINISHED,
    /** An error outside any work-item. */
    REFUSED,
    FAULTED,
    /** An internal error or a hang: always a bug. */
    CRASHED
  }

  static Outcome ofReport(String report) {
    return new Outcome(WORK_ITEM.matcher(report).find() ? Kind.FAULTED : Kind.REFUSED, report);
  }

  /** Which of several failing work-items is reported is unspecified. */
  boolean agreesWith(Outcome other) {
    return kind == other.kind
        && kind != Kind.CRASHED
        && (text.equals(other.text)
            || (kind == Kind.FAULTED && !workItem().equals(other.workItem())));
  }

  private String workItem() {
    Matcher matcher = WORK_ITEM.matcher(text);
    return matcher.find() ? matcher.group(1) : "";
  }
}
