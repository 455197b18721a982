package dev.heddle.tck.devtools;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Breakpoints, steps and stacks, over the inspector's WebSocket. */
class InspectorTest {
  @TempDir private Path folder;

  private Inspector attach(String program, String backend) throws Exception {
    return new Inspector(new Debuggee(folder, program, "--inspect=0", "--backend=" + backend));
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "cpu", "interp"})
  void aConditionalBreakpointStopsInOneWorkItemOfOneKernel(String backend) throws Exception {
    try (Inspector tools = attach(Samples.SCALE + "run(2)", backend)) {
      tools.breakAt(7, "i == 2");
      tools.resume();
      assertEquals(List.of("scale:7", "run:14", "main.hed:18"), tools.stack());
      assertEquals("2", tools.text("i"));
      assertEquals(0, tools.finish());
      assertEquals("[0.0, 3.0, 6.0, 9.0] 0", tools.program().out());
      assertEquals(
          backend.equals("interp") ? List.of() : List.of(Samples.note("scale")),
          tools.program().notes());
    }
  }

  @Test
  void aBreakpointPicksAnElementAndShowsItsRows() throws Exception {
    String program =
        """
        kernel add(read ends, inc sums) {
            sums += ends[1]
        }
        edges, sums = [[0, 1], [2, 0], [1, 2]], zeros(3)
        add(via([10.0, 20, 30], edges), via(sums, edges))
        print(sums)
        """;
    try (Inspector tools = attach(program, "cpu")) {
      tools.breakAt(2, "element_id == 1");
      tools.resume();
      assertEquals(List.of("add:2", "main.hed:5"), tools.stack());
      assertEquals("array f64[2] [30.0, 10.0]", tools.text("ends"));
      assertEquals("add:2", tools.stepOver());
      assertEquals("2", tools.text("element_id"));
      assertEquals(0, tools.finish());
      assertEquals("[30.0, 50.0, 40.0]", tools.program().out());
      assertEquals(List.of(Samples.note("add")), tools.program().notes());
    }
  }

  @Test
  void aBreakpointInAnInlinedHelperIsHitOncePerWorkItem() throws Exception {
    try (Inspector tools = attach(Samples.SCALE, "cpu")) {
      tools.breakAt(2, "");
      for (int i = 0; i < 4; i++) {
        tools.resume();
        assertEquals(List.of("twice:2", "scale:5", "run:14", "main.hed:18"), tools.stack());
        assertEquals(i, tools.evaluate(1, "i").getInt("value"));
      }
      assertEquals(0, tools.finish());
      assertEquals(List.of(Samples.note("scale")), tools.program().notes());
    }
  }

  @Test
  void aBreakpointReachesAKernelThatHasAlreadyRunNatively() throws Exception {
    try (Inspector tools = attach(Samples.SCALE + "run(1)", "cpu")) {
      tools.breakAt(19, "");
      tools.resume();
      assertEquals(List.of(), tools.program().notes());
      tools.breakAt(7, "");
      assertEquals("scale:7", tools.resume());
      assertEquals(0, tools.finish());
    }
  }

  @Test
  void kernelsStayNativeWhenSteppedOverOrTheirBreakpointsAreGone() throws Exception {
    try (Inspector tools = attach(Samples.SCALE + "run(1)", "cpu")) {
      tools.breakAt(13, "count == 4");
      String inKernel = tools.breakAt(7, "");
      tools.resume();
      tools.remove(inKernel);
      assertEquals("run:14", tools.stepOver());
      assertEquals("run:15", tools.stepOver());
      tools.breakAt(7, "");
      tools.call("Debugger.setBreakpointsActive", Map.of("active", false));
      assertEquals(0, tools.finish());
      assertEquals(List.of(), tools.program().notes());
    }
  }

  @Test
  void stepsEnterAKernelAndItsHelperButNeverThePrelude() throws Exception {
    try (Inspector tools = attach(Samples.SCALE.replace("sin(0.0)", "0 * sin(t)"), "cpu")) {
      tools.breakAt(14, "");
      tools.resume();
      List<String> stops = new ArrayList<>();
      for (int step = 0; step < 9; step++) {
        stops.add(tools.stepInto());
      }
      // A helper stops once more at its end, and its caller after the call.
      assertEquals(
          "scale:5 twice:2 twice:3 scale:5 scale:6 scale:6 scale:6 scale:7 scale:5",
          String.join(" ", stops));
      assertEquals("1", tools.text("i"));
      assertEquals("scale:6", tools.stepOver());
      assertEquals("run:15", tools.stepOut());
      assertEquals("9.0", tools.text("y[3]"));
      assertEquals(List.of("main.hed"), tools.scripts());
      assertEquals(0, tools.finish());
      assertEquals(List.of(Samples.note("scale")), tools.program().notes());
    }
  }

  @Test
  void aKernelWithBarriersSitsOnTheLaunchingFrames() throws Exception {
    try (Inspector tools = attach(Samples.REVERSE, "cpu")) {
      tools.breakAt(6, "i == 6");
      tools.resume();
      assertEquals(List.of("reverse:6", "run:11", "main.hed:14"), tools.stack());
      assertEquals("array i64[4] [4, 5, 6, 7]", tools.text("tile"));
      assertEquals("(2, 1)", tools.text("str((local_id(), group_id()))"));
      assertEquals(
          List.of("n = 8", "a = array i64[8] [3, 2, 1, 0, 4, 5, 6, 7]"),
          tools.rows(tools.scope(1, "local")));
      assertEquals(9, tools.evaluate(1, "n + 1").getInt("value"));
      assertEquals(0, tools.finish());
      assertEquals("[3, 2, 1, 0, 7, 6, 5, 4]", tools.program().out());
    }
  }

  @Test
  void steppingOverABarrierStaysInTheWorkItemThoughOthersPassABreakpoint() throws Exception {
    try (Inspector tools = attach(Samples.REVERSE, "cpu")) {
      tools.breakAt(5, "");
      tools.resume();
      tools.resume();
      assertEquals("1", tools.text("i"));
      assertEquals("reverse:6", tools.stepOver());
      assertEquals("1", tools.text("i"));
      assertEquals("array i64[4] [0, 1, 2, 3]", tools.text("tile"));
      assertEquals("reverse:7", tools.stepOver());
      assertEquals("1", tools.text("i"));
      assertEquals("reverse:5", tools.resume());
      assertEquals("4", tools.text("i"));
    }
  }

  @Test
  void stepsEnterAndLeaveAKernelWithBarriers() throws Exception {
    try (Inspector tools = attach(Samples.REVERSE, "cpu")) {
      tools.breakAt(11, "");
      tools.resume();
      assertEquals("reverse:3", tools.stepInto());
      assertEquals("0", tools.text("i"));
      for (int line = 4; line <= 7; line++) {
        assertEquals("reverse:" + line, tools.stepOver());
      }
      assertEquals("reverse:3", tools.stepOver());
      assertEquals("4", tools.text("i"));
      assertEquals("run:12", tools.stepOut());
      assertEquals("4", tools.text("a[7]"));
      assertEquals(0, tools.finish());
    }
  }

  @Test
  void aStepOverALaunchStopsAtABreakpointInsideAndIsThenForgotten() throws Exception {
    try (Inspector tools = attach(Samples.REVERSE, "cpu")) {
      tools.breakAt(11, "");
      tools.breakAt(6, "i == 2");
      tools.resume();
      assertEquals("reverse:6", tools.stepOver());
      assertEquals(0, tools.finish());
    }
  }

  @Test
  void aStepOffTheLastWorkItemReturnsToTheLaunchingCode() throws Exception {
    try (Inspector tools = attach(Samples.REVERSE, "cpu")) {
      tools.breakAt(7, "i == 7");
      tools.resume();
      assertEquals("run:12", tools.stepOver());
      assertEquals(0, tools.finish());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "interp"})
  void pauseOnErrorStopsAtTheFailingWorkItemWithNoWriteDoneTwice(String backend) throws Exception {
    try (Inspector tools = attach(Samples.FAULT, backend)) {
      tools.breakAt(11, "");
      tools.pauseOnErrors();
      tools.resume();
      assertEquals(List.of(), tools.program().notes());
      tools.resume();
      assertEquals("exception", tools.pause().getString("reason"));
      assertEquals(
          "index 9 is out of bounds for axis 0 of `a`, whose shape is (1,)",
          tools.pause().getJSONObject("data").getString("description"));
      assertEquals(List.of("fetch:2", "bump:7", "main.hed:11"), tools.stack());
      assertEquals("(70000, 1)", tools.evaluate(1, "str((i, a[i]))").getString("value"));
      assertEquals(1, tools.finish());
      assertTrue(tools.program().err().contains("in work-item (70000)"), tools.program().err());
      assertEquals(backend.equals("cpu") ? 1 : 0, tools.program().notes().size());
    }
  }

  @Test
  void pauseOnErrorFindsAFailureThatNeedsTheOtherGroups() throws Exception {
    String program =
        """
        @group(2)
        kernel ticket[i](rw next) {
            barrier()
            mine = atomic_add(next[0], 1)
            assert(mine < 5)
        }
        ticket[6]([0])
        """;
    try (Inspector tools = attach(program, "cpu")) {
      tools.pauseOnErrors();
      tools.resume();
      assertEquals(List.of("ticket:5", "main.hed:7"), tools.stack());
      assertEquals("5", tools.text("mine"));
      assertEquals(1, tools.finish());
    }
  }

  @Test
  void aRaceIsAnErrorToPauseOnAndLookingAtAnArrayIsNoRace() throws Exception {
    String program = "kernel k[i](a) {\n    a[i % 3] = i\n}\nk[4](zeros(3, i64))";
    try (Inspector tools =
        new Inspector(new Debuggee(folder, program, "--inspect=0", "--check-races"))) {
      tools.pauseOnErrors();
      tools.breakAt(2, "sum(a) == 1");
      tools.resume();
      assertEquals("array i64[3] [0, 1, 0]", tools.text("a"));
      tools.resume();
      assertEquals("exception", tools.pause().getString("reason"));
      assertEquals("3", tools.text("i"));
      assertEquals(1, tools.finish());
    }
  }

  @Test
  void printsAndLogpointsShowAsTheyRun() throws Exception {
    String program = "kernel k[i]() {\n    print(i)\n    v = i\n    v += 1\n}\nk[2]()";
    try (Inspector tools = attach(program, "cpu")) {
      tools.breakAt(3, "/** DEVTOOLS_LOGPOINT */ console.log(\"at\", i)");
      tools.breakAt(4, "i == 0");
      assertEquals("k:4", tools.resume());
      assertEquals("0\nat 0", tools.program().out());
      assertEquals(0, tools.finish());
      assertEquals("0\nat 0\n1\nat 1", tools.program().out());
    }
  }

  @Test
  void pauseOnErrorInAHugeLaunchReplaysOnlyTheFailingGroup() throws Exception {
    String program =
        """
        @group(2, 4)
        kernel k[r, c](inc runs) {
            runs[0] += 1
            barrier()
            assert(r != 2999 or c != 2001)
        }
        k[3000, 3000]([0])
        """;
    try (Inspector tools = attach(program, "cpu")) {
      tools.pauseOnErrors();
      assertEquals("k:5", tools.resume());
      assertEquals("tuple (2999, 2001, 8)", tools.text("(r, c, runs[0])"));
      assertEquals(1, tools.finish());
    }
  }

  @Test
  void theLaunchingFrameRestartsFromInsideAKernelWithBarriers() throws Exception {
    try (Inspector tools = attach(Samples.REVERSE, "cpu")) {
      String breakpoint = tools.breakAt(4, "i == 1");
      tools.resume();
      tools.remove(breakpoint);
      tools.call("Debugger.restartFrame", Map.of("callFrameId", "1"));
      assertEquals("run:10", tools.stepInto());
      assertEquals(0, tools.finish());
      assertEquals("[3, 2, 1, 0, 7, 6, 5, 4]", tools.program().out());
    }
  }

  @Test
  void anImportedFileHasItsOwnGlobals() throws Exception {
    Path library =
        Files.writeString(
            folder.toRealPath().resolve("lib.hed"),
            "gain = 3\nkernel k[i](write a) {\n    a[i] = gain\n}\nk(zeros(1))\n");
    try (Inspector tools = attach("gain = 7\nimport \"lib.hed\" as lib\n", "cpu")) {
      tools.breakAt(library, 3, "");
      tools.resume();
      assertEquals(List.of("k:3", "lib.hed:5", "main.hed:2"), tools.stack());
      assertEquals(
          List.of("gain = 3", "k = kernel k[i](a)"), tools.rows(tools.scope(0, "closure")));
      assertEquals("4", tools.text("gain + 1"));
      assertEquals(8, tools.evaluate(2, "gain + 1").getInt("value"));
      assertEquals(0, tools.finish());
    }
  }
}
