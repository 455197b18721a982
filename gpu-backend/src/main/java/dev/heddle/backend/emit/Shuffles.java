package dev.heddle.backend.emit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/**
 * Moves values between the lanes of several vectors, in steps that processors have instructions
 * for.
 */
final class Shuffles {
  /** Shuffles that stay inside so many bytes are the cheapest. */
  private static final int BLOCK_BYTES = 16;

  private final LlvmBuilder code;

  Shuffles(LlvmBuilder code) {
    this.code = code;
  }

  private Value concatenate(List<Value> parts) {
    if (parts.size() == 1) {
      return parts.getFirst();
    }
    int half = parts.size() / 2;
    Value low = concatenate(parts.subList(0, half));
    return code.shuffle(
        low, concatenate(parts.subList(half, parts.size())), 2 * low.lanes(), i -> i);
  }

  /**
   * From a row for each lane to a vector for each column. There are at least as many rows as
   * columns.
   */
  List<Value> transpose(List<Value> rows) {
    int columns = rows.getFirst().lanes();
    int block = Math.min(columns, BLOCK_BYTES / rows.getFirst().type().bytes());
    int blocks = columns / block;
    // The squares lie side by side, and are all transposed at once.
    List<Value> squares =
        IntStream.range(0, columns)
            .mapToObj(row ->
                concatenate(
                    IntStream.range(0, rows.size() / columns)
                        .mapToObj(square -> rows.get(square * columns + row))
                        .toList()))
            .toList();
    List<List<Value>> inBlocks =
        IntStream.range(0, blocks)
            .mapToObj(group -> interleave(squares.subList(group * block, (group + 1) * block)))
            .toList();
    Value[] result = new Value[columns];
    for (int column = 0; column < block; column++) {
      int at = column;
      List<Value> moved = separate(inBlocks.stream().map(group -> group.get(at)).toList(), block);
      for (int group = 0; group < blocks; group++) {
        result[group * block + column] = moved.get(group);
      }
    }
    return List.of(result);
  }

  /** Transposes n vectors inside each block of n lanes. */
  private List<Value> interleave(List<Value> vectors) {
    int n = vectors.size();
    int width = vectors.getFirst().lanes();
    List<Value> current = vectors;
    for (int round = 1; round < n; round *= 2) {
      List<Value> before = current;
      current =
          IntStream.range(0, n)
              .mapToObj(k ->
                  code.shuffle(
                      before.get(k / 2),
                      before.get(k / 2 + n / 2),
                      width,
                      i -> i % 2 * width + i / n * n + k % 2 * n / 2 + i % n / 2))
              .toList();
    }
    return current;
  }

  /** Transposes the blocks of n vectors, inside each square of n blocks. */
  private List<Value> separate(List<Value> vectors, int block) {
    int n = vectors.size();
    int width = vectors.getFirst().lanes();
    int square = n * block;
    List<Value> current = vectors;
    for (int round = 1; round < n; round *= 2) {
      List<Value> before = current;
      current =
          IntStream.range(0, n)
              .mapToObj(k ->
                  code.shuffle(
                      before.get(2 * k % n),
                      before.get(2 * k % n + 1),
                      width,
                      i -> {
                        int from = 2 * (i % square / block) + 2 * k / n;
                        return from / n * width
                            + i / square * square
                            + from % n * block
                            + i % block;
                      }))
              .toList();
    }
    return current;
  }

  /** Combines the lanes of each vector in any order, and gives a lane for each result. */
  Value reduceEach(List<Value> vectors, BinaryOperator<Value> combine) {
    List<Value> current = vectors;
    for (int part = vectors.getFirst().lanes() / 2; part >= 1; part /= 2) {
      int size = part;
      int width = current.getFirst().lanes();
      int count = current.size() > 1 ? width : width / 2;
      if (count == 1) {
        return combine.apply(
            code.lane(current.getFirst(), Value.i64(0)),
            code.lane(current.getFirst(), Value.i64(1)));
      }
      List<Value> next = new ArrayList<>();
      for (int at = 0; at < current.size(); at += 2) {
        Value a = current.get(at);
        Value b = current.get(Math.min(at + 1, current.size() - 1));
        next.add(
            combine.apply(
                code.shuffle(a, b, count, i -> i + i / size * size),
                code.shuffle(a, b, count, i -> i + i / size * size + size)));
      }
      current = next;
    }
    return concatenate(current);
  }

  /** The first lane of each vector, then the second of each, and so on. */
  Value interleaved(List<Value> columns) {
    int count = columns.size();
    int width = columns.getFirst().lanes();
    List<Value> padded = new ArrayList<>(columns);
    while (Integer.bitCount(padded.size()) > 1) {
      padded.add(columns.getFirst());
    }
    Value all = concatenate(padded);
    return code.shuffle(all, all, count * width, i -> i % count * width + i / count);
  }
}
