package dev.heddle.nodes.library.files;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Why a file cannot be loaded or saved: the words that follow "cannot load PATH:". */
final class FileRefusal extends IOException {
  private static final long serialVersionUID = 1;
  private static final int LONGEST_QUOTE = 40;

  private final @Nullable String hint;

  FileRefusal(String reason) {
    this(reason, null);
  }

  FileRefusal(String reason, @Nullable String hint) {
    super(reason);
    this.hint = hint;
  }

  static FileRefusal changed() {
    return new FileRefusal("it changed while it was read");
  }

  @Nullable String hint() {
    return hint;
  }

  /** Text from a file, made short and safe for a terminal. */
  static String quote(String text) {
    String start = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return "\"" + start.replaceAll("\\p{C}", "?") + "\"";
  }
}
