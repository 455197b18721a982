package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --check-nans}, in ordinary code and in kernels on every backend. */
class NanCheckTest {
  private static final String DATA = "x, big, holes = [1.0, 0, -1], [inf, -inf, 1], [nan, 1, 2]\n";

  /** Each is a statement, and the operation in it that must be blamed. */
  private static final List<List<String>> FAULTS =
      List.of(
          List.of("v = x[1] / x[1] + 1", "/"),
          List.of("v = exp(log(x[2]))", "log"),
          List.of("v = sum(sqrt(x) * 2)", "sqrt"),
          List.of("v = max(holes + big * x[1])", "*"),
          List.of("v = (big * 2).sum()", "sum"),
          List.of("v = big @ abs(big)", "@"),
          List.of("v = big[0]; v -= big[0]", "-"),
          List.of("v = [inf, 1]; v *= x[1]", "*"),
          List.of("v = [inf, 1]; v[0] += big[1]", "+"),
          List.of("v = f16(x[1]) / 0", "/"),
          List.of("v = acosh(x[1])", "acosh"),
          List.of("v = big.std()", "std"),
          List.of("v = complex(x[1], 0) / (x[1] * 1j)", "/"),
          List.of("v = sum(exp(complex(x, big)))", "exp"),
          List.of("v = cumsum([big[0], big[1]])", "cumsum"));

  private static Run run(String backend, String statement, boolean inKernel) {
    if (backend.equals("cuda")) {
      Gpu.require();
    }
    String program =
        inKernel
            ? "kernel k[i]() {\n" + statement + "\n}\nk[1]()"
            : "fn f() {\n" + statement + "\n}\nf()";
    return Run.heddle("--check-nans", "--backend=" + backend, "-e", DATA + program);
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void theFirstOperationThatMakesOneIsAnError(String backend) {
    for (List<String> fault : FAULTS) {
      for (boolean inKernel : List.of(false, true)) {
        Run run = run(backend, fault.getFirst(), inKernel);
        assertTrue(
            run.err()
                .matches(
                    "(?s)<command>:3:\\d+: error: `\\Q" + fault.getLast() + "\\E` gives NaN.*"),
            fault + run.err());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void thoseThatAreThereAlreadyPass(String backend) {
    for (boolean inKernel : List.of(false, true)) {
      assertEquals(
          new Run(0, "nan nan -inf\n", ""),
          run(backend, "print(sum(holes * 2), sqrt(nan), log(x[1]))", inKernel));
      assertEquals(
          new Run(0, "0.0+0.0j nan+0.0j\n", ""),
          run(backend, "print(sqrt(x[1] * 1j), sum(holes + 0j))", inKernel));
    }
  }
}
