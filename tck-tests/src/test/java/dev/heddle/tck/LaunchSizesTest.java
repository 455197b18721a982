package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A large launch on the CPU gets code of its own: blocks of rows, wider vectors, banks and streams.
 * Each must give what small launches or array expressions give.
 */
class LaunchSizesTest {
  private static final String DATA =
      """
      kernel scramble[i](write a, seed) { a[i] = a.dtype(100 * random(seed, i)) }
      fn data(shape, dtype, seed) {
          a = zeros(shape, dtype)
          scramble(reshape(a, -1), seed)
          return a
      }
      fn by_rows(k, out, a, b) {
          for r in range(len(out)) { k[r:r + 1, out.shape[1]](a, b, out) }
          return out
      }
      """;

  private static void holds(String program) {
    for (String threads : new String[] {"--threads=1", "--threads=2"}) {
      Run run = Run.heddle("--backend=cpu", threads, "-e", DATA + program);
      assertEquals("true\n", run.out(), run.err());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s = 0; for k in range(p) { s += a[r, k] * b[k, c] }; out[r, c] = s",
        "s = f32(0); for k in range(p) { if a[r, k] > 50 { s += b[k, c] } }; out[r, c] = s",
        "s = f32(0); for k in range(p) { v = b[k, c]; if v > a[r, k] + 30 { break }; s += v }; out[r, c] = s",
        "if r % 3 == 1 { return }; s = f32(0); for k in range(p) { s = max(s, b[k, c] - r) }; out[r, c] = s",
        "s = f32(0); for k in range(p) { s += a[r, k] * a[c % m, k] }; out[r, c] = s",
        "if c < m and r < p { out[r, c] = a[c, r] + b[r, c] }",
      })
  void blocksOfRowsWithSomeLeftOver(String body) {
    holds(
        """
        kernel work[r, c](read a: [m, p], read b: [p, n], write out: [m, n]) { %s }
        a, b = data((67, 41), f32, 1), data((41, 131), f32, 2)
        out = zeros((67, 131), f32)
        work(a, b, out)
        print(any(out != 0) and all(out == by_rows(work, zeros((67, 131), f32), a, b)))
        """
            .formatted(body));
  }

  @Test
  void blocksOfRowsStayInTheirPlaneAndRange() {
    holds(
        """
        kernel product[z, r, c](read a, read b, write out) {
            s = 0
            for k in range(b.shape[1]) { s += a[z, r, k] * b[z, k, c] }
            out[z, r, c] = s
        }
        a, b, out = data((3, 45, 9), i64, 1), data((3, 9, 70), i64, 2), zeros((3, 45, 70), i64)
        product[1:3, 2:43, 1:70](a, b, out)
        for z in range(1, 3) { out[z, 2:43, 1:] -= (a[z] @ b[z])[2:43, 1:] }
        print(all(out == 0))
        """);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 13, 23, 66})
  void aFaultInABlockNamesItsOwnRow(int row) {
    Run run =
        Run.heddle(
            "--backend=cpu",
            "--threads=2",
            "-e",
            """
            kernel work[r, c](read pick, read b, write out) {
                s = 0.0
                for k in range(len(b)) { s += b[k, c] * b[pick[r, c], 0] }
                out[r, c] = s
            }
            pick = zeros((67, 131), i64)
            pick[%d, 40] = 20
            work(pick, ones((20, 131)), zeros((67, 131)))
            """
                .formatted(row));
    assertTrue(run.err().contains("work-item (" + row + ", 40)"), run.err());
  }

  @ParameterizedTest
  @ValueSource(strings = {"u8", "i16", "f32", "f64"})
  void lanesInDifferentRows(String type) {
    holds(
        """
        kernel gather[r, c](read a, write b) { b[r, c] = a[c, r] }
        kernel scatter[r, c](read a, write b) { b[c, r] = a[r, c] }
        kernel backwards[i](read a: [n, _], write b) { b[i] = a[n - 1 - i, 2] - a[i, 0] }
        kernel every_third[i](read a, write b) { b[2 * i + 1] = a[3 * i] }
        kernel greatest[r](read a, write b) {
            best = a[r, 0]
            for v in a[r] { best = max(best, v) }
            b[r] = best
        }
        a = data((150, 203), %1$s, 1)
        b, c, d, e = zeros((203, 150), %1$s), zeros((203, 150), %1$s), zeros(150, %1$s), zeros(150, %1$s)
        f = zeros(136, %1$s)
        gather(a[::-1], b)
        scatter[150, 203](a, c)
        backwards(a, d)
        greatest(a, e)
        every_third[68](a[0], f)
        print(all(b == a[::-1].T) and all(c == a.T) and all(d == a[::-1, 2] - a[:, 0])
            and all(e == max(a, axis=1)) and all(f[1::2] == a[0, ::3]) and all(f[::2] == 0))
        """
            .formatted(type));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "out[i] = log(a[i] + 1) * exp(-a[i] / 30) + sqrt(a[i])",
        "if 5 < i and i != 4000 { out[i] = exp(-a[i] / 9) * log(a[i] + 2) }",
        "x, k = a[i] / 100, 0; while k < 40 and x * x + x * 0.5 < 9 { x = x * x * 0.9 + x * 0.3 + x * x * x * 0.01 + x / 7 * x * x * 0.001 + 0.1; k += 1 }; out[i] = k",
      })
  void wideVectors(String body) {
    holds(
        """
        kernel work[i](read a, write out) { %s }
        const N = 70_001
        a, whole, parts = data(N, f32, 1), zeros(N, f32), zeros(N, f32)
        work(a, whole)
        for first in range(0, N, 500) { work[first:min(N, first + 500)](a, parts) }
        print(any(whole != 0) and all(whole == parts))
        """
            .formatted(body));
  }

  @Test
  void banksOfTinyArrays() {
    holds(
        """
        kernel survey[i](read a, inc counts, min least, max most) {
            counts[a[i] % 7] += 1
            least[a[i] % 3] = min(least[a[i] % 3], i)
            most[a[i] % 3] = max(most[a[i] % 3], i)
        }
        const N = 300_003
        a, counts, least, most = data(N, u8, 1), ones(14, i32), full(3, N), full(3, -1)
        survey[N](a, counts[::2], least, most)
        right = all(counts[1::2] == 1)
        for k in range(7) { right = right and counts[2 * k] == 1 + sum(i64(a % 7 == k)) }
        for k in range(3) {
            places = arange(N)[a % 3 == k]
            right = right and least[k] == places[0] and most[k] == places[-1]
        }
        print(right)
        """);
  }

  @Test
  void streamsAlignedOrNotAndInEitherDirection() {
    holds(
        """
        kernel twice[i](read a, write b) { b[i] = 2 * a[i] }
        kernel mirror[i](read a: [n], write b) { b[n - 1 - i] = a[n - 1 - i] + 1 }
        const N = (1 << 22) + 64
        a, b = arange(N, dtype=f64), zeros(N)
        twice(a, b)
        right = all(b == 2 * a)
        twice(a[3:-2], b[1:-4])
        right = right and all(b[1:-4] == 2 * a[3:-2]) and b[0] == 0 and b[-4] == 2 * a[-4]
        mirror(a, b)
        print(right and all(b == a + 1))
        """);
  }
}
