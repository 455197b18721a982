package dev.heddle.backend.ptx;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The 64-bit parameters of a kernel on a GPU: the status, the launch's number, the host's stop
 * flag, the origin of this part of the grid, the range, the arrays, where each accumulating one
 * lies, and the words that the kernel reads.
 */
public final class PtxParameters {
  public static final int STATUS = 0;
  public static final int LAUNCH = 1;
  public static final int STOP_FLAG = 2;

  /** Three of them: x, y and z. */
  public static final int ORIGIN = 3;

  /** The first that stays the same in every part of the grid. */
  public static final int RANGE = 6;

  /** Parameters may take 4 KiB. Past this many, {@link #RANGE} points to the rest in memory. */
  private static final int MOST_DIRECT = 500;

  private final int rank;
  private final List<Buffer> arrays;
  private final List<Buffer> accumulators;
  private final List<Integer> words;
  private final List<Integer> sizes;

  PtxParameters(Kernel kernel) {
    rank = kernel.rank();
    arrays =
        kernel.buffers(Buffer.Space.ARGUMENT).stream()
            .sorted(Comparator.comparingInt(Buffer::id))
            .toList();
    accumulators = arrays.stream().filter(array -> array.access().accumulates()).toList();
    List<Expression.Input> inputs =
        Statement.all(kernel.body()).stream()
            .flatMap(statement ->
                statement instanceof Statement.Assign(var _, Expression.Input input, var _)
                        && input.source() == Expression.Input.Source.ARGUMENT
                    ? Stream.of(input)
                    : Stream.empty())
            .toList();
    words = inputs.stream().map(Expression.Input::index).distinct().sorted().toList();
    sizes =
        Stream.concat(
                IntStream.range(0, rank).mapToObj(this::extent),
                inputs.stream()
                    .filter(input -> input.type() == ScalarType.I64)
                    .map(input -> word(input.index())))
            .distinct()
            .toList();
  }

  /** The parameters that may be extents, lengths or strides. */
  List<Integer> sizes() {
    return sizes;
  }

  /** The launch's arrays that the kernel uses. */
  public List<Buffer> arrays() {
    return arrays;
  }

  List<Buffer> accumulators() {
    return accumulators;
  }

  int start(int dimension) {
    return RANGE + 2 * dimension;
  }

  int extent(int dimension) {
    return start(dimension) + 1;
  }

  boolean isOriginOrStart(int index) {
    return index >= ORIGIN && (index < RANGE || (index < start(rank) && (index - RANGE) % 2 == 0));
  }

  int array(int position) {
    return start(rank) + position;
  }

  /** The offset of an accumulating array's lowest element; the next is its span in elements. */
  int lowest(int position) {
    return array(arrays.size()) + 2 * position;
  }

  int word(int index) {
    return lowest(accumulators.size()) + Collections.binarySearch(words, index);
  }

  int count() {
    return lowest(accumulators.size()) + words.size();
  }

  public boolean areIndirect() {
    return count() > MOST_DIRECT;
  }

  /** All from {@link #RANGE} on; {@code address} gives an array's first element on the device. */
  public long[] values(Launch launch, ToLongFunction<NdArray> address) {
    long[] values = new long[count()];
    for (int d = 0; d < rank; d++) {
      values[start(d)] = launch.starts()[d];
      values[extent(d)] = launch.extents()[d];
    }
    for (int i = 0; i < arrays.size(); i++) {
      values[array(i)] = address.applyAsLong(launch.arrays().get(arrays.get(i).id()));
    }
    for (int i = 0; i < accumulators.size(); i++) {
      NdArray array = launch.arrays().get(accumulators.get(i).id());
      values[lowest(i)] = array.lowest() - array.offset();
      values[lowest(i) + 1] = array.span();
    }
    for (int i = 0; i < words.size(); i++) {
      values[lowest(accumulators.size()) + i] = launch.words()[words.get(i)];
    }
    return values;
  }
}
