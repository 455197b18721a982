package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.ElementBytes;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Reads or writes the elements of any view in row-major order, singly or in bulk. */
final class ElementStream {
  private static final long BETWEEN_POLLS = 1 << 16;

  /** The stream is valid only during this call. */
  interface Use {
    void accept(ElementStream elements) throws IOException;
  }

  private final MemorySegment memory;
  private final ScalarType type;
  private final int width;
  private final long firstByte;
  private final Cursor rows;
  private final long rowLength;
  private final long step;
  private long at;
  private long leftInRow;
  private long sincePoll;

  private ElementStream(NdArray array, MemorySegment memory) {
    // As one long row where the strides allow it.
    NdArray view = Objects.requireNonNullElse(array.reshaped(new long[] {array.size()}), array);
    int last = view.rank() - 1;
    this.memory = memory;
    type = array.type();
    width = type.bytes();
    firstByte = array.firstByte();
    rows = new Cursor(view.select(last, 0));
    rowLength = view.length(last);
    step = view.stride(last) * width;
  }

  static void reading(NdArray array, Use use) throws IOException {
    open(array, false, use);
  }

  static void writing(NdArray array, Use use) throws IOException {
    open(array, true, use);
  }

  static void fill(NdArray array, MemorySegment elements) {
    array
        .storage()
        .access(
            array.firstByte(),
            array.endByte(),
            true,
            memory -> new ElementStream(array, memory).write(elements));
  }

  private static void open(NdArray array, boolean writes, Use use) throws IOException {
    try {
      array
          .storage()
          .access(
              array.firstByte(),
              array.endByte(),
              writes,
              memory -> {
                try {
                  use.accept(new ElementStream(array, memory));
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  long read() {
    return ElementBytes.get(memory, type, take(1));
  }

  void write(long bits) {
    ElementBytes.set(memory, type, take(1), bits);
  }

  /** Fills the buffer with the next elements. */
  void read(MemorySegment buffer) {
    transfer(buffer, false);
  }

  void write(MemorySegment buffer) {
    transfer(buffer, true);
  }

  private void transfer(MemorySegment buffer, boolean writes) {
    for (long done = 0; done < buffer.byteSize(); ) {
      long count =
          Math.min((buffer.byteSize() - done) / width, leftInRow > 0 ? leftInRow : rowLength);
      long start = take(count);
      if (writes) {
        copy(buffer, done, width, memory, start, step, count);
      } else {
        copy(memory, start, step, buffer, done, width, count);
      }
      done += count * width;
    }
  }

  /** The byte position of the next {@code count} elements, which lie in one row. */
  private long take(long count) {
    if (leftInRow == 0) {
      at = rows.next() * width - firstByte;
      leftInRow = rowLength;
    }
    sincePoll += count;
    if (sincePoll >= BETWEEN_POLLS) {
      sincePoll = 0;
      TruffleSafepoint.poll(null);
    }
    long start = at;
    at += count * step;
    leftInRow -= count;
    return start;
  }

  private void copy(
      MemorySegment source,
      long from,
      long fromStep,
      MemorySegment target,
      long to,
      long toStep,
      long count) {
    if (fromStep == toStep) {
      MemorySegment.copy(source, from, target, to, count * width);
      return;
    }
    for (long k = 0; k < count; k++) {
      ElementBytes.set(
          target, type, to + k * toStep, ElementBytes.get(source, type, from + k * fromStep));
    }
  }
}
