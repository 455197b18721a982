package dev.heddle.launcher.session;

import org.graalvm.polyglot.Value;

/** Where a session's user works: a terminal or a notebook. */
public interface ReplView {
  /** What a plot may use. */
  record Screen(int columns, int rows, boolean hasColour) {
    public static final Screen USUAL = new Screen(80, 24, false);
  }

  /** Shows an input's value, unless that is {@code none}. */
  void show(Value value);

  Screen screen();

  /** The sentence that ends {@code :help}. */
  String keys();

  void quit();
}
