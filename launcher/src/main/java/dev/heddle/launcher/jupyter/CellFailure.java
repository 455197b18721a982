package dev.heddle.launcher.jupyter;

import dev.heddle.launcher.session.Failures;
import dev.heddle.launcher.session.UsageException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.dflib.jjava.jupyter.messages.publish.PublishError;
import org.dflib.jjava.jupyter.messages.reply.ErrorReply;
import org.graalvm.polyglot.PolyglotException;

/** Why a cell failed, in the three parts that Jupyter has for that. */
record CellFailure(String name, String sentence, List<String> report) {
  static final CellFailure SKIPPED =
      new CellFailure("Skipped", "an earlier cell failed", List.of());

  static CellFailure of(Throwable cause) {
    if (cause instanceof UsageException) {
      return new CellFailure(
          "UsageError",
          String.valueOf(cause.getMessage()),
          List.of("heddle: " + cause.getMessage()));
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream report = new PrintStream(bytes, true, StandardCharsets.UTF_8);
    int status =
        cause instanceof PolyglotException e
            ? Failures.report(e, report)
            : Failures.reportBug(cause, report);
    List<String> lines = bytes.toString(StandardCharsets.UTF_8).lines().toList();
    return switch (status) {
      case Failures.INTERRUPTED -> new CellFailure("Interrupted", "the cell was stopped", lines);
      case Failures.INTERNAL_ERROR -> new CellFailure("InternalError", cause.toString(), lines);
      default -> new CellFailure("Error", String.valueOf(cause.getMessage()), lines);
    };
  }

  PublishError output() {
    return new PublishError(name, sentence, report);
  }

  ErrorReply reply() {
    return new ErrorReply(name, sentence, report);
  }
}
