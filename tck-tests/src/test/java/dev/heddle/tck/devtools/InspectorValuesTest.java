package dev.heddle.tck.devtools;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.json.JSONObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Scopes, expressions and assignments, over the inspector's WebSocket. */
class InspectorValuesTest {
  @TempDir private Path folder;

  private Inspector pausedAt(String program, int line, String condition) throws Exception {
    Inspector tools = new Inspector(new Debuggee(folder, program, "--inspect=0", "--backend=cpu"));
    String breakpoint = tools.breakAt(line, condition);
    tools.resume();
    tools.remove(breakpoint);
    return tools;
  }

  private static void assertSays(String words, String text) {
    assertTrue(text.contains(words), text);
  }

  @Test
  void scopesHoldEveryNameOfTheProgramAndNoOther() throws Exception {
    try (Inspector tools = pausedAt(Samples.SCALE, 7, "i == 1")) {
      assertEquals(
          List.of(
              "i = 1",
              "a = 1.5",
              "k = 2",
              "x = array f32[4] [0.0, 1.0, 2.0, 3.0]",
              "y = array f32[4] [0.0, 1.0, 2.0, 3.0]",
              "n = 4",
              "t = 2.0",
              "j = 1"),
          tools.rows(tools.scope(0, "local")));
      assertEquals(
          Set.of(
              "twice = fn twice(v)",
              "scale = kernel scale[i](a, k, x, y)",
              "other = kernel other[i](y)",
              "run = fn run(count)",
              "total = 0"),
          Set.copyOf(tools.rows(tools.scope(0, "global"))));
    }
  }

  @Test
  void everyKindOfValueShows() throws Exception {
    String program =
        """
        fn show(captured) {
            const HALF = 0.5
            pair = (1, "two", ones(2, u8))
            point = {x: f32(0.1), tags: (true,)}
            add = v => v + captured
            small, big, nothing, t, r, root = u8(200), ~u64(0), none, f32, range(3), sqrt
            column = reshape(arange(6), (3, 2))[:, 1]
            return 0
        }
        show(4)
        """;
    try (Inspector tools = pausedAt(program, 8, "")) {
      assertEquals(
          List.of(
              "captured = 4",
              "HALF = 0.5",
              "pair = tuple (1, \"two\", u8[2])",
              "point = record {x: 0.1, tags: (true,)}",
              "add = fn lambda(v)",
              "small = 200",
              "big = 18446744073709551615",
              "nothing = none",
              "t = type f32",
              "r = range(0, 3)",
              "root = <fn sqrt>",
              "column = array i64[3] [1, 3, 5]"),
          tools.rows(tools.scope(0, "local")));
      Map<String, JSONObject> locals = tools.expand(tools.scope(0, "local"));
      assertEquals(
          List.of("0 = 1", "1 = two", "2 = array u8[2] [1, 1]"), tools.rows(locals.get("pair")));
      assertEquals(List.of("x = 0.1", "tags = tuple (true,)"), tools.rows(locals.get("point")));
      assertEquals(List.of("captured = 4"), tools.rows(locals.get("add")));
      assertEquals(
          List.of("0 = 1", "1 = 3", "2 = 5", "dtype = type i64", "shape = tuple (3,)"),
          tools.rows(locals.get("column")));
      assertEquals("f32", tools.text("str(type(point.x * HALF))"));
    }
  }

  @Test
  void halvesComplexNumbersListsAndTablesShow() throws Exception {
    String program =
        """
        h, z, zs, l = f16(0.1), 1 - 2j, c64([1j, 2]), list(1, 2)
        t = table({x: [1, 2], z: zs})
        print(z)
        """;
    try (Inspector tools = pausedAt(program, 3, "")) {
      assertEquals(
          Set.of(
              "h = 0.1",
              "z = c128 1.0-2.0j",
              "zs = array c64[2] [0.0+1.0j, 2.0+0.0j]",
              "l = list list(1, 2)",
              "t = table table({x: i64[2], z: c64[2]})"),
          Set.copyOf(tools.rows(tools.scope(0, "global"))));
      tools.text("z *= 1j");
      assertEquals(0, tools.finish());
      assertEquals("2.0+1.0j", tools.program().out());
    }
  }

  @Test
  void aHugeArrayOpensAHundredRowsAtATime() throws Exception {
    String program = "a = zeros((100000000, 2), u8)\na[12345678, 1] = 7\nprint(a[0])";
    try (Inspector tools = pausedAt(program, 3, "")) {
      JSONObject row = tools.expand(tools.scope(0, "global")).get("a");
      assertEquals(
          "array u8[100000000, 2] [[0, 0], [0, 0], [0, 0], [0, 0], ...]",
          row.getString("description"));
      assertEquals(102, tools.expand(tools.evaluate(0, "a[:, 1]")).size());
      for (String name :
          List.of(
              "[12000000:13000000]", "[12340000:12350000]", "[12345600:12345700]", "12345678")) {
        Map<String, JSONObject> rows = tools.expand(row);
        assertTrue(rows.size() <= 102);
        row = rows.get(name);
      }
      assertEquals("array u8[2] [0, 7]", row.getString("description"));
    }
  }

  @Test
  void expressionsRunInTheFrameAndTheirErrorsLeaveItPaused() throws Exception {
    try (Inspector tools = pausedAt(Samples.SCALE, 7, "i == 1")) {
      assertEquals("12.0", tools.text("twice(sum(x[i:n]))"));
      assertEquals("1.0", tools.text("(v => v * i)(exp(0.0))"));
      assertSays("`count` is not defined", tools.text("count"));
      assertSays("out of bounds", tools.text("x[n]"));
      assertSays("expected", tools.text("1 +"));
      assertSays("`import` cannot be used", tools.text("import \"main.hed\""));
      assertSays("cannot be launched", tools.text("other(y)"));
      assertSays("needs a group size", tools.text("local_id()"));
      assertSays("dimension 3", tools.text("range_size(3)"));
      assertSays("must be an element", tools.text("atomic_add(y, 1)"));
      assertEquals(List.of("main.hed"), tools.scripts());
      assertEquals(0, tools.finish());
      assertEquals("[0.0, 3.0, 6.0, 9.0] 0", tools.program().out());
    }
  }

  @Test
  void whatIsSetChangesWhatTheKernelComputes() throws Exception {
    try (Inspector tools = pausedAt(Samples.SCALE, 7, "i == 1")) {
      tools.set(0, 0, "a", "10");
      assertEquals("f32", tools.text("str(type(a))"));
      tools.text("t += 0.5; x[3] = 100");
      tools.set(0, 1, "total", "5");
      assertEquals(0, tools.finish());
      assertEquals("[0.0, 25.0, 6.0, 300.0] 5", tools.program().out());
    }
  }

  @Test
  void aConditionSeesAHotLoopsVariablesAndMayAssignThem() throws Exception {
    String program =
        """
        fn count(step) {
            total = 0
            for k in range(200000) {
                total += step
            }
        }
        count(1)
        """;
    try (Inspector tools = pausedAt(program, 4, "if k == 150000 { step = 2 }; k == 199999")) {
      assertEquals("249998", tools.text("total"));
    }
  }

  @Test
  void aConditionThatFailsStopsAtOnce() throws Exception {
    try (Inspector tools = pausedAt(Samples.SCALE, 7, "missing == 2")) {
      assertEquals("0", tools.text("i"));
    }
  }

  @Test
  void aFractionCanBeSet() throws Exception {
    try (Inspector tools = pausedAt(Samples.SCALE, 7, "i == 1")) {
      tools.set(0, 0, "a", "0.25");
      assertEquals("tuple (0.25, f32)", tools.text("(a, type(a))"));
    }
  }

  @Test
  void inOrdinaryCodeAnyValueCanBeSetAndKernelsCanBeLaunched() throws Exception {
    try (Inspector tools = pausedAt(Samples.REVERSE, 12, "")) {
      tools.breakAt(5, "");
      tools.text("a = arange(4); reverse(a); fresh = (n, \"new\")");
      assertEquals("tuple (8, \"new\")", tools.text("fresh"));
      assertEquals(0, tools.finish());
      assertEquals("[3, 2, 1, 0]", tools.program().out());
    }
  }

  @Test
  void aValueThatBreaksAKernelsRulesIsRefused() throws Exception {
    try (Inspector tools = pausedAt(Samples.SCALE, 7, "i == 1")) {
      assertSays("`k` is a const", tools.text("k = 3"));
      assertSays("not to a string", tools.text("t = \"text\""));
      assertSays("`x` holds an array of f32", tools.text("x = zeros(2)"));
      assertSays("`twice` holds a function", tools.text("twice = v => barrier()"));
      tools.set(0, 0, "t", "\"text\"");
      assertSays("`t` can be set to a number, a bool or none", tools.program().err());
      assertEquals(0, tools.finish());
      assertEquals("[0.0, 3.0, 6.0, 9.0] 0", tools.program().out());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "v = true, '`v` of `group_sum` must be a number, not bool'",
    "v = 0.5, '`group_sum` is given f64 by this work-item, but i64 by another'",
    "i = 99, index 99 is out of bounds"
  })
  void aScalarThatDoesNotFitFailsTheLaunchWhereItIsUsed(String code, String words)
      throws Exception {
    try (Inspector tools = pausedAt(Samples.REVERSE, 7, "i == 1")) {
      assertSays("cannot be called from a debugger", tools.text("barrier()"));
      tools.text(code);
      assertEquals(1, tools.finish());
      assertSays("error: " + words, tools.program().err());
      assertSays("in work-item (1) of kernel `reverse`", tools.program().err());
    }
  }

  @Test
  void aBarrierThatWasRuledOutAtTheLaunchIsAnError() throws Exception {
    String program = "kernel k[i]() {\n    on = false\n    if on { barrier() }\n}\nk[1]()";
    try (Inspector tools = pausedAt(program, 3, "")) {
      tools.set(0, 0, "on", "true");
      assertEquals(1, tools.finish());
      assertSays("3:13: error: `barrier` is reached, but", tools.program().err());
    }
  }
}
