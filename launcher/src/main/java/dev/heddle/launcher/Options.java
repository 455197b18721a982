package dev.heddle.launcher;

import dev.heddle.launcher.session.UsageException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * A parsed command line.
 *
 * @param code the program given with {@code -e}, if any
 * @param jupyter the connection file, if Jupyter has started this as its kernel
 * @param words the file, unless there is {@code code}, and then the program's own arguments; none
 *     for the REPL
 * @param context the context options that were set
 */
record Options(
    @Nullable String code,
    @Nullable String jupyter,
    List<String> words,
    Map<String, String> context,
    boolean noJit,
    boolean help,
    boolean version) {
  private static final Map<String, String> CONTEXT_OPTIONS =
      Map.ofEntries(
          Map.entry("--backend", "heddle.Backend"),
          Map.entry("--compile", "heddle.Compile"),
          Map.entry("--threads", "heddle.Threads"),
          Map.entry("--device", "heddle.Device"),
          Map.entry("--dump", "heddle.Dump"),
          Map.entry("--cache", "heddle.Cache"),
          Map.entry("--max-memory", "heddle.MaxMemory"),
          Map.entry("--profile", "heddle.Profile"),
          Map.entry("--explain", "heddle.Explain"),
          Map.entry("-g", "heddle.Debug"),
          Map.entry("--debug-variants", "heddle.DebugVariants"),
          Map.entry("--perf", "heddle.Perf"),
          Map.entry("--coverage", "heddle.Coverage"),
          Map.entry("--check-races", "heddle.CheckRaces"),
          Map.entry("--check-nans", "heddle.CheckNans"),
          Map.entry("--cpusampler", "cpusampler"));

  /** Built without annotations, whose reflection would slow every start. */
  static CommandLine grammar() {
    CommandSpec spec = CommandSpec.create().name("heddle");
    spec.usageMessage()
        .customSynopsis(
            "heddle [run] [options] FILE [args]",
            "       heddle [options] -e CODE [args]",
            "       heddle [options]",
            "       heddle debug [options] [FILE [args]] [-- gdb options]",
            "       heddle devices",
            "       heddle check FILE|FOLDER...",
            "       heddle fmt [--check] FILE|FOLDER...",
            "       heddle lsp",
            "       heddle jupyter install [--name=NAME] [--prefix=DIR] [options]")
        .description(
            "Runs a Heddle program, or without one the REPL. `check` finds mistakes without running, `fmt` lays programs out, `lsp` serves an editor, and `jupyter install` adds a kernel for notebooks.")
        .sortOptions(false);
    spec.addOption(valued("-e", "CODE", "Run CODE instead of a file."));
    spec.addOption(
        valued("--backend", "NAME", "Where kernels run: auto (the default), interp, cpu or cuda."));
    spec.addOption(
        valued(
            "--compile",
            "WHEN",
            "When ordinary code is compiled: hot (the default), always or never."));
    spec.addOption(valued("--threads", "N", "CPU workers (default: all cores)."));
    spec.addOption(valued("--device", "N", "The GPU to use (default: the largest)."));
    spec.addOption(valued("--cache", "DIR|off", "Where compiled code is kept."));
    spec.addOption(valued("--max-memory", "SIZE", "A cap on array memory, such as 512M or 4G."));
    spec.addOption(flag("--profile", "Report the times of kernels and lines, and the transfers."));
    spec.addOption(flag("--explain", "Report what is slow, and why."));
    spec.addOption(valued("--dump", "DIR", "Write every stage of each compilation."));
    spec.addOption(
        flag("-g", "Compile kernels unoptimized, with full DWARF, and ordinary code with lines."));
    spec.addOption(
        valued(
            "--debug-variants",
            "WHEN",
            "Polymorphic variables as DWARF variant parts: auto, on or off."));
    spec.addOption(valued("--perf", "DIR", "Write the files from which perf names compiled code."));
    spec.addOption(valued("--coverage", "FILE", "Write line, branch and function counts as LCOV."));
    spec.addOption(
        flag("--check-nans", "Make the first operation that gives NaN from numbers an error."));
    spec.addOption(flag("--check-races", "Make a data race an error."));
    spec.addOption(listener("--inspect", "9229", "Wait for Chrome DevTools"));
    spec.addOption(listener("--dap", "4711", "Wait for VS Code or another DAP client"));
    spec.addOption(
        valued("--jupyter", "FILE", "Serve as a kernel, for Jupyter's connection FILE."));
    spec.addOption(flag("--cpusampler", "Print a profile at exit."));
    spec.addOption(flag("--jit", "Let Graal compile what Heddle interprets. It starts slower."));
    spec.addOption(flag("--no-jit", "Run without Graal, whatever the other options."));
    spec.addOption(OptionSpec.builder("-h", "--help").description("Show this help.").build());
    spec.addOption(flag("--version", "Show the version."));
    spec.addPositional(
        PositionalParamSpec.builder()
            .arity("0..*")
            .type(List.class)
            .auxiliaryTypes(String.class)
            .hidden(true)
            .build());
    return new CommandLine(spec)
        .setStopAtPositional(true)
        .setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true);
  }

  private static OptionSpec flag(String name, String description) {
    return OptionSpec.builder(name).description(description).build();
  }

  private static OptionSpec valued(String name, String label, String description) {
    return OptionSpec.builder(name)
        .paramLabel(label)
        .type(String.class)
        .description(description)
        .build();
  }

  /** Its address counts only after {@code =}, so that the file may follow the bare flag. */
  private static OptionSpec listener(String name, String port, String description) {
    return valued(name, "HOST:PORT", description + " (default: 127.0.0.1:" + port + ").")
        .toBuilder()
        .arity("0..1")
        .preprocessor((rest, command, option, info) -> {
          if (!"=".equals(info.get("separator"))) {
            rest.push(port);
          }
          return false;
        })
        .build();
  }

  /** Throws {@link UsageException} for wrong usage. */
  static Options parse(String[] arguments) {
    int first = arguments.length > 0 && arguments[0].equals("run") ? 1 : 0;
    List<String> rest = List.of(arguments).subList(first, arguments.length);
    // A class archive cannot hold picocli's old bytecode, so loading it is a fifth of a short run.
    int file = rest.indexOf("--no-jit") == 0 ? 1 : 0;
    if (file < rest.size() && !rest.get(file).startsWith("-")) {
      return new Options(
          null, null, rest.subList(file, rest.size()), Map.of(), file == 1, false, false);
    }
    CommandLine.ParseResult parsed = Matching.match(rest.toArray(String[]::new));
    if (first == 1
        && Stream.of("-e", "--help", "--version").noneMatch(parsed::hasMatchedOption)
        && !parsed.hasMatchedPositional(0)) {
      throw new UsageException("give a file to run, or code with -e");
    }
    if (parsed.hasMatchedOption("--jupyter") && parsed.hasMatchedOption("-e")) {
      throw new UsageException("with --jupyter, the code comes from the notebook, not from -e");
    }
    Map<String, String> context = new HashMap<>();
    CONTEXT_OPTIONS.forEach((flag, option) -> {
      if (parsed.hasMatchedOption(flag)) {
        context.put(option, String.valueOf(parsed.matchedOption(flag).<Object>getValue()));
      }
    });
    if (parsed.hasMatchedOption("--cpusampler")) {
      context.put("heddle.SampleKernels", "true");
    }
    for (String flag : List.of("--inspect", "--dap")) {
      if (parsed.hasMatchedOption(flag)) {
        try {
          context.put(
              flag.substring(2),
              DebuggerAddress.checked(flag, parsed.matchedOptionValue(flag, "")));
        } catch (IllegalArgumentException e) {
          throw new UsageException(String.valueOf(e.getMessage()));
        }
      }
    }
    return new Options(
        parsed.hasMatchedOption("-e") ? parsed.matchedOptionValue("-e", "") : null,
        parsed.hasMatchedOption("--jupyter") ? parsed.matchedOptionValue("--jupyter", "") : null,
        parsed.matchedPositionalValue(0, List.<String>of()),
        context,
        parsed.hasMatchedOption("--no-jit"),
        parsed.hasMatchedOption("--help"),
        parsed.hasMatchedOption("--version"));
  }

  /** A class of its own, since the JVM loads the exceptions that a class catches along with it. */
  private static final class Matching {
    private static CommandLine.ParseResult match(String[] arguments) {
      CommandLine grammar = grammar();
      try {
        return grammar.parseArgs(arguments);
      } catch (CommandLine.UnmatchedArgumentException e) {
        throw UsageException.unknown(
            "option",
            e.getUnmatched().getFirst().split("=", -1)[0],
            grammar.getCommandSpec().optionsMap().keySet());
      } catch (CommandLine.ParameterException e) {
        throw new UsageException(String.valueOf(e.getMessage()));
      }
    }
  }
}
