package dev.heddle.launcher.session;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The REPL's own commands. */
public enum ReplCommand {
  HELP("[NAME]", "Lists these commands, or explains a builtin, a global or a command."),
  TIME("CODE", "Runs the code, and says how long it took."),
  PLOT("ARRAY", "Draws a 1-D or 2-D array."),
  LOAD("FILE", "Runs a file with this session's globals."),
  BACKEND("[NAME]", "Shows where kernels run, or chooses auto, interp, cpu or cuda."),
  EXPLAIN("FUNCTION", "Says how a function or kernel has run, and what has slowed it."),
  IR("KERNEL", "Shows the kernel IR of the version that was launched last."),
  LLVM("KERNEL", "Shows its optimized LLVM IR for the CPU."),
  ASM("KERNEL", "Shows its assembly for the CPU."),
  PTX("KERNEL", "Shows its PTX, which needs no GPU."),
  QUIT("", "Ends the session, as Ctrl-D does.");

  /** A piped file may start with a byte order mark. */
  private static final Pattern LINE = Pattern.compile("\uFEFF?\\s*(:\\S*)\\s*(.*)", Pattern.DOTALL);

  private final String argument;
  private final String doc;

  /** An input: a command's word, or nothing, and then the rest. */
  public record Line(String word, String rest) {
    public static Line of(String input) {
      Matcher parts = LINE.matcher(input);
      return parts.matches() ? new Line(parts.group(1), parts.group(2)) : new Line("", input);
    }

    public Optional<ReplCommand> directive() {
      return Stream.of(values()).filter(each -> each.toString().equals(word)).findFirst();
    }

    /** The end of the input that is Heddle code; empty if none is. */
    public String code() {
      return word.isEmpty() || directive().filter(ReplCommand::takesCode).isPresent() ? rest : "";
    }
  }

  ReplCommand(String argument, String doc) {
    this.argument = argument;
    this.doc = doc;
  }

  static List<String> words() {
    return Stream.of(values()).map(ReplCommand::toString).toList();
  }

  private boolean takesCode() {
    return argument.matches("CODE|ARRAY|KERNEL|FUNCTION");
  }

  boolean needsArgument() {
    return argument.matches("[A-Z]+");
  }

  String usage() {
    return this + " " + argument;
  }

  String help() {
    return "%-16s %s\n".formatted(usage(), doc);
  }

  @Override
  public String toString() {
    return ":" + name().toLowerCase(Locale.ROOT);
  }
}
