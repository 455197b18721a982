package dev.heddle.nodes.library.figures;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.value.Figure;
import java.awt.AWTError;
import java.awt.Dimension;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.awt.image.RenderedImage;
import java.io.IOException;
import java.io.OutputStream;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.apache.batik.svggen.ImageHandlerBase64Encoder;
import org.apache.batik.svggen.SVGGeneratorContext;
import org.apache.batik.svggen.SVGGraphics2D;
import org.apache.batik.svggen.SVGGraphics2DIOException;
import org.w3c.dom.Element;

/** Writes figures as PNG and SVG. It needs the module {@code java.desktop}, and a font. */
public final class FigureFiles {
  /** A PNG has this many pixels for each unit, so that it is sharp on a fine screen. */
  private static final int DENSITY = 2;

  /** The size at which a figure is meant to be shown. */
  public record Size(int width, int height) {}

  private FigureFiles() {}

  /**
   * The JDK throws errors of several kinds where it finds no font, or no display that it was told
   * of.
   */
  public static void checkGraphics() {
    try {
      new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB)
          .createGraphics()
          .getFontMetrics()
          .charWidth('0');
    } catch (AWTError | LinkageError | InternalError | RuntimeException e) {
      throw HeddleError.value("this JVM cannot draw text: " + e.getMessage())
          .withHint(
              "install fontconfig and a font, such as DejaVu, and start the JVM with `-Djava.awt.headless=true`");
    }
  }

  public static Size writePng(Figure figure, OutputStream out) throws IOException {
    Drawing drawing = Drawing.of(figure);
    BufferedImage image =
        new BufferedImage(
            DENSITY * drawing.width(), DENSITY * drawing.height(), BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = image.createGraphics();
    canvas.scale(DENSITY, DENSITY);
    drawing.paint(canvas);
    canvas.dispose();
    encode(image, out);
    return new Size(drawing.width(), drawing.height());
  }

  /** ImageIO's own stream would use a temporary file. */
  private static void encode(RenderedImage image, OutputStream out) throws IOException {
    try (ImageOutputStream stream = new MemoryCacheImageOutputStream(out)) {
      ImageIO.write(image, "png", stream);
    }
  }

  public static void writeSvg(Figure figure, OutputStream out) throws IOException {
    Drawing drawing = Drawing.of(figure);
    try {
      // Batik's own writer adds a DOCTYPE, which XML parsers would fetch from the web.
      TransformerFactory.newDefaultInstance()
          .newTransformer()
          .transform(new DOMSource(svg(drawing)), new StreamResult(out));
    } catch (ParserConfigurationException | TransformerException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static Element svg(Drawing drawing) throws ParserConfigurationException {
    SVGGeneratorContext settings =
        SVGGeneratorContext.createDefault(
            DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().newDocument());
    settings.setComment(null);
    settings.setPrecision(2);
    settings.setImageHandler(new EmbeddedPng());
    SVGGraphics2D canvas = new SVGGraphics2D(settings, false);
    canvas.setSVGCanvasSize(new Dimension(drawing.width(), drawing.height()));
    drawing.paint(canvas);
    return canvas.getRoot();
  }

  /** Batik's own encoder is in further jars. */
  private static final class EmbeddedPng extends ImageHandlerBase64Encoder {
    @Override
    public void encodeImage(RenderedImage image, OutputStream out) throws SVGGraphics2DIOException {
      try {
        encode(image, out);
      } catch (IOException e) {
        throw new SVGGraphics2DIOException(e);
      }
    }
  }
}
