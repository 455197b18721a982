package dev.heddle.backend.emit;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.language.backend.Outcome;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The 64-bit words through which compiled code reports back, alike on every target. A printed
 * record is the work-item, then the format in the high half of a word and the count in the low
 * half, then the values. The first record that does not fit leaves 0 as its second word.
 */
public final class StatusWords {
  /** Not 0 once the launch is to stop: one more than the id of the fault that won. */
  public static final int STOPPED = 0;

  /** What {@link #STOPPED} holds if the host has stopped the launch. */
  public static final long INTERRUPTED = -1;

  public static final int WORK_ITEM = 1;

  /** On a GPU, which of the queued launches failed. */
  public static final int LAUNCH = 2;

  public static final int PRINT_BUFFER = 3;

  /** In words. The buffer has {@link #RECORD_HEADER} more. */
  public static final int PRINT_ROOM = 4;

  public static final int PRINT_END = 5;
  public static final int DROPPED_LINES = 6;
  public static final int FAULT_COUNT = 7;
  public static final int FAULT_VALUES = 8;

  public static final int RECORD_HEADER = 2;

  /** A record takes at most two words per byte of its text, so 16 MiB of text always fits. */
  public static final long PRINT_CAPACITY = 32L << 20;

  private StatusWords() {}

  /** How many words the kernel's status takes. On a GPU, the coverage counters follow them. */
  public static int words(Kernel kernel) {
    return FAULT_VALUES
        + Statement.all(kernel.body()).stream()
            .mapToInt(statement ->
                statement instanceof Statement.Fallible ? statement.operands().size() : 0)
            .max()
            .orElse(0);
  }

  public static Outcome.@Nullable Message fault(MemorySegment status) {
    long stopped = status.getAtIndex(JAVA_LONG, STOPPED);
    return stopped == 0
        ? null
        : new Outcome.Message(
            status.getAtIndex(JAVA_LONG, WORK_ITEM),
            (int) stopped - 1,
            slice(status, FAULT_VALUES, status.getAtIndex(JAVA_LONG, FAULT_COUNT)));
  }

  /** How many words of the print buffer were written. */
  public static long printedWords(MemorySegment status) {
    return Math.min(
        status.getAtIndex(JAVA_LONG, PRINT_END),
        status.getAtIndex(JAVA_LONG, PRINT_ROOM) + RECORD_HEADER);
  }

  /** Hands over the records in the first {@code words} of a print buffer. */
  public static void readPrinted(
      MemorySegment buffer, long words, Consumer<Outcome.Message> printed) {
    for (long at = 0; at + RECORD_HEADER <= words && buffer.getAtIndex(JAVA_LONG, at + 1) != 0; ) {
      long header = buffer.getAtIndex(JAVA_LONG, at + 1);
      int count = (int) header;
      long[] values = slice(buffer, at + RECORD_HEADER, count);
      printed.accept(
          new Outcome.Message(buffer.getAtIndex(JAVA_LONG, at), (int) (header >>> 32), values));
      at += RECORD_HEADER + values.length;
    }
  }

  public static long[] slice(MemorySegment words, long first, long count) {
    return words.asSlice(first * Long.BYTES, count * Long.BYTES).toArray(JAVA_LONG);
  }
}
