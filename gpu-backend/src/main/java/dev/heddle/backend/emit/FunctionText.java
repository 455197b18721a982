package dev.heddle.backend.emit;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of one LLVM function: its stack slots, its blocks, and each instruction's position. */
public class FunctionText {
  private static final Pattern TARGET = Pattern.compile("(?<=label %)[a-z]+\\.[0-9]+");

  /** Room for one value that the code generator spills, or for one slot of a scalar. */
  private static final int BYTES_PER_NAME = 16;

  private final StringBuilder slots = new StringBuilder();
  private final StringBuilder text = new StringBuilder();

  /**
   * Blocks that would only jump on, with their targets. They belong to no statement, and a debugger
   * that stepped through one would stop on a line that did not run.
   */
  private final Map<String, String> skipped = new HashMap<>();

  /** The label of the current block, while that is still empty. */
  private @Nullable String unwritten;

  private String position = "";
  private boolean open = true;
  private int names;
  private long areaBytes;

  public String function(String header) {
    return header
        + " {\nentry:\n"
        + slots
        + TARGET.matcher(text).replaceAll(label -> resolve(label.group()))
        + "}\n";
  }

  /** An upper limit on the stack frame of scalar code. */
  public long frameBytes() {
    return areaBytes + (long) BYTES_PER_NAME * names;
  }

  /** Gives later instructions this {@code DILocation}. */
  public void at(String location) {
    position = ", !dbg " + location;
  }

  /** An instruction without a result. */
  public void emit(String instruction) {
    if (!open) {
      begin(label("unreached"));
    }
    if (unwritten != null) {
      text.append(unwritten).append(":\n");
      unwritten = null;
    }
    text.append("  ").append(instruction).append(position).append('\n');
  }

  /** An instruction with a result, whose name is returned. */
  public String let(String instruction) {
    String name = "%t" + names++;
    emit(name + " = " + instruction);
    return name;
  }

  public String label(String hint) {
    return hint + "." + names++;
  }

  /** Starts a block; the one before falls into it unless it has ended. */
  public void begin(String label) {
    jump(label);
    unwritten = label;
    open = true;
  }

  public boolean isReachable() {
    return open;
  }

  public void end(String terminator) {
    if (open) {
      emit(terminator);
      open = false;
    }
  }

  public void jump(String label) {
    if (unwritten != null && !resolve(label).equals(unwritten)) {
      skipped.put(unwritten, label);
      unwritten = null;
      open = false;
    } else {
      end("br label %" + label);
    }
  }

  private String resolve(String label) {
    String target = label;
    for (String next = skipped.get(target); next != null; next = skipped.get(target)) {
      target = next;
    }
    return target;
  }

  public String allocate(String llvmType, int alignment) {
    String name = "%s" + names++;
    slots.append("  " + name + " = alloca " + llvmType + ", align " + alignment + "\n");
    return name;
  }

  /** A pointer, with its type, to untyped memory on the stack. */
  public String area(long bytes) {
    areaBytes += bytes;
    return "ptr " + allocate("[" + Math.max(1, bytes) + " x i8]", Long.BYTES);
  }

  /** Tells a debugger that a variable lives in a stack slot. */
  void declare(String pointer, String variable, String location) {
    slots.append(
        "    #dbg_declare(" + pointer + ", " + variable + ", !DIExpression(), " + location + ")\n");
  }
}
