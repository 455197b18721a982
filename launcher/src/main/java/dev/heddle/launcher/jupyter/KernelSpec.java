package dev.heddle.launcher.jupyter;

import com.google.gson.GsonBuilder;
import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.UsageException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What tells Jupyter how to start the kernel.
 *
 * @param options Heddle's options for every notebook
 */
public record KernelSpec(String name, List<String> options) {
  public static final String USUAL_NAME = "heddle";

  public KernelSpec {
    // Jupyter replaces the folder of this name, and would take "..".
    if (!name.matches("[a-z0-9][a-z0-9._-]*")) {
      throw new UsageException(
          "a kernel's name has small letters and digits, and after the first also '.', '_' and '-', not '"
              + name
              + "'");
    }
  }

  /**
   * Has Jupyter install it, since that knows its own folders.
   *
   * @param script the {@code heddle} script
   * @param place an option of {@code jupyter kernelspec install}, such as {@code --user}
   * @return what Jupyter said
   */
  public String install(Path script, String place) {
    try {
      Path scratch = Files.createTempDirectory("heddle-kernel");
      // Jupyter copies a folder's permissions, and a temporary one is private.
      Path folder = Files.createDirectory(scratch.resolve(name));
      Path file = Files.writeString(folder.resolve("kernel.json"), json(script));
      try {
        return run("jupyter", "kernelspec", "install", place, folder.toString());
      } finally {
        for (Path each : List.of(file, folder, scratch)) {
          Files.delete(each);
        }
      }
    } catch (IOException e) {
      throw new UsageException("cannot write the kernel's description: " + e);
    }
  }

  private static String run(String... command) throws IOException {
    Process jupyter;
    try {
      jupyter = new ProcessBuilder(command).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new UsageException(
          "cannot run jupyter; install it, or activate its environment, so that it is on the PATH");
    }
    String said = new String(jupyter.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (jupyter.onExit().join().exitValue() != 0) {
      throw new UsageException("'jupyter kernelspec install' failed:\n" + said.stripTrailing());
    }
    return said;
  }

  private String json(Path script) throws IOException {
    Map<String, Object> spec = new LinkedHashMap<>();
    spec.put(
        "argv",
        Stream.concat(
                Stream.of(script.toRealPath().toString(), "--jupyter={connection_file}"),
                options.stream())
            .toList());
    spec.put("display_name", name.equals(USUAL_NAME) ? "Heddle" : "Heddle (" + name + ")");
    spec.put("language", LanguageServices.ID);
    spec.put("interrupt_mode", "message");
    // Jupyter may start without the variable that found this JDK. It expands what follows a lone $.
    spec.put("env", Map.of("JAVA_HOME", System.getProperty("java.home").replace("$", "$$")));
    return new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(spec) + "\n";
  }
}
