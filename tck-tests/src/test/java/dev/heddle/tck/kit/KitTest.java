package dev.heddle.tck.kit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.oracle.truffle.tck.tests.ErrorTypeTest;
import com.oracle.truffle.tck.tests.ExpressionTest;
import com.oracle.truffle.tck.tests.IdentityFunctionTest;
import com.oracle.truffle.tck.tests.InlineExecutionTest;
import com.oracle.truffle.tck.tests.InvalidSyntaxTest;
import com.oracle.truffle.tck.tests.ScriptTest;
import com.oracle.truffle.tck.tests.StatementTest;
import com.oracle.truffle.tck.tests.ValueTest;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;

/** Runs each of the kit's JUnit 4 suites as one test, since a report of each case would be huge. */
class KitTest {
  private static final int SHOWN = 40;

  @ParameterizedTest
  @ValueSource(
      classes = {
        ValueTest.class,
        IdentityFunctionTest.class,
        ExpressionTest.class,
        StatementTest.class,
        ErrorTypeTest.class,
        ScriptTest.class,
        InvalidSyntaxTest.class,
        InlineExecutionTest.class
      })
  void passes(Class<?> suite) {
    Result result = JUnitCore.runClasses(suite);
    assertEquals(
        0,
        result.getFailureCount(),
        () ->
            result.getFailures().stream()
                .limit(SHOWN)
                .map(failure -> failure.getTestHeader() + ": " + failure.getException())
                .collect(Collectors.joining("\n")));
    // A suite that finds no snippets runs one case, and skips it.
    assertEquals(0, result.getAssumptionFailureCount() + result.getIgnoreCount(), "skipped cases");
    assertTrue(result.getRunCount() > 1);
  }
}
