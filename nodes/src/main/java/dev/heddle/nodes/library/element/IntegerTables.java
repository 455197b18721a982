package dev.heddle.nodes.library.element;

import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import java.util.function.LongUnaryOperator;

/** Moves the long lists of integers that maps and plans are, a piece at a time. */
final class IntegerTables {
  private static final int PIECE = 4096;

  /** Takes entry number {@code index} of a map, in row-major order. */
  interface Visitor {
    void visit(long index, long entry);
  }

  private IntegerTables() {}

  static NdArray of(ScalarType type, long length, LongUnaryOperator entry) {
    NdArray table = NdArray.zeros(type, length);
    for (long first = 0; first < length; first += PIECE) {
      long[] piece = new long[(int) Math.min(PIECE, length - first)];
      for (int i = 0; i < piece.length; i++) {
        piece[i] = entry.applyAsLong(first + i);
      }
      table.storeRun(first, piece);
    }
    return table;
  }

  static NdArray of(int[] entries) {
    return of(ScalarType.I32, entries.length, i -> entries[(int) i]);
  }

  static void forEach(NdArray map, Visitor visitor) {
    long size = map.size();
    NdArray flat = map.reshaped(new long[] {size});
    if (flat == null || flat.stride(0) != 1) {
      Cursor cursor = new Cursor(map);
      for (long index = 0; index < size; index++) {
        visitor.visit(index, cursor.read());
      }
      return;
    }
    for (long first = 0; first < size; first += PIECE) {
      long[] piece = flat.loadRun(flat.offset() + first, (int) Math.min(PIECE, size - first));
      for (int i = 0; i < piece.length; i++) {
        visitor.visit(first + i, piece[i]);
      }
    }
  }
}
