package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.oracle.truffle.api.debug.Breakpoint;
import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.debug.DebuggerSession;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;
import org.junit.jupiter.api.Test;

/** Which launches a breakpoint takes from native code, as Truffle's debugger API sets it. */
class DebuggerApiTest {
  private static final Source PROGRAM =
      Source.create(
          "heddle",
          """
          a = zeros(1)
          # Truffle moves a breakpoint from here to the next statement.
          kernel one[i](a) { a[i] += 1 }
          kernel two[i](a) {

              a[i] += 2
              barrier()

          }
          kernel three[i](a) { a[i] += 3 }; one(a)
          two[1, group=1](a)
          three(a)
          print(a)
          """);

  /** The functions that the debugger stopped in, and the lines that Heddle wrote. */
  private record Seen(List<String> stops, List<String> output) {}

  private static Seen debug(String backend, BiConsumer<Debugger, DebuggerSession> setUp) {
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    List<String> stops = new ArrayList<>();
    try (Context context =
        Context.newBuilder("heddle")
            .allowNativeAccess(true)
            .option("heddle.Backend", backend)
            .option("engine.WarnInterpreterOnly", "false")
            .out(said)
            .err(said)
            .build()) {
      Debugger debugger = Debugger.find(context.getEngine());
      try (DebuggerSession session =
          debugger.startSession(event -> stops.add(event.getTopStackFrame().getName()))) {
        setUp.accept(debugger, session);
        context.eval(PROGRAM);
      }
    }
    return new Seen(stops, said.toString(StandardCharsets.UTF_8).lines().toList());
  }

  private static Breakpoint.Builder at(int line) {
    return Breakpoint.newBuilder(PROGRAM.getURI()).lineIs(line);
  }

  private static void assertInterpretsOnlyWhereItStops(BiConsumer<Debugger, DebuggerSession> set) {
    List<String> stops = debug("interp", set).stops();
    List<String> output = new ArrayList<>();
    for (String kernel : List.of("one", "two", "three")) {
      if (stops.contains(kernel)) {
        output.add(
            "heddle: note: the kernel `" + kernel + "` is interpreted while it is being debugged");
      }
    }
    output.add("[6.0]");
    assertEquals(new Seen(stops, output), debug("cpu", set));
  }

  @Test
  void aBreakpointOnAnyLineTakesJustTheKernelsThatItStopsIn() {
    for (int line = 1; line <= PROGRAM.getLineCount(); line++) {
      int chosen = line;
      assertInterpretsOnlyWhereItStops((_, session) -> session.install(at(chosen).build()));
    }
  }

  @Test
  void aColumnPicksOneStatementOfALine() {
    for (int column : List.of(1, 22, 35)) {
      assertInterpretsOnlyWhereItStops(
          (_, session) -> session.install(at(10).columnIs(column).build()));
    }
  }

  @Test
  void aBreakpointForAllSessionsCountsAndOneInAnotherFileDoesNot() {
    assertInterpretsOnlyWhereItStops((debugger, _) -> debugger.install(at(6).build()));
    assertInterpretsOnlyWhereItStops((_, session) ->
        session.install(Breakpoint.newBuilder(new File("other.hed").toURI()).lineIs(6).build()));
  }

  /** Prints what a breakpoint in the second kernel leads to. */
  static final class Main {
    private Main() {}

    public static void main(String[] arguments) {
      Seen seen = debug("cpu", (_, session) -> session.install(at(6).build()));
      System.out.println(seen.stops());
      seen.output().forEach(System.out::println);
    }
  }

  @Test
  void aClosedTruffleModuleCostsOneWarningAndNoBreakpoint() throws Exception {
    String truffle =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar ->
                new File(jar)
                    .getName()
                    .matches("(truffle-api|polyglot|collections|nativeimage|word)-[\\d.]+jar"))
            .collect(Collectors.joining(File.pathSeparator));
    List<String> flags =
        new ArrayList<>(List.of("--module-path=" + truffle, "--add-modules=org.graalvm.truffle"));
    flags.add("-Dtruffle.UseFallbackRuntime=true");
    flags.add("-XX:TieredStopAtLevel=1");
    String opening = "org.graalvm.truffle/com.oracle.truffle.api.debug=ALL-UNNAMED";
    assertEquals(
        List.of(
            "[two]",
            "heddle: warning: Heddle cannot see the debugger's breakpoints and steps, so it"
                + " interprets every kernel, and a step does not enter or leave a kernel with"
                + " barriers",
            "  hint: start Java with --add-opens " + opening,
            "[6.0]"),
        PlainJvm.run(flags, Main.class));
    flags.add("--add-opens=" + opening);
    assertEquals(
        List.of(
            "[two]",
            "heddle: note: the kernel `two` is interpreted while it is being debugged",
            "[6.0]"),
        PlainJvm.run(flags, Main.class));
  }
}
