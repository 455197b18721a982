package dev.heddle.nodes.library.figures;

/** The room that a drawing has in a terminal, in characters. */
public record Screen(int columns, int rows, boolean hasColour) {
  /** What {@code print} assumes, so that its text is the same everywhere. */
  static final Screen USUAL = new Screen(80, 24, false);
}
