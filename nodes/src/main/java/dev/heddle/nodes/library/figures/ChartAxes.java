package dev.heddle.nodes.library.figures;

import dev.heddle.language.diagnostic.HeddleError;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.RenderingHints;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.util.Locale;
import java.util.function.Function;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.XYStyler;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** A chart of XChart's with fixed ranges, in the style that all figures share. */
final class ChartAxes {
  private static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 14);

  /** XChart's arithmetic for ticks holds between this and its reciprocal. */
  private static final double GREATEST = 1e300;

  private final XYChart chart;
  private final Scale horizontal;
  private final Scale vertical;

  ChartAxes(Captions captions, Scale horizontal, Scale vertical, int width, int height) {
    this.horizontal = drawable(horizontal);
    this.vertical = drawable(vertical);
    chart = new XYChart(width, height);
    chart.setTitle(captions.title());
    chart.setXAxisTitle(captions.horizontal());
    chart.setYAxisTitle(captions.vertical());
    XYStyler style = chart.getStyler();
    style.setChartBackgroundColor(Color.WHITE).setChartPadding(16).setLocale(Locale.ROOT);
    style
        .setChartTitleFont(FONT.deriveFont(Font.BOLD, 16f))
        .setLegendFont(FONT)
        .setLegendVisible(false);
    style.setLegendPosition(Styler.LegendPosition.OutsideE).setLegendBorderColor(Color.WHITE);
    style
        .setAxisTitleFont(FONT)
        .setAxisTickLabelsFont(FONT.deriveFont(13f))
        .setAxisTicksLineVisible(false);
    style
        .setPlotGridLinesColor(new Color(0xe4e4e4))
        .setPlotMargin(0)
        .setAxisTickPadding(6)
        .setXAxisTickMarkSpacingHint(90);
    style
        .setXAxisMin(this.horizontal.low())
        .setXAxisMax(this.horizontal.high())
        .setXAxisLogarithmic(horizontal.isLog());
    style
        .setYAxisMin(this.vertical.low())
        .setYAxisMax(this.vertical.high())
        .setYAxisLogarithmic(vertical.isLog());
    if (!horizontal.isLog()) {
      style.setXAxisTickLabelsFormattingFunction(labels(this.horizontal));
    }
    if (!vertical.isLog()) {
      style.setYAxisTickLabelsFormattingFunction(labels(this.vertical));
    }
    addUnevenPoints();
  }

  /** Wide enough to have ticks: a logarithmic one has them at powers of ten. */
  private static Scale drawable(Scale scale) {
    double size = Math.max(Math.abs(scale.low()), Math.abs(scale.high()));
    if (size > GREATEST || (size > 0 && (scale.isLog() ? scale.low() : size) < 1 / GREATEST)) {
      throw HeddleError.value(
              "an axis cannot span "
                  + Scale.label(scale.low())
                  + " to "
                  + Scale.label(scale.high()))
          .withHint("scale the values first");
    }
    if (scale.isLog()) {
      return scale.high() / scale.low() >= 100
          ? scale
          : new Scale(
              Math.pow(10, Math.ceil(Math.log10(scale.low()) - 1)),
              Math.pow(10, Math.ceil(Math.log10(scale.high()))),
              true);
    }
    double margin = scale.high() - scale.low() > size * 1e-12 ? 0 : size == 0 ? 1 : size / 20;
    return new Scale(scale.low() - margin, scale.high() + margin, false);
  }

  /** With enough digits to tell the ticks apart. */
  private static Function<Double, String> labels(Scale scale) {
    double span = scale.high() - scale.low();
    double size = Math.max(Math.abs(scale.low()), Math.abs(scale.high()));
    int digits = Math.max(6, 3 + (int) Math.log10(size / span));
    return value -> Scale.label(Math.abs(value) < span * 1e-9 ? 0 : value, digits);
  }

  XYStyler style() {
    return chart.getStyler();
  }

  Scale horizontal() {
    return horizontal;
  }

  Scale vertical() {
    return vertical;
  }

  XYSeries add(double[] x, double[] y) {
    return chart.addSeries(Integer.toString(chart.getSeriesCollection().size()), x, y);
  }

  /** For a picture, which fills the frame. */
  void fillFrame() {
    style().setPlotGridLinesVisible(false).setPlotContentSize(1);
  }

  /**
   * Ticks are at least a cell apart. The vertical values are negated, so that rows count downwards.
   */
  void labelCells(int cellWidth, int cellHeight) {
    Function<Double, String> rows = labels(vertical);
    style().setYAxisTickLabelsFormattingFunction(value -> rows.apply(-value));
    style()
        .setXAxisTickMarkSpacingHint(Math.max(90, cellWidth))
        .setYAxisTickMarkSpacingHint(Math.max(50, cellHeight));
  }

  /** XChart puts ticks on the points if those are evenly spaced, so it gets some that are not. */
  private void addUnevenPoints() {
    Function<Scale, double[]> uneven =
        scale ->
            new double[] {
              scale.high(),
              scale.middle(),
              scale.high(),
              scale.low(),
              scale.middle() / 4 + 0.75 * scale.high()
            };
    XYSeries hidden = add(uneven.apply(horizontal), uneven.apply(vertical));
    hidden
        .setXYSeriesRenderStyle(XYSeries.XYSeriesRenderStyle.Scatter)
        .setMarker(SeriesMarkers.NONE);
    hidden.setShowInLegend(false);
  }

  /** Gives where the ranges have come to lie. */
  Rectangle2D paint(Graphics2D canvas) {
    chart.paint(canvas, chart.getWidth(), chart.getHeight());
    double left = chart.getScreenXFromChart(horizontal.low());
    double top = chart.getScreenYFromChart(vertical.high());
    return new Rectangle2D.Double(
        left,
        top,
        chart.getScreenXFromChart(horizontal.high()) - left,
        chart.getScreenYFromChart(vertical.low()) - top);
  }

  /** An element that is enlarged stays a sharp square. */
  static void cover(Graphics2D canvas, Rectangle2D area, BufferedImage image) {
    Rectangle bounds = area.getBounds();
    BufferedImage fitted =
        new BufferedImage(2 * bounds.width, 2 * bounds.height, BufferedImage.TYPE_INT_ARGB);
    Graphics2D pixels = fitted.createGraphics();
    pixels.drawImage(image, 0, 0, fitted.getWidth(), fitted.getHeight(), null);
    pixels.dispose();
    canvas.setRenderingHint(
        RenderingHints.KEY_INTERPOLATION, RenderingHints.VALUE_INTERPOLATION_BILINEAR);
    canvas.drawImage(fitted, bounds.x, bounds.y, bounds.width, bounds.height, null);
  }
}
