package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An array is freed when its last reference goes, and never before. */
class ReferenceCountsTest {
  /** Its statements end, and it takes any block that has been freed. */
  private static final String CHURN =
      "fn churn() { a = full(512, -1.0); b = a + a; return 0 }\nx = full(512, 7.0)\n";

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu"})
  void memoryComesBackInAJvmThatNeverCollects(String backend)
      throws IOException, InterruptedException {
    List<String> flags =
        List.of(
            "-ea",
            "-Xlog:disable",
            "-XX:+UnlockExperimentalVMOptions",
            "-XX:+UseEpsilonGC",
            "-Xmx3g",
            "--enable-native-access=ALL-UNNAMED");
    assertEquals(
        Collections.nCopies(Reclaimed.LOOPS.size() + 1, "40.0"),
        PlainJvm.run(flags, Reclaimed.class, backend));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fn f() { a = x + 0; return a }; (f(), churn())[0][0]",
        "fn f() { return x + 0 }; (f() * 1 + churn())[0]",
        "fn f(a, b=x + 0) { c = a; c = b; c = 0; churn(); return min(a[0], b[0]) }; f(x + 0)",
        "fn hold() { a = x + 0; fn get() { churn(); return a[0] }; return get }; hold()()",
        "fn f(a) { a = 0; return churn() }; y = x + 0; (y, f(y))[0][0]",
        "fn f(a) { v = a[1:]; a = 0; churn(); return v }; f(x + 0)[0]",
        "for row in reshape(x, (2, 256)) { x = 0; churn(); last = row[0] }; last",
        "y = [0]; x, y[churn()], z = 0, 0, x; churn(); z[0]",
        "t = (); for k in range(40) { t = (x + 0, t) }; u = t[1]; t = 0; churn(); u[1][0][0]",
        "fn f(a) { fn g(k) { a = 0; return k }; return () => a }; h = f(x); x = 0; churn(); h()[0]",
        "w = whole(x); x = 0; churn(); kernel k(write o, read a) { o[0] = a[0] }; o = [0.0]; k(o, w); o[0]",
        """
        @group(4) kernel k[i](write o) { p = zeros(200); p[0] = 7; barrier(); q = zeros(200); o[i] = p[0] + q[0] }
        o = zeros(4); k(o); min(o)\
        """
      })
  void whatIsStillHeldIsKept(String program) {
    try (Embedded heddle = Embedded.on("interp")) {
      assertEquals(7, heddle.eval(CHURN + program).asDouble());
    }
  }

  @Test
  void aValueOutlastsAGlobalThatJavaAssignsMeanwhile() {
    try (Embedded heddle = Embedded.on("interp")) {
      for (ProxyExecutable assign :
          List.<ProxyExecutable>of(
              _ -> heddle.eval("x = 0; churn()"),
              _ -> {
                heddle.context().getBindings("heddle").putMember("x", 0);
                return 0;
              })) {
        String code = "fn f(g) { g(); return churn() }; g => (x, f(g))[0][0]";
        assertEquals(7, heddle.call(CHURN + code, assign).asDouble());
      }
    }
  }

  @Test
  void whatJavaHasBeenGivenIsKept() {
    try (Embedded heddle = Embedded.on("interp")) {
      List<Value> kept = new ArrayList<>();
      Map<String, List<?>> stored = new HashMap<>();
      kept.add(heddle.eval(CHURN + "{a: (x + 0,)}").getMember("a").getArrayElement(0));
      kept.add(heddle.context().getBindings("heddle").getMember("x"));
      ProxyExecutable keep = given -> kept.add(given[0]);
      heddle.call("fn f(keep, map) { keep(x + 0); map[\"k\"] = x + 0 }", keep, stored);
      kept.add(heddle.call("map => map[\"k\"]", stored));
      Value closure = heddle.eval("fn hold(a) { return () => a }; hold(x + 0)");
      heddle.eval("x = 0; churn()");
      kept.add(closure.execute());
      assertEquals(
          Collections.nCopies(5, 7.0),
          kept.stream().map(array -> array.getArrayElement(0).asDouble()).toList());
    }
  }
}
