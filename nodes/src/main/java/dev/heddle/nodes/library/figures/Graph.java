package dev.heddle.nodes.library.figures;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.value.Figure;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** A figure of lines, points and bars. */
record Graph(Captions captions, List<Series> series, Scale horizontal, Scale vertical)
    implements Figure {
  static Graph of(Captions captions, List<Series> series, boolean isLogX, boolean isLogY) {
    boolean hasBars = series.stream().anyMatch(each -> each.style() == Series.Style.BARS);
    Scale horizontal = Scale.over(series.stream().map(Series::x), isLogX);
    Scale vertical = Scale.over(series.stream().map(Series::y), isLogY);
    if (horizontal.isEmpty() || vertical.isEmpty()) {
      throw HeddleError.value(
          "there is nothing to plot, since no element is finite"
              + (isLogX || isLogY ? " and, on a logarithmic axis, positive" : ""));
    }
    double base = isLogY ? vertical.low() / 2 : Math.min(0, vertical.low());
    return new Graph(
        captions,
        series,
        horizontal,
        hasBars ? new Scale(base, vertical.high(), isLogY) : vertical);
  }

  @Override
  public String text() {
    Braille dots = new Braille(Screen.USUAL);
    series.forEach(each -> each.draw(dots, horizontal, vertical));
    return captions.around(
        dots.framed(
            vertical,
            Scale.label(horizontal.low()),
            Scale.label(horizontal.middle()),
            Scale.label(horizontal.high())),
        series.stream()
            .map(Series::label)
            .filter(Objects::nonNull)
            .collect(Collectors.joining(", ")));
  }
}
