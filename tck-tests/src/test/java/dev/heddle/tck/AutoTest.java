package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** What {@code auto} promises of results. */
class AutoTest {
  /** Fused, the product keeps its last bit, and the result is 2^-60. The interpreter gives 0. */
  @Test
  void aFastmathKernelHasTheCpusBitsFromItsFirstLaunch() {
    String program =
        """
        @fastmath kernel k[i](read a, rw c) { c[i] = a[i] * a[i] - c[i] }
        e = 1.0 / f64(1 << 30)
        c = [1 + 2 * e]
        k([1 + e], c)
        print(c)
        """;
    assertEquals(Run.heddle("--backend=cpu", "-e", program), Run.heddle("-e", program));
  }
}
