package dev.heddle.backend.routine;

import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Buffer;
import java.util.List;

/** Tells LLVM that elements of different types, and the runtime's words, are apart in memory. */
final class AliasTags {
  private static final List<String> CLASSES =
      List.of("runtime", "i8", "i16", "i32", "i64", "float", "double");

  /** For the runtime's words, which include the headers. */
  static final String RUNTIME = tag("runtime");

  /** How many numbers {@link #metadata} takes. */
  static final int NODES = 1 + 2 * CLASSES.size();

  private AliasTags() {}

  /** What ends a load or a store. */
  static String of(Buffer buffer) {
    return switch (buffer.space()) {
      case HEAP -> tag(Value.llvmType(Value.stored(buffer.type()), 1));
      case RUNTIME -> RUNTIME;
      case PRIVATE, SHARED, ARGUMENT -> "";
    };
  }

  private static String tag(String name) {
    return ", !tbaa !" + (2 * CLASSES.indexOf(name) + 2);
  }

  static String metadata() {
    StringBuilder text = new StringBuilder("!0 = !{!\"memory\"}\n");
    for (int i = 0; i < CLASSES.size(); i++) {
      int type = 2 * i + 1;
      text.append("!" + type + " = !{!\"" + CLASSES.get(i) + "\", !0, i64 0}\n");
      text.append("!" + (type + 1) + " = !{!" + type + ", !" + type + ", i64 0}\n");
    }
    return text.toString();
  }
}
