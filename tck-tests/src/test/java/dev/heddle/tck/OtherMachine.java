package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A JVM with other libraries than this one's, which runs one command line after another. So tests
 * share its start, and see what an earlier context has done to the process.
 */
final class OtherMachine implements AutoCloseable {
  private final Path errors = Files.createTempFile("heddle", ".err");
  private final Process process;
  private final DataOutputStream requests;
  private final DataInputStream answers;

  /** {@code options} are the JVM's, and may give it another class path. */
  OtherMachine(Map<String, String> environment, String... options) throws IOException {
    List<String> usual =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Dpolyglot.engine.WarnInterpreterOnly=false",
            "-cp",
            System.getProperty("java.class.path"));
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.of(usual, List.of(options), List.of(OtherMachine.class.getName()))
                .flatMap(List::stream)
                .toList());
    builder.environment().putAll(environment);
    process = builder.redirectError(errors.toFile()).start();
    requests = new DataOutputStream(process.getOutputStream());
    answers = new DataInputStream(process.getInputStream());
  }

  Run heddle(String... arguments) throws IOException {
    requests.write(arguments.length);
    for (String argument : arguments) {
      requests.writeUTF(argument);
    }
    requests.flush();
    return new Run(answers.readInt(), answers.readUTF(), answers.readUTF());
  }

  /** The process must end normally, and no library may have written to its standard error. */
  @Override
  public void close() throws IOException {
    requests.close();
    int status = process.onExit().join().exitValue();
    String written = Files.readString(errors);
    Files.delete(errors);
    assertEquals(new Run(0, "", ""), new Run(status, "", written));
  }

  public static void main(String[] unused) throws IOException {
    DataInputStream in = new DataInputStream(System.in);
    DataOutputStream out = new DataOutputStream(System.out);
    for (int count = in.read(); count >= 0; count = in.read()) {
      String[] arguments = new String[count];
      for (int i = 0; i < count; i++) {
        arguments[i] = in.readUTF();
      }
      Run run = Run.heddle(arguments);
      out.writeInt(run.status());
      out.writeUTF(run.out());
      out.writeUTF(run.err());
      out.flush();
    }
  }
}
