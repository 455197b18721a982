package dev.heddle.nodes.library.figures;

import dev.heddle.nodes.value.Figure;
import java.awt.Graphics2D;

/** A figure as a file shows it. */
sealed interface Drawing permits GraphDrawing, PictureDrawing {
  static Drawing of(Figure figure) {
    return figure instanceof Graph graph
        ? new GraphDrawing(graph)
        : new PictureDrawing((Picture) figure);
  }

  int width();

  int height();

  void paint(Graphics2D canvas);
}
