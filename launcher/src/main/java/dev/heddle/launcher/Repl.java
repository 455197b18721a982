package dev.heddle.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.CharacterCodingException;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;

/** One REPL session: runs each input in one context, and goes on after an error. */
final class Repl {
  private final Context context;
  private final LanguageServices language;
  private final PrintStream out;
  private final PrintStream err;
  private final Transcript transcript;
  private boolean ended;

  /** With {@code debugged}, the inputs are also kept where gdb can list them. */
  Repl(Context context, boolean debugged, PrintStream out, PrintStream err) {
    this.context = context;
    this.out = out;
    this.err = err;
    transcript = new Transcript(debugged);
    language = new LanguageServices(context);
    language.beginSession();
  }

  /** Gives the exit status. At a terminal, the user has seen every error and chosen to leave. */
  int run(InputStream in, boolean isTerminal, String banner) {
    int status = 0;
    try (transcript;
        ReplInputs inputs =
            isTerminal
                ? new TerminalInputs(language, new Interrupts(context, err), err)
                : new PipedInputs(in, language)) {
      out.print(isTerminal ? banner + "; :help lists the commands\n" : "");
      for (String input = inputs.next(); input != null; input = ended ? null : inputs.next()) {
        status = Math.max(status, attempt(ReplCommand.Line.of(input), inputs));
      }
    } catch (IOException e) {
      err.println(
          "heddle: cannot read the input: "
              + (e instanceof CharacterCodingException ? "it is not UTF-8 text" : e.getMessage()));
      return Failures.WRONG_USAGE;
    }
    return isTerminal ? 0 : status;
  }

  private int attempt(ReplCommand.Line line, ReplInputs inputs) {
    try {
      if (!line.word().isEmpty()) {
        follow(directive(line), line.rest().strip(), inputs.screen());
      } else if (!line.rest().isBlank()) {
        refuseOtherPromptsWords(line.rest().strip());
        show(evaluate(line.rest()));
      }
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

  /** "Not defined" is no help to someone who wants to leave. */
  private void refuseOtherPromptsWords(String input) {
    String name = input.replace("()", "");
    if (name.matches("exit|quit|help") && !language.completions("").contains(name)) {
      throw new UsageException(
          "write " + (name.equals("help") ? ReplCommand.HELP : ReplCommand.QUIT).usage().strip());
    }
  }

  private static ReplCommand directive(ReplCommand.Line line) {
    return line.directive()
        .orElseThrow(() -> UsageException.unknown("command", line.word(), ReplCommand.words()));
  }

  private void follow(ReplCommand directive, String argument, ReplInputs.Screen screen) {
    if (argument.isEmpty() && directive.needsArgument()) {
      throw new UsageException("write " + directive.usage());
    }
    switch (directive) {
      case HELP -> out.print(help(argument));
      case TIME -> time(argument);
      case PLOT -> out.print(language.plot(evaluate(argument), screen));
      case LOAD ->
          show(
              context.eval(
                  Programs.read(Programs.withHome(argument.replaceAll("^\"(.*)\"$", "$1")))));
      case BACKEND -> {
        if (!argument.isEmpty()) {
          language.useBackend(argument);
        }
        out.println(language.backend());
      }
      case EXPLAIN -> out.print(language.explain(evaluate(argument)));
      case IR -> out.print(language.stage(evaluate(argument), "ir"));
      case LLVM -> out.print(language.stage(evaluate(argument), "opt.ll"));
      case ASM -> out.print(language.stage(evaluate(argument), "s"));
      case PTX -> out.print(language.stage(evaluate(argument), "ptx"));
      case QUIT -> ended = true;
    }
  }

  private String help(String name) {
    if (name.isEmpty()) {
      return Stream.of(ReplCommand.values()).map(ReplCommand::help).collect(Collectors.joining())
          + "Tab completes, Alt-Enter starts a new line, and Ctrl-C stops what is running.\n";
    }
    return name.startsWith(":") ? directive(ReplCommand.Line.of(name)).help() : language.help(name);
  }

  /** An evaluation ends only when its launches have. */
  private void time(String code) {
    Value program = context.parse(transcript.add(code));
    long start = System.nanoTime();
    Value result = program.execute();
    double millis = (double) (System.nanoTime() - start) / 1e6;
    show(result);
    out.printf(Locale.ROOT, "%.3f ms\n", millis);
  }

  private Value evaluate(String code) {
    return context.eval(transcript.add(code));
  }

  private void show(Value value) {
    String text = language.show(value);
    out.print(text.isEmpty() ? "" : text + "\n");
  }
}
