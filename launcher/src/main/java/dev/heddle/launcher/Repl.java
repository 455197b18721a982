package dev.heddle.launcher;

import dev.heddle.launcher.session.Failures;
import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.ReplSession;
import dev.heddle.launcher.session.ReplView;
import dev.heddle.launcher.session.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.CharacterCodingException;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;

/** The REPL: runs each input from a terminal or a pipe, and goes on after an error. */
final class Repl {
  private final Context context;
  private final ReplSession session;
  private final LanguageServices language;
  private final PrintStream out;
  private final PrintStream err;
  private boolean ended;

  /** With {@code debugged}, the inputs are also kept where gdb can list them. */
  Repl(Context context, boolean debugged, PrintStream out, PrintStream err) {
    this.context = context;
    this.out = out;
    this.err = err;
    session = new ReplSession(context, debugged, out);
    language = session.language();
  }

  /** Gives the exit status. At a terminal, the user has seen every error and chosen to leave. */
  int run(InputStream in, boolean isTerminal, String banner) {
    int status = 0;
    try (session;
        ReplInputs inputs =
            isTerminal
                ? new TerminalInputs(language, new Interrupts(context, err), err)
                : new PipedInputs(in, language)) {
      out.print(isTerminal ? banner + "; :help lists the commands\n" : "");
      for (String input = inputs.next(); input != null; input = ended ? null : inputs.next()) {
        status = Math.max(status, attempt(input, inputs));
      }
    } catch (IOException e) {
      err.println(
          "heddle: cannot read the input: "
              + (e instanceof CharacterCodingException ? "it is not UTF-8 text" : e.getMessage()));
      return Failures.WRONG_USAGE;
    }
    return isTerminal ? 0 : status;
  }

  private int attempt(String input, ReplInputs inputs) {
    try {
      session.run(input, new TextView(inputs));
      return 0;
    } catch (UsageException e) {
      err.println("heddle: " + e.getMessage());
      return Failures.PROGRAM_ERROR;
    } catch (PolyglotException e) {
      if (e.isCancelled()) {
        throw e;
      }
      return Failures.report(e, err);
    }
  }

  /** Shows values as text. */
  private final class TextView implements ReplView {
    private final ReplInputs inputs;

    TextView(ReplInputs inputs) {
      this.inputs = inputs;
    }

    @Override
    public void show(Value value) {
      String text = language.show(value);
      out.print(text.isEmpty() ? "" : text + "\n");
    }

    @Override
    public Screen screen() {
      return inputs.screen();
    }

    @Override
    public String keys() {
      return "Tab completes, Alt-Enter starts a new line, and Ctrl-C stops what is running.";
    }

    @Override
    public void quit() {
      ended = true;
    }
  }
}
