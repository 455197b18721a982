package dev.heddle.nodes.library.array;

import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.JavaArrays;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.library.fusion.Temporaries;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.value.ArrayValue;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code sort} and {@code argsort}, along the last axis. */
public final class Sorting {
  static final String FILE = "sort.hed";

  /** What sorting costs for each element in Java, in the library's steps. */
  private static final int STEPS = 10;

  // How many elements one work-item merges. Each starts with a binary search.
  private static final long CPU_SPAN = 4096;
  private static final long GPU_SPAN = 16;

  private Sorting() {}

  public static ArrayValue sorted(Fusion fusion, NdArray source) {
    return new ArrayValue(sort(fusion, source, false));
  }

  public static ArrayValue places(Fusion fusion, NdArray source) {
    return new ArrayValue(fusion.kernels().state().under(null, () -> sort(fusion, source, true)));
  }

  private static NdArray sort(Fusion fusion, NdArray source, boolean givesPlaces) {
    NdArray result = NdArray.unfilled(givesPlaces ? ScalarType.I64 : source.type(), source.shape());
    long length = source.length(source.rank() - 1);
    PreludeKernels library = fusion.kernels();
    if (!library.compiles(source.size(), STEPS, List.of(source))) {
      inJava(fusion, result, source, length, givesPlaces);
      return result;
    }
    try (Temporaries temporaries = fusion.temporaries()) {
      NdArray rows = temporaries.reshaped(source, source.size() / length, length);
      NdArray out = temporaries.reshaped(result, rows.shape());
      if (givesPlaces) {
        merge(fusion, temporaries.unfilled(source.type(), rows.shape()), out, rows, temporaries);
      } else if (length < SampleSort.SHORTEST_ROW || library.prefersGpu(List.of(source))) {
        merge(fusion, out, null, rows, temporaries);
      } else {
        SampleSort.sort(fusion, out, rows);
      }
    }
    return result;
  }

  /**
   * A stable merge sort of the rows of a matrix. Its passes take turns on two arrays, and end on
   * {@code out}.
   */
  private static void merge(
      Fusion fusion,
      NdArray out,
      @Nullable NdArray places,
      NdArray source,
      Temporaries temporaries) {
    PreludeKernels library = fusion.kernels();
    PreludeKernels.Step pass =
        library.compiled(places == null ? "sort" : "argsort", FILE, "merge_pass");
    long length = source.length(1);
    long longestSpan = library.prefersGpu(List.of(source)) ? GPU_SPAN : CPU_SPAN;
    NdArray[] values = {out, temporaries.unfilled(out.type(), out.shape())};
    @Nullable NdArray[] origins = {
      places, places == null ? null : temporaries.unfilled(ScalarType.I64, out.shape())
    };
    int passes = Math.max(1, Long.SIZE - Long.numberOfLeadingZeros(length - 1));
    for (int done = 0; done < passes; done++) {
      int to = (passes - 1 - done) % 2;
      long span = Math.min(longestSpan, 2L << done);
      pass.run(
          new long[] {source.length(0), Math.ceilDiv(length, span)},
          values[to],
          origins[to],
          done == 0 ? source : values[1 - to],
          done == 0 ? null : origins[1 - to],
          1L << done,
          span);
    }
  }

  private static void inJava(
      Fusion fusion, NdArray result, NdArray source, long length, boolean givesPlaces) {
    if (source.size() > 0 && length > JavaArrays.LONGEST) {
      throw HeddleError.value(
          "the interpreter sorts at most " + JavaArrays.LONGEST + " elements along the last axis");
    }
    ScalarType type = source.type();
    // To `argsort` the two zeros are equal, and adding 0.0 makes them so.
    Term elements = new Term.Elements(source);
    LongSupplier in =
        fusion.values(
            givesPlaces && type.isFloat()
                ? Term.apply(Op.ADD, elements, new Term.Scalar(type, 0, true))
                : elements);
    Cursor out = new Cursor(result);
    for (long left = source.size(); left > 0; left -= length) {
      long[] keys = new long[(int) length];
      Arrays.setAll(keys, _ -> key(type, in.getAsLong()));
      if (givesPlaces) {
        IntStream.range(0, keys.length)
            .boxed()
            .sorted(Comparator.comparingLong(place -> keys[place]))
            .forEachOrdered(out::write);
      } else {
        Arrays.stream(keys).sorted().forEachOrdered(key -> out.write(value(type, key)));
      }
    }
  }

  /** A signed number with the value's order. Every NaN becomes the positive one, which is last. */
  private static long key(ScalarType type, long bits) {
    return type.isFloat()
        ? flipNegative(Double.doubleToLongBits(type.decode(bits)))
        : type == ScalarType.U64 ? bits ^ Long.MIN_VALUE : bits;
  }

  private static long value(ScalarType type, long key) {
    return type.isFloat()
        ? type.encode(Double.longBitsToDouble(flipNegative(key)))
        : key(type, key);
  }

  private static long flipNegative(long bits) {
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }
}
