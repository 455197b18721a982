package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The library, held to NumPy and SciPy on generated arguments. The properties {@code
 * heddle.library.first}, {@code .count}, {@code .only} and {@code .ways} choose other seeds,
 * functions and ways to run them.
 */
class LibraryTest {
  private static final String SCRIPT = "src/test/python/compare_library.py";

  /** How the programs are run. A slow way takes only one in {@code every} of them. */
  private record Way(String name, String backend, String compile, int every) {}

  @Test
  void everyFunctionAgreesWithNumpyAndHasTheSameBitsEverywhere(@TempDir Path folder)
      throws IOException, InterruptedException {
    compare("write", folder);
    List<Way> ways =
        new ArrayList<>(
            List.of(
                new Way("interp", "interp", "never", 1),
                new Way("cpu", "cpu", "hot", 1),
                new Way("native", "cpu", "always", 5),
                new Way("kernel", "interp", "never", 3),
                new Way("kernel-cpu", "cpu", "never", 3)));
    if (Gpu.IS_PRESENT) {
      ways.add(new Way("cuda", "cuda", "hot", 3));
      ways.add(new Way("kernel-cuda", "cuda", "never", 9));
    }
    for (Way way : ways) {
      if (way.name.matches(System.getProperty("heddle.library.ways", ".*"))) {
        run(way, folder);
      }
    }
    assertEquals("", compare("check", folder));
  }

  private static String compare(String action, Path folder)
      throws IOException, InterruptedException {
    return Tools.run(
        "python3",
        "-B",
        SCRIPT,
        action,
        folder.toString(),
        System.getProperty("heddle.library.first", "0"),
        System.getProperty("heddle.library.count", "2"),
        System.getProperty("heddle.library.only", ""));
  }

  /** Leaves a log for each program, which is empty unless it failed. */
  private static void run(Way way, Path folder) throws IOException {
    List<Path> programs =
        Tools.files(folder, ".hed").stream()
            .filter(
                file -> file.toString().endsWith(".kernel.hed") == way.name.startsWith("kernel"))
            .toList();
    assertTrue(way.name.startsWith("kernel") || !programs.isEmpty());
    try (Context context =
        Context.newBuilder("heddle")
            .allowAllAccess(true)
            .option("heddle.Backend", way.backend)
            .option("heddle.Compile", way.compile)
            .build()) {
      context.getBindings("heddle").putMember("folder", folder.toString());
      context.getBindings("heddle").putMember("way", way.name);
      for (int i = 0; i < programs.size(); i += way.every) {
        String log = "";
        try {
          context.eval(Source.newBuilder("heddle", programs.get(i).toFile()).build());
        } catch (PolyglotException e) {
          log =
              e.isInternalError()
                  ? e + " " + List.of(e.getStackTrace()).subList(0, 4)
                  : e.getGuestObject().getMember("report").asString();
        }
        String label =
            programs.get(i).getFileName().toString().replaceAll("(\\.kernel)?\\.hed$", "");
        Files.writeString(folder.resolve(label + "." + way.name + ".log"), log);
      }
    }
  }
}
