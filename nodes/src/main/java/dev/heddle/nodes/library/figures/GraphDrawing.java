package dev.heddle.nodes.library.figures;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** Lines, points and bars. A long series becomes pixels, which keeps it quick and an SVG small. */
record GraphDrawing(Graph graph) implements Drawing {
  private static final int MOST_SHAPES = 10_000;

  /** Of Okabe and Ito, which people with any kind of colour vision tell apart. */
  private static final int[] COLOURS = {
    0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x999999
  };

  @Override
  public int width() {
    return 800;
  }

  @Override
  public int height() {
    return 500;
  }

  @Override
  public void paint(Graphics2D canvas) {
    ChartAxes axes =
        new ChartAxes(graph.captions(), graph.horizontal(), graph.vertical(), width(), height());
    List<Series> all = graph.series();
    axes.style()
        .setMarkerSize(6)
        .setLegendVisible(all.stream().anyMatch(each -> each.label() != null));
    // What lies over pixels must be pixels too.
    int shaped = (int) all.stream().takeWhile(each -> each.y().length <= MOST_SHAPES).count();
    for (int k = 0; k < all.size(); k++) {
      add(axes, all.get(k), colour(k), k < shaped);
    }
    Rectangle2D area = axes.paint(canvas);
    if (shaped < all.size()) {
      BufferedImage layer =
          new BufferedImage(
              (int) area.getWidth(), (int) area.getHeight(), BufferedImage.TYPE_INT_ARGB);
      for (int k = shaped; k < all.size(); k++) {
        Pixels pixels = new Pixels(layer.getWidth(), layer.getHeight(), new BitSet());
        all.get(k).draw(pixels, axes.horizontal(), axes.vertical());
        pixels.paint(layer, colour(k), all.get(k).y().length <= MOST_SHAPES);
      }
      ChartAxes.cover(canvas, area, layer);
    }
  }

  /** Each style counts by itself, so a line has the colour of the points that came with it. */
  private Color colour(int number) {
    Series.Style style = graph.series().get(number).style();
    long earlier =
        graph.series().stream().limit(number).filter(each -> each.style() == style).count();
    return new Color(COLOURS[(int) earlier % COLOURS.length]);
  }

  /** Without {@code hasShapes}, only for the legend. */
  private static void add(ChartAxes axes, Series series, Color colour, boolean hasShapes) {
    Series shown =
        series.style() == Series.Style.BARS ? series.outline(axes.vertical().low()) : series;
    // XChart leaves a gap for a NaN in y.
    double[] x = new double[hasShapes ? Math.max(1, shown.y().length) : 1];
    double[] y = new double[x.length];
    for (int k = 0; k < x.length; k++) {
      boolean shows =
          hasShapes
              && k < shown.y().length
              && axes.horizontal().shows(shown.x()[k])
              && axes.vertical().shows(shown.y()[k]);
      x[k] = shows ? shown.x()[k] : axes.horizontal().low();
      y[k] = shows ? shown.y()[k] : Double.NaN;
    }
    XYSeries added = axes.add(x, y);
    added.setXYSeriesRenderStyle(
        switch (series.style()) {
          case LINE -> XYSeries.XYSeriesRenderStyle.Line;
          case POINTS -> XYSeries.XYSeriesRenderStyle.Scatter;
          case BARS -> XYSeries.XYSeriesRenderStyle.PolygonArea;
        });
    boolean hasMarkers = series.style() == Series.Style.POINTS || shown.y().length == 1;
    added.setMarker(hasMarkers ? SeriesMarkers.CIRCLE : SeriesMarkers.NONE).setMarkerColor(colour);
    added
        .setLineColor(colour)
        .setLineStyle(new BasicStroke(1.8f, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND));
    added.setFillColor(new Color(colour.getRed(), colour.getGreen(), colour.getBlue(), 110));
    added.setShowInLegend(series.label() != null);
    added.setLabel(Objects.requireNonNullElse(series.label(), ""));
  }

  private record Pixels(int width, int height, BitSet dots) implements Surface {
    @Override
    public void dot(int x, int y) {
      dots.set((height - 1 - y) * width + x);
    }

    void paint(BufferedImage layer, Color colour, boolean isBold) {
      Graphics2D brush = layer.createGraphics();
      brush.setColor(colour);
      int size = isBold ? 3 : 1;
      dots.stream()
          .forEach(
              dot -> brush.fillRect(dot % width - size / 2, dot / width - size / 2, size, size));
      brush.dispose();
    }
  }
}
