package dev.heddle.spark;

import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;

/**
 * A mistake in a Heddle program. Its message is Heddle's report, with the source line. Unlike a
 * polyglot exception, it can travel from an executor.
 */
public final class ProgramException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ProgramException(String report) {
    super(report);
  }

  static ProgramException of(PolyglotException failure) {
    Value error = failure.getGuestObject();
    boolean hasReport = error != null && error.hasMember("report");
    ProgramException converted =
        new ProgramException(
            hasReport
                ? error.getMember("report").asString().stripTrailing()
                : String.valueOf(failure.getMessage()));
    if (failure.isInternalError()) {
      converted.setStackTrace(failure.getStackTrace());
    }
    return converted;
  }
}
