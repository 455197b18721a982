package dev.heddle.nodes.library.figures;

/** A grid of dots, counted from the bottom left. */
interface Surface {
  int width();

  int height();

  void dot(int x, int y);

  default void line(int x0, int y0, int x1, int y1) {
    int steps = Math.max(1, Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0)));
    float across = (float) (x1 - x0) / steps;
    float up = (float) (y1 - y0) / steps;
    for (int step = 0; step <= steps; step++) {
      dot(x0 + Math.round(across * step), y0 + Math.round(up * step));
    }
  }
}
