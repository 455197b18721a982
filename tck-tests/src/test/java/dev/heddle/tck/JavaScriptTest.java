package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.StreamSupport;
import org.graalvm.polyglot.PolyglotAccess;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls and values between GraalJS and Heddle, in both directions. */
class JavaScriptTest {
  private final Embedded both = open("interp");

  /** In JavaScript, {@code heddle(code)} evaluates Heddle. */
  private static Embedded open(String backend) {
    Embedded opened =
        new Embedded(Embedded.builder(backend).allowPolyglotAccess(PolyglotAccess.ALL).build());
    opened.context().eval("js", "heddle = code => Polyglot.eval('heddle', code)");
    return opened;
  }

  private Value js(String code) {
    return both.context().eval("js", code);
  }

  @AfterEach
  void close() {
    both.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void javaScriptLaunchesKernelsAndSeesTheirResults(String backend) {
    try (Embedded chosen = open(backend)) {
      chosen.eval(Embedded.SAXPY);
      String script =
          """
          const saxpy = heddle('saxpy'), floats = heddle('x => asarray(x, f32)')
          const x = floats(new Float32Array([1, 2, 3])), y = floats([10, 20, 30])
          saxpy(2, x, y)
          y[0] += 0.5
          saxpy.over(2)(1, x, y)
          const bulk = new Float32Array(new ArrayBuffer(y));
          `${[...y]} ${bulk}`
          """;
      assertEquals("13.5,26,36 13.5,26,36", chosen.context().eval("js", script).asString());
    }
  }

  @Test
  void aCallbackSeesTheLaunchesBeforeItAndIsSeenByThoseAfter() {
    try (Embedded cpu = open("cpu")) {
      Value steps =
          cpu.eval(
              """
              kernel double[i](rw a) { a[i] *= 2 }
              fn steps(between) { a = arange(3); double(a); between(a); double(a); return a }
              """);
      Value between = cpu.context().eval("js", "a => { a[0] = a[2] + 1 }");
      assertEquals("[10, 4, 8]", steps.execute(between).toString());
    }
  }

  @ParameterizedTest
  @CsvSource({"1, i64", "5n, i64", "2n ** 63n, u64", "1.5, f64", "true, bool", "undefined, none"})
  void scalarsArriveInTheirTypes(String literal, String type) {
    assertEquals(type, js("heddle('x => str(type(x))')(" + literal + ")").asString());
  }

  @Test
  void heddleValuesAreOrdinaryInJavaScript() {
    assertEquals(
        """
        {"n":3,"pair":[0.5,"a"],"grid":[[1,2],[3,4]],"steps":[0,2],"nothing":null}\
        """,
        js("""
        JSON.stringify(heddle(`{n: u8(3), pair: (f32(0.5), "a"), grid: [[1, 2], [3, 4]],
                                steps: range(0, 4, 2), nothing: none}`))
        """)
            .asString());
    assertEquals("2,4", js("[1, 2].map(v => heddle('{f: x => 2 * x}').f(v)).join()").asString());
  }

  @Test
  void heddleCallsReadsAndIndexesJavaScript() {
    Value shop =
        js(
            """
            ({rate: 2, items: [1, 2], stock: new Map([['a1', 4]]),
              price(n) { return this.rate * n }, name: 'a' + 1})
            """);
    String visit =
        """
        fn visit(shop) {
            shop.items[0] += shop.stock[shop.name]
            total = 0
            for item in shop.items { total += shop.price(item) }
            return i64(total), len(shop.items), asarray(shop.items) / 2
        }
        """;
    assertEquals("(14, 2, [2.5, 1.0])", both.call(visit, shop).toString());
    assertEquals(5, shop.getMember("items").getArrayElement(0).asInt());
    assertEquals(
        "[[1.0, 2.5], [3.0, 4.0]]", both.call("asarray", js("[[1, 2.5], [3, 4]]")).toString());
    assertTrue(js("o = {}; heddle('x => x')(o) === o").asBoolean());
  }

  @ParameterizedTest
  @ValueSource(strings = {"zeros(2)", "x => x", "kernel k[i]() { }"})
  void aValueIsItselfAndNotItsLike(String code) {
    js("a = heddle('%1$s'); b = heddle('%1$s '); back = heddle('x => x')(a)".formatted(code));
    assertEquals(
        "true,false,true", js("[a === back, a === b, new Set([a]).has(back)].join()").asString());
  }

  @Test
  void mistakesNameTheirCause() {
    both.refuses("array, which needs `asarray`", "sum", js("[1, 2]"));
    both.refuses("array, which needs `asarray`", Embedded.SAXPY, 1, js("[1]"), new float[1]);
    both.refuses(
        "cannot use a foreign object",
        "kernel k[i](p, write a) { a[i] = p.x }",
        js("({x: 1})"),
        new float[1]);
    both.refuses("must have one shape", "asarray", js("[[1, 2], [3]]"));
    both.refuses("must be a number or bool, not none", "asarray", js("[1, , 3]"));
    both.refuses("has no member `y`", "p => p.y", js("({x: 1})"));
    both.refuses("fits none of Heddle's types", "x => x", js("2n ** 70n"));
    Embedded.fails("cannot store f64", () -> js("heddle('zeros(1, i32)')[0] = 2.5"));
  }

  @Test
  void eachLanguagesErrorsPassThroughTheOther() {
    assertEquals(
        "index 5 is out of bounds for axis 0 of `a`, whose shape is (2,)",
        js("try { heddle('a => a[5]')(heddle('zeros(2)')) } catch (e) { e.message }").asString());
    assertTrue(
        js("mine = new RangeError(); try { heddle('f => f()')(() => { throw mine }) } catch (e) { e === mine }")
            .asBoolean());

    Value middle = js("(function middle(f) { return f() })");
    PolyglotException error =
        both.refuses("by zero", "fn inner() { return 1 // 0 }\nfn outer(f) { f(inner) }", middle);
    assertEquals(
        List.of("heddle inner", "js middle", "heddle outer"),
        StreamSupport.stream(error.getPolyglotStackTrace().spliterator(), false)
            .filter(PolyglotException.StackFrame::isGuestFrame)
            .map(frame -> frame.getLanguage().getId() + " " + frame.getRootName())
            .toList());
  }

  @Test
  void endlessRecursionThroughBothIsAnErrorAndTheContextGoesOn() {
    js("step = heddle('(f, n) => n == 0 ? 0 : 1 + f(n - 1)'); count = n => step(count, n)");
    PolyglotException error = assertThrows(PolyglotException.class, () -> js("count(-1)"));
    assertFalse(error.isInternalError(), error::toString);
    assertEquals(50, js("count(50)").asInt());
  }
}
