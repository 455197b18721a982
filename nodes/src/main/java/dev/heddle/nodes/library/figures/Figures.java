package dev.heddle.nodes.library.figures;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Figure;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Makes figures from what {@code library/figures.hed} has checked. */
public final class Figures {
  private static final long MOST_POINTS = 1 << 25;

  private Figures() {}

  /** The record has the captions, and an {@code image} or else {@code series}. */
  public static Figure of(RecordValue described) {
    Captions captions =
        new Captions(
            (String) described.field("title"),
            (String) described.field("xlabel"),
            (String) described.field("ylabel"));
    boolean isLogY = (Boolean) described.field("log_y");
    if (described.names().contains("image")) {
      return Picture.of(captions, ((ArrayValue) described.field("image")).data(), isLogY);
    }
    boolean isLogX = (Boolean) described.field("log_x");
    List<Series> series = new ArrayList<>();
    Object under = described.field("over");
    if (under instanceof Graph earlier) {
      series.addAll(earlier.series());
      captions = captions.or(earlier.captions());
      isLogX |= earlier.horizontal().isLog();
      isLogY |= earlier.vertical().isLog();
    } else if (under != None.VALUE) {
      throw ValueKinds.expected(
          "`over`",
          "a figure of `plot`, `scatter` or `hist`",
          under instanceof Picture ? "a picture" : ValueKinds.of(under));
    }
    Series.Style style =
        Series.Style.valueOf(((String) described.field("style")).toUpperCase(Locale.ROOT));
    for (Object each : ((TupleValue) described.field("series")).elements()) {
      RecordValue one = (RecordValue) each;
      series.add(
          new Series(
              style,
              one.field("label") instanceof String label ? label : null,
              numbers(one.field("x")),
              numbers(one.field("y"))));
    }
    return Graph.of(captions, List.copyOf(series), isLogX, isLogY);
  }

  /** Of a new vector of {@code f64}. */
  private static double[] numbers(Object vector) {
    NdArray data = ((ArrayValue) vector).data();
    if (data.size() > MOST_POINTS) {
      throw HeddleError.value(
              "a line or a set of points has at most "
                  + MOST_POINTS
                  + " of them, not "
                  + data.size())
          .withHint("take some, as in `y[::100]`");
    }
    return LongStream.of(data.loadRun(data.offset(), (int) data.size()))
        .mapToDouble(Double::longBitsToDouble)
        .toArray();
  }
}
