package dev.heddle.launcher;

import dev.heddle.editor.analysis.Analysis;
import dev.heddle.editor.analysis.Project;
import dev.heddle.editor.analysis.SourceFiles;
import dev.heddle.editor.format.Formatter;
import dev.heddle.editor.lsp.HeddleServer;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.Parser;
import dev.heddle.launcher.session.Failures;
import dev.heddle.launcher.session.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** {@code check}, {@code fmt} and {@code lsp}: the commands that read programs and run none. */
final class SourceCommands {
  private static final String STANDARD_INPUT = "-";

  /** Work on one file, which says whether all was well. */
  private interface Task {
    boolean run(Path file) throws IOException;
  }

  private final InputStream in;
  private final PrintStream out;
  private final PrintStream err;

  SourceCommands(InputStream in, PrintStream out, PrintStream err) {
    this.in = in;
    this.out = out;
    this.err = err;
  }

  /** Returns the exit status. */
  int run(String command, List<String> words) {
    return DeepStack.call(() ->
        switch (command) {
          case "check" -> check(operands(words, Set.of()));
          case "fmt" -> format(operands(words, Set.of("--check")), words.contains("--check"));
          default -> serve(operands(words, Set.of("--stdio")));
        });
  }

  private static List<String> operands(List<String> words, Set<String> flags) {
    for (String word : words) {
      if (word.startsWith("-") && !word.equals(STANDARD_INPUT) && !flags.contains(word)) {
        throw UsageException.unknown("option", word, flags);
      }
    }
    return words.stream().filter(word -> !flags.contains(word)).toList();
  }

  /** Clients that start any server with {@code --stdio} may do so. */
  private int serve(List<String> operands) {
    if (!operands.isEmpty()) {
      throw new UsageException("write 'heddle lsp' alone; the editor names the files");
    }
    return HeddleServer.serve(in, out);
  }

  private int check(List<String> names) {
    Project project = new Project();
    Set<Analysis> reported = new HashSet<>();
    return forEach(
        names,
        file -> {
          boolean isClean = true;
          for (Analysis each : project.analyze(file).withImports()) {
            if (reported.add(each)) {
              isClean &= report(each.errors());
            }
          }
          return isClean;
        });
  }

  private boolean report(List<HeddleError> errors) {
    errors.forEach(error -> err.print(error.report()));
    return errors.isEmpty();
  }

  private int format(List<String> names, boolean onlyChecks) {
    if (names.equals(List.of(STANDARD_INPUT))) {
      return attempt(
          Path.of("<stdin>"), name -> format(name, SourceFiles.read(in), onlyChecks, true));
    }
    return forEach(names, file -> format(file, SourceFiles.read(file), onlyChecks, false));
  }

  private boolean format(Path file, String text, boolean onlyChecks, boolean prints)
      throws IOException {
    SourceText source = new SourceText(file.toString(), file.toString(), text, false);
    ParsedSource parsed = Parser.recover(source);
    if (!report(parsed.errors())) {
      return false;
    }
    String formatted = Formatter.format(parsed);
    int difference = Arrays.mismatch(text.toCharArray(), formatted.toCharArray());
    if (onlyChecks && difference >= 0) {
      err.println(file + ":" + source.lineAt(difference) + ": not formatted");
      return false;
    }
    if (prints && !onlyChecks) {
      out.print(formatted);
    } else if (difference >= 0) {
      SourceFiles.replace(file, formatted);
    }
    return true;
  }

  /** Goes on after a file that fails, and gives the worst status. */
  private int forEach(List<String> names, Task task) {
    if (names.isEmpty()) {
      throw new UsageException("give files or folders, such as . for all below this one");
    }
    int status = 0;
    for (String name : names) {
      for (Path file : files(name)) {
        status = Math.max(status, attempt(file, task));
      }
    }
    return status;
  }

  private static List<Path> files(String name) {
    try {
      Path path = Path.of(name);
      List<Path> files =
          Files.isDirectory(path) ? SourceFiles.under(path, Integer.MAX_VALUE) : List.of(path);
      if (files.isEmpty()) {
        throw new UsageException("there are no .hed files in " + name);
      }
      return files;
    } catch (IOException | InvalidPathException e) {
      throw new UsageException("cannot read " + name + ": " + e.getMessage());
    }
  }

  private int attempt(Path file, Task task) {
    try {
      return task.run(file) ? 0 : Failures.PROGRAM_ERROR;
    } catch (IOException e) {
      err.println("heddle: " + file + ": " + e.getMessage());
      return Failures.WRONG_USAGE;
    }
  }
}
