package dev.heddle.tck.generated;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Compiles kernels to PTX without a GPU, by dumping them while the interpreter runs them. */
final class PtxDump {
  private final Path folder;
  private final Runner runner;

  PtxDump() {
    try {
      folder = Files.createTempDirectory("heddle-ptx");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    runner = new Runner("interp", 1, Map.of("heddle.Dump", folder.toString()));
  }

  Runner runner() {
    return runner;
  }

  /** A kernel that ran, but left no PTX, counts as a crash. */
  Outcome run(String program) {
    Outcome outcome = runner.run(program);
    boolean ran = outcome.kind() == Outcome.Kind.FINISHED || outcome.kind() == Outcome.Kind.FAULTED;
    boolean hasPtx = false;
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        hasPtx |=
            file.getFileName().toString().matches("generated\\.\\d+\\.ptx")
                && Files.readString(file).contains(".entry");
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ran && !hasPtx ? new Outcome(Outcome.Kind.CRASHED, "no PTX was written") : outcome;
  }

  void delete() {
    try {
      Files.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
