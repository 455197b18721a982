package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real gdb, on the running JVM, on a kernel's first launch. */
class GdbTest {
  @Test
  void showsEveryParameterAndLocal() throws Exception {
    new GdbSession()
        .then("break tour.hed:6 if i == 517")
        .visits("run", 6)
        .then("set print elements 4")
        .prints(
            "info args",
            "i = 517",
            "a = 2.0",
            "x = f32[2000] = {0.0, 1.0, 2.0, 3.0...}",
            "y = f32[2000] = {13.0, 7.0, 37.0, 7.0...}",
            "m = u8[2, 3] = {{0, 1, 2}, {3, 4, 5}}",
            "unused = 9",
            "c = 4",
            "n = 2000")
        .then("tbreak 23")
        .visits("continue", 23)
        .prints(
            "info locals",
            "foo = {_i32 = 7}",
            "t = (517, \"hello\", 2.5)",
            "r = {dt: 0.1, n: 65}",
            "scale = 3",
            "column = u8[2] = {1, 4}",
            "own = f32[2] = {2.0, 0.1}",
            "s = {_i64 = 1}",
            "j = 1")
        .prints("print m[1]", "u8[3] = {3, 4, 5}")
        .prints("print m[1][2] + column[1]", "9")
        .prints("print t[1]", "\"hello\"")
        .prints("print r.dt", "0.1")
        .says("print x[2000]", "out of bounds")
        .prints("ptype a", "type = f32")
        .prints("whatis m", "type = u8[_, _]")
        .prints("whatis t", "type = (i64, string, f64)")
        .prints("whatis r", "type = {dt: f64, n: u8}")
        .says("ptype foo", "i64|f64|bool|i32")
        .run("tour.hed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "on", "off"})
  void showsOnlyTheLiveValueOfAPolymorphicVariable(String variants) throws Exception {
    GdbSession session =
        new GdbSession().then("tbreak tour").visits("run", 6).prints("print foo", "<no value yet>");
    for (String value : List.of("_i64 = 100", "_f64 = 3.14", "_bool = true", "_i32 = 7")) {
      session.then("next").prints("print foo", "{" + value + "}");
    }
    session
        .check(
            "print/r foo", raw -> assertEquals(variants.equals("off"), raw.contains("_f64"), raw))
        .then("tbreak 23 if i == 517")
        .then("continue")
        .prints("set var s._i64 = 10")
        .says("continue", "[6205.0, 61.0, 6229.0]")
        .run("--debug-variants=" + variants, "tour.hed");
  }

  @Test
  void stepsThroughTheSourceAndNothingElse() throws Exception {
    new GdbSession()
        .then("tbreak tour.hed:14 if i == 1")
        .visits("run", 14)
        .visits("next", 15, 18, 20, 21, 20, 21, 20, 23, 24, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)
        .prints("print i", "2")
        .visits("step", 2)
        .check(
            "bt",
            trace ->
                assertTrue(
                    trace.matches(
                        "#0 +twice \\(v=2.0, bias=1\\) at tour.hed:2\n#1 +tour \\(i=2, .* at tour.hed:16\n#2 .* heddle_launch \\(\\)"),
                    trace))
        .visits("next", 3)
        .prints("info locals", "w = 4.0")
        .says("finish", "tour (i=2,")
        .then("tbreak 23")
        .then("continue")
        .visits("step", 2)
        .prints("info args", "v = 3", "bias = 0")
        .visits("step", 3, 23, 24, 6)
        .run("tour.hed");
  }

  @Test
  void settingAVariableChangesWhatTheKernelComputes() throws Exception {
    new GdbSession()
        .then("tbreak tour.hed:13 if i == 516")
        .then("run")
        .prints("set var scale = 1")
        .prints("set var x[518] = 0")
        .then("tbreak 23 if i == 517")
        .then("continue")
        .prints("set var a = 3")
        .then("step")
        .then("next")
        .prints("set var w = 100")
        .says("continue", "[2069.0, 102.718285, 13.0]", "exited normally")
        .run("tour.hed");
  }

  @Test
  void aChangedIndexIsStillChecked() throws Exception {
    new GdbSession()
        .then("break static.hed:5")
        .then("break heddle_fault")
        .then("run")
        .prints("set var at = 99")
        .says("continue", "heddle_fault")
        .visits("up", 5)
        .says("continue", "static.hed:5:5: error: index 99 is out of bounds", "exited with code 01")
        .run("static.hed");
  }

  @Test
  void changingWhatDecidedAShapeIsAnError() throws Exception {
    new GdbSession()
        .then("break static.hed:3")
        .then("run")
        .prints("set var n = 9")
        .says("continue", "static.hed:3:9: error: the debugger changed a static value")
        .run("static.hed");
  }

  @Test
  void staysInOneWorkItemAcrossBarriers() throws Exception {
    new GdbSession()
        .then("tbreak groups.hed:11 if i == 5")
        .visits("run", 11)
        .visits("step", 2)
        .visits("next", 3)
        .prints("print tile", "i64[4] = {4, 5, 0, 0}")
        .visits("next", 4)
        .prints("print tile", "i64[4] = {4, 5, 6, 7}")
        .prints("print v", "5")
        .then("finish")
        .visits("next", 12, 13, 14)
        .prints(
            "info locals",
            "tile = i64[4] = {4, 5, 6, 7}",
            "kept = 50",
            "mixed = {_f64 = 0.5}",
            "other = 6",
            "total = 22")
        .prints("set var kept = 1000")
        .says("continue", "[9, 18, 27, 36, 69, 1028, 87, 96]")
        .run("groups.hed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2"})
  void aBreakpointIsHitOncePerRunOfItsLine(String threads) throws Exception {
    int[][] hits = {
      {1, 30}, {22, 60}, {2, 10}, {3, 10}, {4, 10}, {5, 30}, {7, 10}, {8, 4}, {11, 10}, {12, 20},
      {13, 20}, {14, 14}, {17, 3}
    };
    GdbSession session = new GdbSession();
    for (int[] line : hits) {
      session.then("break hits.hed:" + line[0]).then("ignore $bpnum 1000");
    }
    session
        .then("break half")
        .then("ignore $bpnum 1000")
        .says("run", "exited normally")
        .says("info breakpoints $bpnum", "already hit 30 times");
    for (int i = 0; i < hits.length; i++) {
      session.says("info breakpoints " + (i + 1), "already hit " + hits[i][1] + " times");
    }
    session.run("--threads=" + threads, "hits.hed");
  }

  @Test
  void anOptimizedKernelKeepsItsLinesAndFrames() throws Exception {
    new GdbSession()
        .then("break tour.hed:2")
        .then("run")
        .check(
            "bt 2",
            trace ->
                assertTrue(
                    trace.matches(
                        "(?s)#0 .*twice \\(\\) at tour.hed:2\n#1 +tour \\(\\) at tour.hed:16.*"),
                    trace))
        .run("-g=false", "tour.hed");
  }

  @Test
  void namesAndPathsAreOnlyText(@TempDir Path folder) throws Exception {
    String name = "it's \"$(größe)\".hed";
    Files.writeString(
        folder.resolve(name),
        "\uFEFFkernel größe[i](rw α) {\r\n\tβ = (\"a\\\"\\n\", none, f32)\r\n\tα[i] = 1\r\n}\r\ngröße(zeros(1))\r\n");
    new GdbSession()
        .then("break größe")
        .visits("run", 2)
        .visits("next", 3)
        .prints("print β", "(\"a\\\"\\n\", none, f32)")
        .run(folder, name);
  }

  @Test
  void showsAnElementItsOwnRowsAndUpdates() throws Exception {
    new GdbSession()
        .then("tbreak mesh.hed:2 if element_id == 1")
        .visits("run", 2)
        .visits("next", 3, 4, 5)
        .prints(
            "info args",
            "element_id = 1",
            "xy = f64[2, 2] = {{1.0, 0.0}, {1.0, 2.0}}",
            "mass = f64[2] = {1.0, 1.0}",
            "length = f64[1] = {2.0}",
            "total = f64[1] = {-0.0}")
        .visits("next", 6, 2)
        .prints("print element_id", "2")
        .prints("print d", "<no value yet>")
        .prints("set var xy[0][0] = 9")
        .says("continue", "[0.5, 6.5, 1.0, 5.0] [1.0, 2.0, 10.0] [13.0]")
        .run("mesh.hed");
  }

  @Test
  void aFunctionOfMapStopsLikeAKernel() throws IOException, InterruptedException {
    new GdbSession()
        .then("tbreak mapped.hed:2 if v == 4")
        .visits("run", 2)
        .visits("next", 3)
        .prints("print half", "2.0")
        .says("backtrace 2", "halve (v=4) at", "mapped.hed:5")
        .prints("set var half = 9")
        .says("continue", "[1.0, 9.0, 3.0]")
        .run("mapped.hed");
  }

  @Test
  void showsGlobalsAndTheElementsOfAnyView() throws Exception {
    new GdbSession()
        .then("tbreak globals.hed:12")
        .visits("run", 12)
        .prints("info globals", "RATE = 0.5", "SIZES = (2, 3)", "shift = 10")
        .prints("print shift * RATE", "5.0")
        .says("print unread", "No symbol")
        .prints("print turned", "i64[4, 2] = {{15, 23}, {14, 22}, {13, 21}, {12, 20}}")
        .prints("element turned[1, 0]", "14")
        .prints("element turned[-1, i - 1]", "20")
        .prints("element turned[4, 0]", "index 4 is out of bounds for length 4")
        .prints("element turned[0, -3]", "index -3 is out of bounds for length 2")
        .prints("element turned[0, 0, 0]", "3 indices are too many for i64[4, 2]")
        .prints("element turned[1, 0] = 100", "100")
        .prints("set var shift = 0")
        .visits("next", 13)
        .prints("print cube", "3")
        .visits("step", 8)
        .says("info globals", "cube = i64[2, 3, 4] = {{{0, 1, 2, 3}", "shift = 0")
        .prints("element cube[1, 0]", "i64[4] = {12, 13, 100, 15}")
        .prints("element cube[1, cube[0, 0, 1], 3]", "19")
        .then("break 8 if cube.at(1, 0, 2) == 100")
        .says("continue", "weigh (v=113)")
        .prints("set var RATE = 2")
        .says("continue", "globals.hed:8:16: error: the debugger changed the constant `RATE`")
        .run("globals.hed");
  }

  @Test
  void namesTheFramesOfNativeOrdinaryCode() throws Exception {
    new GdbSession()
        .then("break hot.hed:2")
        .visits("run", 2)
        .check(
            "bt",
            trace ->
                assertTrue(
                    trace.matches(
                        "#0 +mix \\(\\) at hot.hed:2\n#1 +walk \\(\\) at hot.hed:7\n"
                            + "(#.* walk \\(\\) at hot.hed:8\n){18}"
                            + "#.* main \\(\\) at hot.hed:20\n#.* heddle_launch \\(\\)"),
                    trace))
        .run("--compile=always", "hot.hed");
  }

  @Test
  void showsHalvesAndTables() throws Exception {
    new GdbSession()
        .then("break types.hed:7 if i == 1")
        .visits("run", 7)
        .prints(
            "info locals",
            "v = {_bf16 = 0.1}",
            "h = 0.1",
            "row = {x: 2.5, w: f16[2] = {1.0, 1.0}}",
            "scaled = <computed where it is used>")
        .prints("whatis t.x", "type = bf16[_]")
        .then("set var h = 3")
        .then("delete")
        .says("continue", "3.0")
        .run("types.hed");
  }

  @Test
  void showsAndSetsComplexNumbers() throws Exception {
    new GdbSession()
        .then("break complex.hed:5 if i == 1")
        .visits("run", 5)
        .prints("info locals", "v = {_c64 = {real: 0.0, imag: 2.0}}", "w = {real: 6.0, imag: 8.0}")
        .then("set var w.imag = 1")
        .then("delete")
        .says("continue", "6.0+3.0j")
        .run("complex.hed");
  }
}
