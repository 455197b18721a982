package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.language.diagnostic.ForeignSpellings;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.graalvm.polyglot.Context;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a newcomer runs first. */
class ExamplesTest {
  @Test
  void mandelbrotDrawsTheSetAndItsTiming() {
    Run run = Run.heddle(Run.ROOT.resolve("examples/mandelbrot.hed").toString());
    List<String> lines = run.out().lines().toList();
    List<String> picture = lines.subList(0, lines.size() - 1);
    assertEquals("", run.err());
    assertEquals(27, picture.size());
    assertTrue(picture.get(13).contains("@".repeat(50)), run.out());
    assertFalse(picture.getFirst().contains("@"), run.out());
    assertTrue(lines.getLast().matches("1024 x 1024 points in [0-9.]+ ms"), run.out());
  }

  @Test
  void mandelbrotSavesACloseUp(@TempDir Path folder) throws IOException {
    run(folder, "mandelbrot", "spiral.png");
    BufferedImage image = ImageIO.read(folder.resolve("spiral.png").toFile());
    assertEquals(List.of(720, 300), List.of(image.getWidth(), image.getHeight()));
    List<int[]> pixels =
        List.of(
            new int[] {50, 200}, new int[] {650, 250}, new int[] {400, 200}, new int[] {273, 184});
    for (int k = 1; k < pixels.size(); k++) {
      int[] before = pixels.get(k - 1);
      int[] after = pixels.get(k);
      assertTrue(steps(before) < steps(after));
      assertTrue(
          PngTest.lightness(image.getRGB(before[0], before[1]))
              < PngTest.lightness(image.getRGB(after[0], after[1])),
          "a point that escapes later is lighter");
    }
  }

  @Test
  void theReadmeShowsAnExampleAndItsPicture(@TempDir Path folder) throws IOException {
    String shown = Files.readString(Run.ROOT.resolve("README.md")).split("```(heddle\n)?", 3)[1];
    assertTrue(Files.readString(Run.ROOT.resolve("examples/ripples.hed")).contains(shown));
    run(folder, "ripples");
    assertArrayEquals(
        pixels(Run.ROOT.resolve("docs/ripples.png")), pixels(folder.resolve("ripples.png")));
  }

  private static int[] pixels(Path file) throws IOException {
    BufferedImage image = ImageIO.read(file.toFile());
    return image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
  }

  @Test
  void heatIsConservedAsItSpreads(@TempDir Path folder) throws IOException {
    String out = run(folder, "heat");
    double[] totals = numbers(out, "total");
    assertEquals(5, totals.length);
    assertEquals(totals[0], totals[4], 0.01);
    // The middle of a disc of radius R cools to 1 - exp(-R^2 / (4 D t)).
    assertEquals(100 * -Math.expm1(-16 * 16 / (4 * 0.2 * 400)), numbers(out, "hottest")[4], 1);
    BufferedImage image = ImageIO.read(folder.resolve("heat.png").toFile());
    assertTrue(PngTest.lightness(image.getRGB(280, 120)) > 240, "the spot is hottest");
    assertTrue(PngTest.lightness(image.getRGB(130, 120)) < 20, "the ring's middle is still cold");
    assertEquals(image.getRGB(130, 120 - 66), image.getRGB(130 - 66, 120), "the ring is round");
  }

  @Test
  void theStarsFallAndKeepTheirEnergy(@TempDir Path folder) throws IOException {
    String out = run(folder, "nbody", "stars.csv");
    double[] energy = numbers(out, "total");
    double[] radius = numbers(out, "radius");
    // Those of a uniform ball, to the noise of 1,000 stars.
    assertEquals(-3.0 / 5, energy[0], 0.02);
    assertEquals(Math.sqrt(3.0 / 5), radius[0], 0.02);
    assertEquals(energy[0], energy[5], 0.001);
    assertTrue(radius[5] < radius[0] / 2, out);
    assertEquals(1000, Files.readAllLines(folder.resolve("stars.csv")).size());
  }

  @Test
  void theCellListFindsEveryNeighbour(@TempDir Path folder) throws IOException {
    String out = run(folder, "molecules");
    double[] energy = numbers(out, "total");
    assertEquals(5, energy.length, out);
    assertEquals(energy[0], energy[4], 0.005, out);
    assertEquals(numbers(out, "by all pairs")[0], numbers(out, "potential")[4], 1e-4, out);
  }

  @Test
  void theSpectralSolverMeetsTheExactSolution(@TempDir Path folder) throws IOException {
    assertArrayEquals(new double[4], numbers(run(folder, "burgers", "u.png"), "error"), 1e-4);
    assertEquals(1600, ImageIO.read(folder.resolve("u.png").toFile()).getWidth());
  }

  @Test
  void theFitFindsEachSlopeDespiteTheGaps(@TempDir Path folder) throws IOException {
    String out = run(folder, "fit", Run.ROOT.resolve("examples/wires.csv").toString());
    assertArrayEquals(new double[] {0, 0.39, 0.48}, numbers(out, "slope"), 0.015, out);
    assertTrue(out.startsWith("30 of 33 rows") && out.contains("┤"), out);
  }

  @Test
  void theManualListsTheSpellingsThatGetHints() throws IOException {
    assertTrue(
        Files.readString(Run.ROOT.resolve("docs/switching.md")).contains(ForeignSpellings.table()),
        "docs/switching.md must have this table:\n" + ForeignSpellings.table());
  }

  @Test
  void tilesGiveTheProduct(@TempDir Path folder) throws IOException {
    int n = 37;
    double[] a = new SplittableRandom(1).doubles(n * n).toArray();
    double[] b = new SplittableRandom(2).doubles(n * n).toArray();
    double trace = IntStream.range(0, n * n).mapToDouble(k -> a[k] * b[k % n * n + k / n]).sum();
    String out = run(folder, "matmul", Integer.toString(n));
    assertArrayEquals(new double[] {trace, trace}, numbers(out, "trace"), 0.01);
    assertArrayEquals(new double[] {0}, numbers(out, "difference:"));
  }

  @Test
  void theFilterFindsEdges(@TempDir Path folder) throws IOException {
    run(folder, "edges");
    Raster own = ImageIO.read(folder.resolve("edges.png").toFile()).getRaster();
    assertTrue(own.getSample(100, 40, 0) > 200, "the disc's rim");
    assertEquals(0, own.getSample(100, 100, 0), "the disc's middle");

    BufferedImage step = new BufferedImage(8, 3, BufferedImage.TYPE_BYTE_GRAY);
    step.getRaster().setPixels(4, 0, 4, 3, IntStream.generate(() -> 200).limit(12).toArray());
    ImageIO.write(step, "png", folder.resolve("step.png").toFile());
    run(folder, "edges", "step.png", "out.png");
    // Blurring spreads the step over 0, 50, 150 and 200, whose slopes are as 1 to 3.
    assertArrayEquals(
        new int[] {0, 0, 85, 255, 255, 85, 0, 0},
        ImageIO.read(folder.resolve("out.png").toFile())
            .getRaster()
            .getPixels(0, 1, 8, 1, (int[]) null));
  }

  @Test
  void poissonConvergesToTheExactSolutionAtSecondOrder(@TempDir Path folder) throws IOException {
    String out = run(folder, "poisson");
    double[] errors = numbers(out, "error");
    assertEquals(4, errors.length, out);
    for (int i = 1; i < errors.length; i++) {
      assertEquals(4, errors[i - 1] / errors[i], 0.1, out);
    }
    assertEquals(Math.exp(0.5), numbers(out, "=")[3], 1e-3, out);
  }

  @Test
  void theMaterialIsRecoveredThroughTheSolver(@TempDir Path folder) throws IOException {
    String out = run(folder, "material", "plate.png");
    double[] errors = numbers(out, "error");
    assertTrue(errors[0] > 0.25 && errors[4] < 0.06, out);
    assertTrue(ImageIO.read(folder.resolve("plate.png").toFile()).getWidth() > 1000);
  }

  @Test
  void theNetworkLearnsToTellTheSpiralsApart(@TempDir Path folder) throws IOException {
    String out = run(folder, "network");
    double[] accuracy = numbers(out, "accuracy");
    assertTrue(accuracy[0] < 0.7 && accuracy[4] > 0.98, out);
    assertTrue(out.contains("The probability of label 1"), out);
  }

  /** Each block of Heddle in the manual runs, and prints what its comments say. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "docs/language.md",
        "docs/kernels.md",
        "docs/containers.md",
        "docs/complex.md",
        "docs/elements.md",
        "docs/arrays.md",
        "docs/library.md",
        "docs/derivatives.md",
        "docs/native.md",
        "docs/switching.md"
      })
  void theProgramsInTheManualRun(String page, @TempDir Path folder) throws IOException {
    Matcher block =
        Pattern.compile("(?s)```heddle\n(.*?)```")
            .matcher(Files.readString(Run.ROOT.resolve(page)));
    int count = 0;
    while (block.find()) {
      Program program =
          new Program(Files.writeString(folder.resolve(++count + ".hed"), block.group(1)));
      for (String backend : Run.BACKENDS) {
        program.check(program.run("--backend", backend));
      }
    }
    assertTrue(count > 0);
  }

  /** The output of an example that runs in {@code folder}, and gives no warning. */
  private static String run(Path folder, String example, String... arguments) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    try (Context context =
        Context.newBuilder("heddle")
            .allowAllAccess(true)
            .currentWorkingDirectory(folder)
            .arguments("heddle", arguments)
            .option("heddle.Backend", "cpu")
            .out(out)
            .err(err)
            .build()) {
      context.eval("heddle", Files.readString(Run.ROOT.resolve("examples/" + example + ".hed")));
    }
    assertEquals("", err.toString(StandardCharsets.UTF_8));
    return out.toString(StandardCharsets.UTF_8);
  }

  /** The numbers that follow a word. */
  private static double[] numbers(String text, String word) {
    return Pattern.compile(word + " (-?[0-9.]+)")
        .matcher(text)
        .results()
        .mapToDouble(match -> Double.parseDouble(match.group(1)))
        .toArray();
  }

  /** How long a pixel of the close-up takes to escape. */
  private static int steps(int[] pixel) {
    double cx = -0.7458 + 0.0046 * (pixel[0] - 360) / 720;
    double cy = 0.11245 - 0.0046 * (pixel[1] - 150) / 720;
    int steps = 0;
    for (double x = 0, y = 0; steps < 1000 && x * x + y * y <= 4; steps++) {
      double next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    return steps;
  }
}
