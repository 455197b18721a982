package dev.heddle.nodes.specialization;

import dev.heddle.language.array.ArrayText;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** The values that compiled code recorded for a message, to be read in order. */
final class RecordedValues {
  private final long[] values;
  private final Deque<Long> elements;
  private int next;

  RecordedValues(long[] values, @Nullable Deque<Long> elements) {
    this.values = values;
    this.elements = elements == null ? new ArrayDeque<>() : elements;
  }

  long value() {
    return values[next++];
  }

  long[] values(int count) {
    next += count;
    return Arrays.copyOfRange(values, next - count, next);
  }

  /**
   * An array whose shape was just read; its elements are missing if the launch printed too much.
   */
  String array(ScalarType type, long[] shape) {
    try {
      return ArrayText.format(type, shape, _ -> elements.remove());
    } catch (NoSuchElementException e) {
      return "[...]";
    }
  }
}
