package dev.heddle.nodes.library.figures;

/** The colours that stand for values, from dark to light. */
public final class ColourScale {
  /** Evenly spaced, and each lighter than the last, so the order survives printing in grey. */
  private static final int[][] STOPS = {
    {8, 8, 32},
    {44, 24, 104},
    {112, 36, 140},
    {184, 56, 120},
    {236, 104, 72},
    {252, 176, 64},
    {255, 248, 200}
  };

  private ColourScale() {}

  /** For a fraction from 0 to 1, as 0xRRGGBB. */
  public static int rgb(double fraction) {
    double position = fraction * (STOPS.length - 1);
    int stop = Math.min((int) position, STOPS.length - 2);
    int rgb = 0;
    for (int channel = 0; channel < 3; channel++) {
      int from = STOPS[stop][channel];
      rgb =
          rgb << 8 | (int) Math.round(from + (STOPS[stop + 1][channel] - from) * (position - stop));
    }
    return rgb;
  }
}
