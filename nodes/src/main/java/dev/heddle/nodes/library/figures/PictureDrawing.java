package dev.heddle.nodes.library.figures;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A matrix with row 0 at the top, and a colour bar beside it. */
record PictureDrawing(Picture picture) implements Drawing {
  private static final int LONGER_SIDE = 560;
  private static final int SHORTEST_SIDE = 160;
  private static final int BAR = 130;

  private static final int STEPS = 256;

  /** About what the ticks and a caption take on one side. */
  private static final int TICKS = 64;

  private static final int CAPTION = 28;

  private int side(long length) {
    return (int)
        Math.max(SHORTEST_SIDE, LONGER_SIDE * length / Math.max(picture.rows(), picture.columns()));
  }

  private int frameWidth() {
    return side(picture.columns())
        + TICKS
        + (picture.captions().vertical().isEmpty() ? 0 : CAPTION);
  }

  @Override
  public int width() {
    return frameWidth() + (picture.hasOwnColours() ? 0 : BAR);
  }

  @Override
  public int height() {
    Captions captions = picture.captions();
    return side(picture.rows())
        + TICKS
        + CAPTION
            * (int)
                Stream.of(captions.title(), captions.horizontal())
                    .filter(each -> !each.isEmpty())
                    .count();
  }

  @Override
  public void paint(Graphics2D canvas) {
    canvas.setColor(Color.WHITE);
    canvas.fillRect(0, 0, width(), height());
    ChartAxes axes =
        new ChartAxes(
            picture.captions(),
            new Scale(-0.5, (double) picture.columns() - 0.5, false),
            new Scale(0.5 - (double) picture.rows(), 0.5, false),
            frameWidth(),
            height());
    axes.fillFrame();
    axes.labelCells(
        (int) (side(picture.columns()) / picture.columns()),
        (int) (side(picture.rows()) / picture.rows()));
    Rectangle2D area = axes.paint(canvas);
    ChartAxes.cover(canvas, area, image(picture.width(), picture.height(), picture::pixel));
    if (!picture.hasOwnColours()) {
      // A first drawing shows what margins XChart gives it.
      Rectangle2D trial =
          bar(height()).paint(new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB).createGraphics());
      canvas.translate(frameWidth(), area.getY() - trial.getY());
      paintBar(canvas, bar((int) (height() + area.getHeight() - trial.getHeight())));
    }
  }

  private ChartAxes bar(int height) {
    ChartAxes bar =
        new ChartAxes(
            new Captions("", "", ""), new Scale(0, 1, false), picture.scale(), BAR, height);
    bar.fillFrame();
    bar.style()
        .setXAxisTickLabelsColor(Color.WHITE)
        .setXAxisTickMarksColor(Color.WHITE)
        .setXAxisTickMarkSpacingHint(10)
        .setPlotBorderVisible(false);
    return bar;
  }

  private void paintBar(Graphics2D canvas, ChartAxes bar) {
    Rectangle2D area = bar.paint(canvas);
    // Its range may be wider than the values'.
    Scale own = bar.vertical();
    double low = own.fraction(picture.scale().low());
    double span = own.fraction(picture.scale().high()) - low;
    IntUnaryOperator colours =
        row ->
            0xff000000
                | ColourScale.rgb(
                    span > 0 ? Math.clamp((1 - (row + 0.5) / STEPS - low) / span, 0, 1) : 0.5);
    double width = Math.min(24, area.getWidth());
    ChartAxes.cover(
        canvas,
        new Rectangle2D.Double(area.getX(), area.getY(), width, area.getHeight()),
        image(1, STEPS, colours));
  }

  private static BufferedImage image(int width, int height, IntUnaryOperator pixels) {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
    image.setRGB(
        0, 0, width, height, IntStream.range(0, width * height).map(pixels).toArray(), 0, width);
    return image;
  }
}
