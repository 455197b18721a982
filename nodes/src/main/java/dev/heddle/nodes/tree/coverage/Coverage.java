package dev.heddle.nodes.tree.coverage;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.runtime.OutputFiles;
import java.nio.charset.StandardCharsets;
import java.nio.file.OpenOption;
import java.nio.file.StandardOpenOption;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The counts of one context, and the LCOV file that they go to. */
public final class Coverage {
  private final TruffleLanguage.Env env;
  private final String destination;
  private final SortedMap<String, FileCounts> files = new TreeMap<>();
  private boolean opened;

  public Coverage(TruffleLanguage.Env env) {
    this.env = env;
    this.destination = env.getOptions().get(HeddleOptions.COVERAGE);
  }

  /** Null if the source is not counted. */
  public @Nullable FileCounts of(SourceText source) {
    return destination.isEmpty() || source.isInternal()
        ? null
        : files.computeIfAbsent(source.path(), _ -> new FileCounts());
  }

  /** Fails now, rather than after a long run, if the file cannot be written. */
  public void open() {
    if (destination.endsWith(".hed")) {
      throw HeddleError.rule("the coverage file \"" + destination + "\" would overwrite a program")
          .withHint("name the report first, as in `--coverage=out.lcov`");
    }
    if (!destination.isEmpty()) {
      write("", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      opened = true;
    }
  }

  public void close() {
    if (opened) {
      write(
          files.entrySet().stream()
              .map(file ->
                  "TN:\nSF:" + file.getKey().replaceAll("\\R", "?") + "\n" + file.getValue().lcov())
              .collect(Collectors.joining()));
    }
  }

  private void write(String text, OpenOption... options) {
    OutputFiles.write(
        env, "the coverage", destination, text.getBytes(StandardCharsets.UTF_8), options);
  }
}
