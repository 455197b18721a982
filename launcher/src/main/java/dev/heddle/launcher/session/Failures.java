package dev.heddle.launcher.session;

import java.io.PrintStream;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;

/** Turns what a context throws into a report and an exit status. */
public final class Failures {
  public static final int PROGRAM_ERROR = 1;
  public static final int WRONG_USAGE = 2;
  public static final int INTERNAL_ERROR = 70;
  public static final int INTERRUPTED = 130;

  private Failures() {}

  public static int report(PolyglotException e, PrintStream err) {
    Value error = e.isCancelled() || e.isInterrupted() ? null : e.getGuestObject();
    if (error != null && error.hasMember("report")) {
      err.print(error.getMember("report").asString());
      return PROGRAM_ERROR;
    }
    if (e.isInterrupted()) {
      err.println("heddle: interrupted");
      return INTERRUPTED;
    }
    if (e.isCancelled()) {
      err.println("heddle: the debugger ended the program");
      return PROGRAM_ERROR;
    }
    if (e.isResourceExhausted()) {
      err.println("heddle: error: the program ran out of memory or stack: " + e.getMessage());
      return PROGRAM_ERROR;
    }
    return reportBug(e, err);
  }

  public static int reportBug(Throwable e, PrintStream err) {
    err.println("heddle: internal error: this is a bug in Heddle, not in your program");
    e.printStackTrace(err);
    return INTERNAL_ERROR;
  }
}
