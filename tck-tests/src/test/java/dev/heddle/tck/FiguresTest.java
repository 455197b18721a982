package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xml.sax.SAXException;

/** Figures, and JPEG files. */
class FiguresTest extends InFolder {
  private static final int BLUE = 0x0072b2;

  private BufferedImage saved(String figure) throws IOException {
    heddle.eval("save(\"a.png\", " + figure + ")");
    return ImageIO.read(folder.resolve("a.png").toFile());
  }

  /** The mean row of the pixels of one colour in a column, as a share of the height. */
  private static double rowOf(BufferedImage image, int colour, double column) {
    int x = (int) (column * image.getWidth());
    return IntStream.range(0, image.getHeight())
            .filter(y -> (image.getRGB(x, y) & 0xffffff) == colour)
            .average()
            .orElseThrow()
        / image.getHeight();
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 1_000_000})
  void aLineRisesAndTheSvgStaysSmall(int points)
      throws IOException, ParserConfigurationException, SAXException {
    heddle.eval(
        "line = plot(arange("
            + points
            + "), title=\"<a> & b\", labels=\"rise\"); save(\"a.svg\", line)");
    BufferedImage image = saved("line");
    assertTrue(rowOf(image, BLUE, 0.25) > 0.65 && rowOf(image, BLUE, 0.75) < 0.3);
    DocumentBuilderFactory xml = DocumentBuilderFactory.newDefaultInstance();
    xml.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
    assertEquals(
        "svg",
        xml.newDocumentBuilder()
            .parse(folder.resolve("a.svg").toFile())
            .getDocumentElement()
            .getTagName());
    assertTrue(Files.size(folder.resolve("a.svg")) < 500_000);
  }

  @Test
  void aPictureHasRowZeroAtTheTopAndABar() throws IOException {
    BufferedImage image = saved("imshow([[0, 0], [1, 1]])");
    assertTrue(rowOf(image, 0x080820, 0.4) < 0.3 && rowOf(image, 0xfff8c8, 0.4) > 0.6);
    assertTrue(
        IntStream.range(image.getWidth() * 5 / 6, image.getWidth())
            .anyMatch(x ->
                PngTest.lightness(image.getRGB(x, image.getHeight() * 8 / 9)) < 60
                    && (image.getRGB(x, image.getHeight() / 2) >> 16 & 0xff) > 150
                    && (image.getRGB(x, image.getHeight() / 2) >> 8 & 0xff) < 90));
  }

  @Test
  void printDrawsInTheTerminal() {
    List<String> lines =
        heddle
            .show("scatter([0, 10], [1, 100], title=\"T\", labels=\"runs\", log=true)")
            .lines()
            .toList();
    assertEquals("T", lines.getFirst());
    assertTrue(
        lines.get(1).matches("100 ┤ +⠈") && lines.get(12).equals("  1 ┤⡀"), lines.toString());
    assertEquals(List.of("0", "5", "10"), List.of(lines.get(13).strip().split(" +", -1)));
    assertEquals("runs", lines.getLast());
  }

  @Test
  void whatCannotBeDrawnSaysWhy() {
    heddle.assertRefused("plot([1, 2], [1])", "as many `x` as `y`, not 2 and 1");
    heddle.assertRefused("plot([nan])", "no element is finite");
    heddle.assertRefused("hist([1j])", "cannot draw complex numbers");
    heddle.assertRefused("imshow([1, 2])", "needs the shape (height, width)");
    heddle.assertRefused("plot([1], labels=(1, 2))", "a label for each of its 1 series");
    heddle.assertRefused("save(\"a.csv\", plot([1]))", "a figure is saved as .png or .svg");
    heddle.assertRefused("save(\"a.png\", plot([-1e308, 1e308]))", "an axis cannot span");
    heddle.assertRefused(
        "kernel k[i](a) { plot(a) }; k[1]([1])", "a figure cannot be made in a kernel");
  }

  @Test
  void aJpegKeepsItsColoursAndItsGreys() throws IOException {
    heddle.eval(
        "a = u8(broadcast_to([200, 30, 90], (16, 24, 3))); save(\"a.jpg\", a); save(\"g.jpeg\", a[..., 2])");
    assertEquals(200, ImageIO.read(folder.resolve("a.jpg").toFile()).getRGB(5, 5) >> 16 & 0xff, 3);
    assertEquals(
        "(true, true)",
        heddle.show(
            "(allclose(load(\"a.jpg\"), a, atol=3), allclose(load(\"g.jpeg\"), a[..., 2], atol=1))"));
  }
}
