package dev.heddle.launcher;

import dev.heddle.launcher.jupyter.KernelSpec;
import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.UsageException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;

/** {@code heddle jupyter install}. */
final class JupyterCommand {
  private static final String USAGE =
      "write 'heddle jupyter install [--name=NAME] [--sys-prefix | --prefix=DIR] [options]'";

  /** The script names itself in this property when it puts Jupyter's library on the class path. */
  private static final String SCRIPT = "heddle.script";

  private JupyterCommand() {}

  static Path requireScript() {
    String script = System.getProperty(SCRIPT);
    if (script == null) {
      throw new UsageException(
          "the Jupyter kernel needs the heddle script of a checkout or of the distribution");
    }
    return Path.of(script);
  }

  /** Takes the words after {@code jupyter}, and gives what to tell the user. */
  static String run(List<String> words) {
    if (words.isEmpty() || !words.getFirst().equals("install")) {
      throw new UsageException(USAGE);
    }
    String name = KernelSpec.USUAL_NAME;
    String place = "--user";
    List<String> options = new ArrayList<>();
    for (Iterator<String> rest = words.listIterator(1); rest.hasNext(); ) {
      String word = rest.next();
      switch (word.split("=", 2)[0]) {
        case "--name" -> name = valueOf(word, rest);
        case "--prefix" -> place = "--prefix=" + valueOf(word, rest);
        case "--user", "--sys-prefix" -> place = word;
        default -> options.add(word);
      }
    }
    check(Options.parse(options.toArray(String[]::new)));
    return new KernelSpec(name, options).install(requireScript(), place);
  }

  private static String valueOf(String option, Iterator<String> rest) {
    String value =
        option.contains("=") ? option.split("=", 2)[1] : rest.hasNext() ? rest.next() : "";
    if (value.isEmpty()) {
      throw new UsageException(USAGE);
    }
    return value;
  }

  /** A wrong value would else show only as a kernel that dies. Building a context runs nothing. */
  private static void check(Options options) {
    if (options.code() != null
        || options.jupyter() != null
        || options.version()
        || !options.words().isEmpty()) {
      throw new UsageException(USAGE);
    }
    if (Stream.of("inspect", "dap").anyMatch(options.context()::containsKey)) {
      throw new UsageException("with --inspect or --dap, every notebook would wait for a debugger");
    }
    try {
      Context.newBuilder(LanguageServices.ID)
          .options(options.context())
          .out(OutputStream.nullOutputStream())
          .build()
          .close();
    } catch (IllegalArgumentException e) {
      throw new UsageException(String.valueOf(e.getMessage()));
    }
  }
}
