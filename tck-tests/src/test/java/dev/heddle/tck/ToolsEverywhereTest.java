package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.oracle.truffle.api.debug.Breakpoint;
import com.oracle.truffle.api.debug.DebugScope;
import com.oracle.truffle.api.debug.DebugStackFrame;
import com.oracle.truffle.api.debug.DebugValue;
import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.debug.DebuggerSession;
import com.oracle.truffle.api.debug.SuspendedEvent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.io.IOAccess;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Watching a program changes neither what it does, nor whether Graal can compile it. */
class ToolsEverywhereTest {
  private static final int MAX_STOPS = 150;

  @TestFactory
  Stream<DynamicTest> steppingAndLookingAtEveryVariable() throws IOException {
    return Program.under(Program.FOLDER).stream()
        .map(program -> DynamicTest.dynamicTest(program.name(), () -> stepThrough(program)));
  }

  private static void stepThrough(Program program) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    List<String> stops = new ArrayList<>();
    int status = 0;
    try (Context context =
            Context.newBuilder("heddle")
                .option("heddle.Backend", "interp")
                .allowIO(IOAccess.ALL)
                .out(out)
                .err(OutputStream.nullOutputStream())
                .build();
        DebuggerSession session =
            Debugger.find(context.getEngine()).startSession(event -> look(event, stops))) {
      session.suspendNextExecution();
      context.eval(Source.newBuilder("heddle", program.file().toFile()).build());
    } catch (PolyglotException e) {
      if (e.isInternalError()) {
        throw e;
      }
      status = 1;
    }
    Run plain = program.run("--backend=interp");
    assertEquals(plain.out(), out.toString(StandardCharsets.UTF_8));
    assertEquals(plain.status(), status);
    assertTrue(Set.of(program.file().getFileName().toString()).containsAll(stops), stops::toString);
  }

  /** Adds the name of the outermost frame to {@code stops}. */
  private static void look(SuspendedEvent event, List<String> stops) {
    String outermost = null;
    assertFalse(event.getTopStackFrame().isInternal());
    for (DebugStackFrame frame : event.getStackFrames()) {
      // The debuggers hide the prelude's frames, such as those between `map` and its function.
      if (!frame.isInternal()) {
        outermost = frame.getName();
        open(frame.getScope());
      }
    }
    open(event.getSession().getTopScope("heddle"));
    stops.add(outermost);
    if (stops.size() < MAX_STOPS) {
      event.prepareStepInto(1);
    }
  }

  private static void open(DebugScope scope) {
    for (DebugValue variable : scope.getDeclaredValues()) {
      assertFalse(variable.toDisplayString().contains("<foreign object>"), variable::getName);
    }
  }

  @Test
  void aKernelWithAConditionAndARaceCheckIsStillCompiled() {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    Source source =
        Source.create(
            "heddle", "kernel hot[i](rw a) {\n    a[i] += sqrt(f64(i))\n}\nhot(zeros(30000))");
    List<String> hits = new ArrayList<>();
    try (Context context =
            Context.newBuilder("heddle")
                .allowExperimentalOptions(true)
                .option("heddle.CheckRaces", "true")
                .option("engine.BackgroundCompilation", "false")
                .option("engine.CompilationFailureAction", "Throw")
                .option("engine.TraceCompilation", "true")
                .logHandler(log)
                .build();
        DebuggerSession session =
            Debugger.find(context.getEngine())
                .startSession(
                    event -> hits.add(event.getTopStackFrame().eval("i").toDisplayString()))) {
      Breakpoint breakpoint = Breakpoint.newBuilder(source.getURI()).lineIs(2).build();
      breakpoint.setCondition("i == 29999");
      session.install(breakpoint);
      context.eval(source);
    }
    assertEquals(List.of("29999"), hits);
    String trace = log.toString(StandardCharsets.UTF_8);
    assertTrue(trace.lines().anyMatch(line -> line.matches(".*opt done .* hot .*Tier 2.*")), trace);
  }
}
