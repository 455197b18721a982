package dev.heddle.launcher;

import dev.heddle.launcher.jupyter.CellOutput;
import dev.heddle.launcher.jupyter.JupyterKernel;
import dev.heddle.launcher.session.Failures;
import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.Programs;
import dev.heddle.launcher.session.ReplSession;
import dev.heddle.launcher.session.UsageException;
import java.io.Console;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotAccess;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.io.IOAccess;
import picocli.CommandLine;

/** Runs one command line, and turns its outcome into a report and an exit status. */
public final class Command {
  private static final List<String> COMMANDS =
      List.of("run", "debug", "devices", "check", "fmt", "lsp", "jupyter");
  private static final List<String> ON_SOURCES = List.of("check", "fmt", "lsp");

  /** The script sets this property to have a command line checked before it starts a debugger. */
  private static final String CHECK_USAGE = "heddle.checkUsage";

  private static final int READY_TO_RUN = 3;

  private final InputStream in;
  private final OutputStream out;
  private final PrintStream text;
  private final PrintStream err;

  private Command(InputStream in, OutputStream out, PrintStream err) {
    this.in = in;
    this.out = out;
    this.err = err;
    text = new PrintStream(out, true, StandardCharsets.UTF_8);
  }

  /** Returns the exit status. */
  public static int run(String[] arguments, OutputStream out, PrintStream err) {
    return run(arguments, System.in, out, err);
  }

  /** The same, with the REPL's input. */
  public static int run(String[] arguments, InputStream in, OutputStream out, PrintStream err) {
    Command command = new Command(in, out, err);
    try {
      if (arguments.length > 0 && ON_SOURCES.contains(arguments[0])) {
        List<String> rest = List.of(arguments).subList(1, arguments.length);
        return rest.contains("--help") || rest.contains("-h")
            ? run(new String[] {"--help"}, in, out, err)
            : new SourceCommands(in, command.text, err).run(arguments[0], rest);
      }
      if (arguments.length > 0 && arguments[0].equals("jupyter") && !new File("jupyter").isFile()) {
        return command.jupyter(List.of(arguments).subList(1, arguments.length));
      }
      return List.of(arguments).equals(List.of("devices"))
          ? command.devices()
          : command.run(Options.parse(arguments));
    } catch (UsageException e) {
      err.println("heddle: " + e.getMessage());
      err.println("Try 'heddle --help'.");
      return Failures.WRONG_USAGE;
    }
  }

  private int run(Options options) {
    if (options.help() || options.version()) {
      text.print(
          options.help()
              ? Options.grammar().getUsageMessage(CommandLine.Help.Ansi.OFF)
              : version() + "\n");
      return 0;
    }
    List<String> words = options.words();
    boolean hasFile = options.code() == null && options.jupyter() == null && !words.isEmpty();
    Source file = hasFile ? program(words.getFirst()) : null;
    if (Boolean.getBoolean(CHECK_USAGE)) {
      return READY_TO_RUN;
    }
    if (options.noJit()) {
      // Truffle reads these once, when the first context is built.
      System.setProperty("truffle.UseFallbackRuntime", "true");
      System.setProperty("polyglot.engine.WarnInterpreterOnly", "false");
    }
    if (options.jupyter() != null) {
      return serveJupyter(options.jupyter(), options);
    }
    if (options.code() != null) {
      return evaluate(
          Source.newBuilder(LanguageServices.ID, options.code(), "<command>").buildLiteral(),
          words,
          options);
    }
    return file == null ? repl(options) : evaluate(file, words.subList(1, words.size()), options);
  }

  /** A file that is not there may be a command that is misspelt or out of place. */
  private static Source program(String name) {
    if (!new File(name).exists()) {
      if (COMMANDS.contains(name)) {
        throw new UsageException(
            switch (name) {
              case "devices", "lsp" -> "write 'heddle " + name + "' alone";
              case "jupyter" -> "write 'heddle jupyter install', and any options after that";
              default ->
                  "'"
                      + name
                      + "' must be the first word, as in 'heddle "
                      + name
                      + " [options] FILE'";
            });
      }
      if (name.matches("[a-z]+")) {
        throw UsageException.unknown(
            "command or file",
            name,
            Stream.concat(COMMANDS.stream(), Stream.of("--help", "--version")).toList());
      }
    }
    return Programs.read(name);
  }

  private static String version() {
    return "heddle " + release();
  }

  private static String release() {
    return String.valueOf(Command.class.getPackage().getImplementationVersion());
  }

  private int devices() {
    return inContext(
        builder(Map.of()).allowPolyglotAccess(PolyglotAccess.ALL),
        context -> {
          text.print(new LanguageServices(context).devices());
          return 0;
        });
  }

  private int evaluate(Source source, List<String> arguments, Options options) {
    return inContext(
        builder(options.context()).arguments(LanguageServices.ID, arguments.toArray(String[]::new)),
        context -> {
          context.eval(source);
          return 0;
        });
  }

  private int repl(Options options) {
    Console console = in.equals(System.in) ? System.console() : null;
    return inContext(
        builder(options.context()).allowPolyglotAccess(PolyglotAccess.ALL),
        context ->
            new Repl(context, options.context().containsKey("heddle.Debug"), text, err)
                .run(in, console != null && console.isTerminal(), version()));
  }

  private int jupyter(List<String> words) {
    if (words.contains("--help") || words.contains("-h")) {
      return run(Options.parse(new String[] {"--help"}));
    }
    text.print(JupyterCommand.run(words));
    return 0;
  }

  private int serveJupyter(String connectionFile, Options options) {
    JupyterCommand.requireScript();
    CellOutput output = new CellOutput();
    PrintStream cells = new PrintStream(output.out(), true, StandardCharsets.UTF_8);
    int status =
        inContext(
            builder(options.context())
                // The script asks for progress if Jupyter's own error stream is a terminal.
                .option("heddle.Progress", "false")
                .arguments(LanguageServices.ID, options.words().toArray(String[]::new))
                .allowPolyglotAccess(PolyglotAccess.ALL)
                .out(output.out())
                .err(output.err()),
            context -> {
              try (ReplSession session =
                  new ReplSession(context, options.context().containsKey("heddle.Debug"), cells)) {
                JupyterKernel.serve(connectionFile, context, session, output, release());
              }
              return 0;
            });
    err.print(output.rest());
    return status;
  }

  private Context.Builder builder(Map<String, String> options) {
    return Context.newBuilder(LanguageServices.ID)
        .allowNativeAccess(true)
        .allowIO(IOAccess.ALL)
        .options(options)
        .out(out)
        .err(err);
  }

  private int inContext(Context.Builder builder, ToIntFunction<Context> work) {
    Context context;
    try {
      context = builder.build();
    } catch (IllegalArgumentException e) {
      throw new UsageException(String.valueOf(e.getMessage()));
    }
    try (context) {
      try {
        return work.applyAsInt(context);
      } catch (PolyglotException e) {
        if (e.isCancelled()) {
          throw e;
        }
        return Failures.report(e, err);
      }
    } catch (PolyglotException e) {
      // Closing a cancelled context throws too.
      return Failures.report(e, err);
    }
  }
}
