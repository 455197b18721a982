package com.example.search;

import java.util.Locale;

/** Describes a text by its runs of three letters, most of which survive a typing mistake. */
final class Trigrams {
  static final int BUCKETS = 512;

  private Trigrams() {}

  static float[] count(String text) {
    String padded = "  " + text.toLowerCase(Locale.ROOT) + " ";
    float[] counts = new float[BUCKETS];
    for (int i = 0; i + 3 <= padded.length(); i++) {
      counts[Math.floorMod(padded.substring(i, i + 3).hashCode(), BUCKETS)]++;
    }
    return counts;
  }
}
