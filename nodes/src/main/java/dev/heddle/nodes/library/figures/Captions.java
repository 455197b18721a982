package dev.heddle.nodes.library.figures;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The words around a figure. Those that it lacks are empty. */
record Captions(String title, String horizontal, String vertical) {
  /** These, or else the other's. */
  Captions or(Captions other) {
    return new Captions(
        title.isEmpty() ? other.title : title,
        horizontal.isEmpty() ? other.horizontal : horizontal,
        vertical.isEmpty() ? other.vertical : vertical);
  }

  /** Around a drawing that ends in a line break. The result does not. */
  String around(String drawing, String legend) {
    return Stream.of(
            title,
            vertical,
            drawing.stripTrailing(),
            horizontal.isEmpty() ? "" : "    " + horizontal + " →",
            legend)
        .filter(line -> !line.isEmpty())
        .collect(Collectors.joining("\n"));
  }
}
