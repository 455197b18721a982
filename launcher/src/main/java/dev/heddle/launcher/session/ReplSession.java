package dev.heddle.launcher.session;

import java.io.PrintStream;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;

/** Runs inputs, which are code or commands, one after another in one context. */
public final class ReplSession implements AutoCloseable {
  /** A thread that runs Heddle code needs this much room for the deepest recursion allowed. */
  public static final long STACK_BYTES = 1L << 30;

  private final Context context;
  private final LanguageServices language;
  private final PrintStream out;
  private final Transcript transcript;

  /** With {@code debugged}, the inputs are also kept where gdb can list them. */
  public ReplSession(Context context, boolean debugged, PrintStream out) {
    this.context = context;
    this.out = out;
    transcript = new Transcript(debugged);
    language = new LanguageServices(context);
    language.beginSession();
  }

  public LanguageServices language() {
    return language;
  }

  /** Sets the number by which reports call the next input. */
  public void numberNext(int number) {
    transcript.numberNext(number);
  }

  /** A failure is a {@link UsageException} or a polyglot exception, and the session outlasts it. */
  public void run(String input, ReplView view) {
    ReplCommand.Line line = ReplCommand.Line.of(input);
    if (!line.word().isEmpty()) {
      follow(directive(line), line.rest().strip(), view);
    } else if (!line.rest().isBlank()) {
      refuseOtherPromptsWords(line.rest().strip());
      view.show(evaluate(line.rest()));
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

  private void follow(ReplCommand directive, String argument, ReplView view) {
    if (argument.isEmpty() && directive.needsArgument()) {
      throw new UsageException("write " + directive.usage());
    }
    switch (directive) {
      case HELP -> out.print(help(argument, view));
      case TIME -> time(argument, view);
      case PLOT -> out.print(language.plot(evaluate(argument), view.screen()));
      case LOAD ->
          view.show(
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
      case QUIT -> view.quit();
    }
  }

  private String help(String name, ReplView view) {
    if (name.isEmpty()) {
      return Stream.of(ReplCommand.values()).map(ReplCommand::help).collect(Collectors.joining())
          + view.keys()
          + "\n";
    }
    return name.startsWith(":") ? directive(ReplCommand.Line.of(name)).help() : language.help(name);
  }

  /** An evaluation ends only when its launches have. */
  private void time(String code, ReplView view) {
    Value program = context.parse(transcript.add(code));
    long start = System.nanoTime();
    Value result = program.execute();
    double millis = (double) (System.nanoTime() - start) / 1e6;
    view.show(result);
    out.printf(Locale.ROOT, "%.3f ms\n", millis);
  }

  private Value evaluate(String code) {
    return context.eval(transcript.add(code));
  }

  @Override
  public void close() {
    transcript.close();
  }
}
