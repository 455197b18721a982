package dev.heddle.language.ir;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The verifier names what is wrong with a broken kernel. */
class IrVerifierTest {
  private static final String START =
      """
      kernel k rank 1 words 1 debug lines
        array read x@0: f32
        i%0: i64 = index 0
        c%1: bool = argument 0
      """;

  /** A semicolon ends a line, and a dot at its start indents it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          is read before it is assigned        | if c%1;.var %2: i64 = 1;print 1 [%2]
          is ill-typed                         | %2: f32 = i%0
          is ill-typed                         | %2: i64 = argument 1
          is ill-typed                         | if i%0;.print 1 []
          is ill-typed                         | %2: f32 = exp 1.0:f32
          does not fit its buffer              | x@0[i%0] = 1.0:f32
          has an offset that is not i64        | %2: f32 = x@0[0 + 1:i32 * 4]
          has two variables with one id        | j%0: i64 = 1
          does not finish with an exit         | for k%2 from 0 to i%0;.print 1 []
          assigns its counter or its end       | for k%2 from 0 to i%0;.var k%2: i64 = 0
          has an effect                        | %2: i64 = sum of %4 for %3 < 2;.%4: i64 = group_reduce add %3
          needs a group                        | barrier
          is in an optimized kernel            | mark
          reuses a label                       | block break.0;.print 1 [];block break.0
          leaves a block that is not around it | block break.0;.print 1 [];exit break.0
          """)
  void refuses(String complaint, String lines) {
    assertRefused(complaint, START + (";" + lines).replace(";.", ";  ").replace(";", "\n  "));
  }

  @Test
  void aMathFunctionCannotFail() {
    assertRefused(
        "is in a math function",
        """
        kernel k rank 1 words 0 debug lines
          function exp(%0: f32) gives %0
            check false else fault 0 []
        """);
  }

  private static void assertRefused(String complaint, String text) {
    Kernel kernel = IrParser.parse(text);
    String message =
        assertThrows(IllegalStateException.class, () -> IrVerifier.verify(kernel)).getMessage();
    assertTrue(message.lines().findFirst().orElseThrow().endsWith(complaint), message);
  }
}
