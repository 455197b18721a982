package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.NumberText;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.library.fusion.Temporaries;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** {@code a[mask]} and {@code a[indices]}, to read or to assign to. */
public final class Selection {
  private static final String FILE = "selection.hed";

  // How much of a mask one work-item takes.
  private static final long CPU_CHUNK = 8192;
  private static final long GPU_CHUNK = 128;

  private final Fusion fusion;
  private final PreludeKernels library;
  private final NdArray array;
  private final NdArray selector;
  private final boolean isMask;

  /** The axes that are not selected from, and their elements. */
  private final long[] rowShape;

  private final long rowSize;

  /** How many rows there are to select from. */
  private final long rows;

  /** {@code subject} names the array in errors. */
  @TruffleBoundary
  public Selection(Fusion fusion, NdArray array, NdArray selector, String subject) {
    this.fusion = fusion;
    library = fusion.kernels();
    this.array = array;
    this.selector = selector;
    isMask = selector.type() == ScalarType.BOOL;
    int axes = isMask ? selector.rank() : 1;
    if (isMask
        && (axes > array.rank()
            || !Arrays.equals(selector.shape(), Arrays.copyOf(array.shape(), axes)))) {
      throw HeddleError.value(
          "a mask of shape "
              + Wording.tuple(selector.shape())
              + " does not fit "
              + subject
              + ", whose shape is "
              + Wording.tuple(array.shape()));
    }
    rowShape = Arrays.copyOfRange(array.shape(), axes, array.rank());
    rowSize = Shapes.size(rowShape);
    rows = isMask ? selector.size() : array.length(0);
    if (!isMask) {
      checkIndices(subject);
    }
  }

  public static void checkIndexType(ScalarType type) {
    if (!type.isInteger()) {
      throw ValueKinds.expected("an array of indices", "of integers or bool", "of " + type)
          .withHint("convert it with `i64(...)`");
    }
  }

  private void checkIndices(String subject) {
    checkIndexType(selector.type());
    Shapes.checkRank(selector.rank() + rowShape.length);
    DeferredArray indices = DeferredArray.of(selector);
    // As a u64, a negative index is too large.
    Term outside =
        Term.apply(
            Op.GE, indices.term().as(ScalarType.U64), new Term.Scalar(ScalarType.U64, rows, false));
    OptionalLong wrong = Elementwise.firstWhere(fusion, indices.with(outside), indices.term());
    if (wrong.isPresent()) {
      throw Shapes.outOfBounds(
          NumberText.format(selector.type(), wrong.getAsLong()), false, 0, subject, array.shape());
    }
  }

  @TruffleBoundary
  public ArrayValue read() {
    try (Temporaries temporaries = fusion.temporaries()) {
      if (isMask && rowShape.length == 0) {
        return new ArrayValue(compress(temporaries.reshaped(array, rows), temporaries));
      }
      NdArray indices = indices(temporaries);
      NdArray result = NdArray.unfilled(array.type(), selectedShape(indices));
      if (goesRowByRow(indices)) {
        NdArray stacked = Objects.requireNonNull(result.reshaped(stackedShape(indices)));
        eachRow(indices, (k, row) -> fusion.assign(stacked.select(0, k), DeferredArray.of(row)));
        return new ArrayValue(result);
      }
      long[] extents = byRows(indices.size());
      step(result.size(), "take", extents)
          .run(
              extents,
              result.reshaped(extents),
              temporaries.reshaped(array, byRows(rows)),
              indices);
      return new ArrayValue(result);
    }
  }

  /** Of the values for a repeated index, the last one wins. */
  @TruffleBoundary
  public void write(Object value) {
    DeferredArray source = Elementwise.stored(value, array.type());
    if (isMask && source.rank() <= rowShape.length) {
      blend(source);
      return;
    }
    try (Temporaries temporaries = fusion.temporaries()) {
      NdArray indices = indices(temporaries);
      long[] shape = selectedShape(indices);
      Shapes.checkAssignable(source.shape(), shape);
      long[] extents = byRows(indices.size());
      NdArray computed =
          value instanceof ArrayValue given && !given.data().mayOverlap(array)
              ? given.data()
              : temporaries.copy(source);
      NdArray own =
          indices.mayOverlap(array) ? temporaries.copy(DeferredArray.of(indices)) : indices;
      if (goesRowByRow(own)) {
        NdArray stacked = temporaries.reshaped(computed.broadcastTo(shape), stackedShape(own));
        eachRow(own, (k, row) -> fusion.assign(row, DeferredArray.of(stacked.select(0, k))));
        return;
      }
      NdArray values = temporaries.reshaped(computed.broadcastTo(shape), extents);
      NdArray target = temporaries.reshaped(array, byRows(rows));
      boolean compiles =
          library.compiles(
              values.size(), PreludeKernels.INTERPRETED, List.of(array, selector, values));
      // Order matters only where a repeated index may get two values. Interpreted work-items run in
      // order.
      boolean isUniform = source.rank() <= rowShape.length;
      // On the way back, only the last of them may take the weight.
      boolean needsLast = fusion.traced().isOn() ? !library.isInWorkItem() : compiles && !isUniform;
      NdArray last = needsLast && !isMask ? temporaries.zeros(ScalarType.I64, rows) : null;
      if (last != null) {
        library.step(compiles, 0, "put", FILE, "last_places").run(own.shape(), last, own);
      }
      library
          .step(
              compiles,
              isMask || isUniform ? values.size() : 0,
              "put",
              FILE,
              extents.length == 1 ? "put" : "put_rows")
          .run(extents, target, own, values, last);
      if (!target.storage().equals(array.storage())) {
        fusion.assign(
            array, DeferredArray.of(Objects.requireNonNull(target.reshaped(array.shape()))));
      }
    }
  }

  /** A few rows of an array that only a copy could make a matrix of. */
  private boolean goesRowByRow(NdArray indices) {
    return rowShape.length == array.rank() - 1
        && indices.size() < rows / 2
        && array.reshaped(byRows(rows)) == null;
  }

  private long[] stackedShape(NdArray indices) {
    long[] shape = array.shape();
    shape[0] = indices.size();
    return shape;
  }

  private void eachRow(NdArray indices, BiConsumer<Long, NdArray> action) {
    Cursor cursor = new Cursor(indices);
    for (long k = 0; k < indices.size(); k++) {
      action.accept(k, array.select(0, cursor.read()));
    }
  }

  /** The same value for every chosen row needs no positions. */
  private void blend(DeferredArray source) {
    Shapes.checkAssignable(source.shape(), rowShape);
    long[] shape = array.shape();
    Arrays.fill(shape, selector.rank(), shape.length, 1);
    Term chosen = new Term.Elements(Objects.requireNonNull(selector.reshaped(shape)));
    fusion.assign(
        array,
        DeferredArray.of(array)
            .with(
                new Term.Apply(
                    Operation.select(array.type()),
                    List.of(chosen, source.term(), new Term.Elements(array)))));
  }

  /** The chosen rows, as a vector. */
  private NdArray indices(Temporaries temporaries) {
    return isMask
        ? temporaries.adopt(compress(null, temporaries))
        : temporaries.reshaped(selector, selector.size());
  }

  private long[] selectedShape(NdArray indices) {
    return LongStream.concat(
            Arrays.stream(isMask ? indices.shape() : selector.shape()), Arrays.stream(rowShape))
        .toArray();
  }

  private long[] byRows(long count) {
    return rowShape.length == 0 ? new long[] {count} : new long[] {count, rowSize};
  }

  private PreludeKernels.Step step(long elements, String name, long[] extents) {
    return library.step(
        library.compiles(elements, PreludeKernels.INTERPRETED, List.of(array, selector)),
        elements,
        name,
        FILE,
        extents.length == 1 ? name : name + "_rows");
  }

  /** The chosen elements of a vector, or without one their positions. */
  private NdArray compress(@Nullable NdArray vector, Temporaries temporaries) {
    NdArray mask = temporaries.reshaped(selector, rows);
    boolean compiles = library.compiles(rows, PreludeKernels.INTERPRETED, List.of(array, selector));
    long chunk = library.prefersGpu(List.of(array, selector)) ? GPU_CHUNK : CPU_CHUNK;
    NdArray counts = temporaries.zeros(ScalarType.I64, Math.ceilDiv(rows, chunk));
    library.step(compiles, rows, "mask", FILE, "count").run(counts.shape(), counts, mask, chunk);
    NdArray ends = temporaries.adopt(Scans.cumsum(fusion, counts));
    NdArray result =
        NdArray.unfilled(
            vector == null ? ScalarType.I64 : vector.type(),
            rows == 0 ? 0 : ends.load(ends.size() - 1));
    library
        .step(compiles, rows, "mask", FILE, "compress")
        .run(counts.shape(), result, vector, mask, ends, chunk);
    return result;
  }
}
