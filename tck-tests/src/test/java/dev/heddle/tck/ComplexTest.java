package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Complex functions and files, held to NumPy's. */
class ComplexTest {
  private static final String INPUTS =
      """
      import sys, numpy as np
      kind = np.dtype(sys.argv[2])
      rng, most = np.random.default_rng(1), np.finfo(kind).max
      def points(n, decades):
          size = 10.0 ** rng.uniform(-decades, decades, (2, n)) * rng.choice([-1, 1], (2, n))
          return size[0] + 1j * size[1]
      edges = [0.0, -0.0, 1, -1, 0.5, -4, 1e-30, -1e-30, 30, -30]
      z = np.concatenate([
          [complex(x, y) for x in edges for y in edges],
          points(8000, 1.9),
          points(4000, np.log10(most) - 0.5),
          np.exp(1j * rng.uniform(-4, 4, 4000)) * (1 + points(4000, 4).real * 1e-5),
      ]).astype(kind)
      np.save(sys.argv[1] + "/z.npy", z.astype(kind.newbyteorder(">")))
      np.save(sys.argv[1] + "/w.npy", rng.permutation(z))
      """;

  private static final String RESULTS =
      """
      z, w = load(args[0] + "/z.npy"), load(args[0] + "/w.npy")
      results = {
          sqrt: sqrt(z), exp: exp(z), log: log(z), sin: sin(z), cos: cos(z), abs: abs(z), angle: angle(z),
          multiply: z * w, divide: z / w, square: z ** 2,
      }
      for name in fields(results) { save(args[0] + "/" + name + ".npy", results[name]) }
      """;

  /** Prints the functions that are off by more than 4 ULP of the magnitude, or in a sign. */
  private static final String CHECK =
      """
      import sys, numpy as np
      np.seterr(all="ignore")
      read = lambda name: np.load(f"{sys.argv[1]}/{name}.npy")
      z, w = read("z"), read("w")
      limits = np.finfo(w.dtype)
      for name in "sqrt exp log sin cos abs angle multiply divide square".split():
          operands = (z, w) if name in ("multiply", "divide") else (z,)
          want, got = getattr(np, name)(*operands), read(name)
          size = abs(want)
          counts = (size < limits.max / 4) & ((size > limits.tiny) | (size == 0))
          errors = (abs(got - want) / np.spacing(size))[counts]
          signs = lambda a: np.signbit([a.real, a.imag])[:, :100][:, counts[:100]]
          if got.dtype != want.dtype or counts.sum() < 10000 or not errors.max() <= 4:
              print(name, got.dtype, errors.max(), z[counts][errors.argmax()])
          if (signs(got) != signs(want)).any():
              print(name, "signs", z[:100][counts[:100]][(signs(got) != signs(want)).any(0)])
      """;

  @ParameterizedTest
  @ValueSource(strings = {"complex64", "complex128"})
  void functionsAgreeWithNumpy(String type, @TempDir Path folder)
      throws IOException, InterruptedException {
    Tools.run("python3", "-c", INPUTS, folder.toString(), type);
    for (String backend : Run.BACKENDS) {
      assertEquals(
          new Run(0, "", ""), Run.heddle("--backend=" + backend, "-e", RESULTS, folder.toString()));
      assertEquals("", Tools.run("python3", "-c", CHECK, folder.toString()), backend);
    }
  }
}
