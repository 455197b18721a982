package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reduces an array expression with the prelude's kernels, in the {@link SumOrder}. */
public final class CompiledReduction {
  /** With fewer neighbouring lines than this, a vector is better filled from one line. */
  private static final int FEWEST_ACROSS = 16;

  private static final List<String> RULE = List.of("kind", "op", "start", "block");

  private final Fusion fusion;
  private final PreludeKernels library;
  private final Reduction reduction;
  private final Temporaries temporaries;
  private final boolean waits;
  private boolean hasRun;

  /**
   * Along {@code axis}, the partial results of each line, and where they were found if that is
   * asked.
   */
  private record Partials(NdArray values, @Nullable NdArray places, int axis) {}

  private CompiledReduction(
      Fusion fusion, Reduction reduction, Temporaries temporaries, boolean waits) {
    this.fusion = fusion;
    library = fusion.kernels();
    this.waits = waits;
    this.reduction = reduction;
    this.temporaries = temporaries;
  }

  /**
   * Combines the axes from {@code from} up to {@code to} of a source in the working type, and gives
   * a new array of the other axes. A mean is left as a sum.
   */
  public static NdArray reduce(
      Fusion fusion, Reduction reduction, DeferredArray source, int from, int to) {
    long[] shape = source.shape();
    long[] kept = new long[shape.length - (to - from)];
    Arrays.setAll(kept, axis -> shape[axis < from ? axis : axis + to - from]);
    NdArray result =
        NdArray.unfilled(reduction.givesPosition() ? ScalarType.I64 : source.type(), kept);
    into(
        fusion,
        Objects.requireNonNull(result.reshaped(result.size())),
        reduction,
        source,
        from,
        to,
        kept.length == 0);
    return result;
  }

  /** One number has to come to the host anyway, so a small source on a GPU may as well. */
  private static void into(
      Fusion fusion,
      NdArray result,
      Reduction reduction,
      DeferredArray source,
      int from,
      int to,
      boolean isScalar) {
    Term term = source.over(source.shape());
    PreludeKernels library = fusion.kernels();
    boolean compiles =
        !(isScalar && PreludeKernels.isSmall(source.size()))
            && library.compiles(source.size(), term.size() + 1, term.arrays());
    try (Temporaries temporaries = fusion.temporaries()) {
      if (compiles || library.isHot(source.size(), term.size())) {
        CompiledReduction folds = new CompiledReduction(fusion, reduction, temporaries, compiles);
        Partials partials = folds.fold(result, term, source.shape(), from, to);
        if (folds.hasRun) {
          if (partials != null) {
            finish(fusion, result, reduction, partials, temporaries, isScalar);
          }
          return;
        }
      }
    }
    InterpretedReduction.reduce(fusion, result, reduction, term, source.shape(), from, to);
  }

  private static void finish(
      Fusion fusion,
      NdArray result,
      Reduction reduction,
      Partials partials,
      Temporaries temporaries,
      boolean isScalar) {
    DeferredArray values = DeferredArray.of(partials.values);
    int axis = partials.axis;
    if (partials.places == null) {
      into(fusion, result, reduction, values, axis, axis + 1, isScalar);
      return;
    }
    // The first place among those of the best value. If any value is NaN, that is the best.
    NdArray best = temporaries.unfilled(values.type(), result.size());
    into(
        fusion,
        best,
        reduction == Reduction.ARGMIN ? Reduction.MIN : Reduction.MAX,
        values,
        axis,
        axis + 1,
        isScalar);
    long[] shape = values.shape();
    shape[axis] = 1;
    Term value = values.term();
    Term wins =
        Term.apply(
            Op.OR,
            Term.apply(
                Op.EQ, value, new Term.Elements(Objects.requireNonNull(best.reshaped(shape)))),
            Term.apply(Op.NE, value, value));
    Term place =
        new Term.Apply(
            Operation.select(ScalarType.I64),
            List.of(
                wins,
                new Term.Elements(partials.places),
                new Term.Scalar(ScalarType.I64, Long.MAX_VALUE, true)));
    into(fusion, result, Reduction.MIN, values.with(place), axis, axis + 1, isScalar);
  }

  /** Null if the lines were short enough for their results to be final. */
  private @Nullable Partials fold(NdArray result, Term term, long[] shape, int from, int to) {
    List<NdArray> arrays = term.arrays();
    Axes line = Axes.merged(shape, from, to, arrays);
    Axes inner = Axes.merged(shape, to, shape.length, arrays);
    Axes kept = Axes.merged(shape, 0, from, arrays).then(inner);
    long n = line.size();
    if (n <= SumOrder.LONGEST_RUN) {
      boolean places = reduction.givesPosition();
      across(
          places ? temporaries.unfilled(term.type(), result.size()) : result,
          places ? result : null,
          term,
          line,
          kept,
          n,
          1);
      return null;
    }
    long count = SumOrder.tiles(n) * SumOrder.LANES;
    boolean isAcross = inner.columns() >= FEWEST_ACROSS;
    // With enough work for every core, a CPU does both folds at once, and saves a launch.
    boolean foldsTwice =
        !isAcross
            && !reduction.givesPosition()
            && count >= SumOrder.LANES * SumOrder.FEWEST_TURNS
            && kept.size() * SumOrder.tiles(count) >= library.fewestUnits(arrays);
    if (foldsTwice) {
      count = SumOrder.tiles(count) * SumOrder.LANES;
    }
    long[] partialShape =
        isAcross ? new long[] {count, kept.size()} : new long[] {kept.size(), count};
    NdArray values = temporaries.unfilled(term.type(), partialShape);
    NdArray places =
        reduction.givesPosition() ? temporaries.unfilled(ScalarType.I64, partialShape) : null;
    if (isAcross) {
      across(values, places, term, line, kept, SumOrder.turns(n), SumOrder.LANES);
    } else {
      along(values, places, term, line, kept, foldsTwice);
    }
    return new Partials(values, places, isAcross ? 0 : 1);
  }

  private void across(
      NdArray values,
      @Nullable NdArray places,
      Term term,
      Axes line,
      Axes kept,
      long turns,
      long lanes) {
    long[] extents = {values.size() / kept.size(), kept.rows(), kept.columns()};
    Formula.Builder builder = new Formula.Builder();
    builder.add(term.withViews(line.then(kept)::view));
    hasRun =
        step("across")
            .run(
                extents,
                values.reshaped(extents),
                places == null ? null : places.reshaped(extents),
                builder.formula(line.rank(), kept.outerRank(), kept.innerRank()),
                builder.operands(),
                rule(term.type()),
                line.size(),
                turns,
                lanes);
  }

  private void along(
      NdArray values,
      @Nullable NdArray places,
      Term term,
      Axes line,
      Axes kept,
      boolean foldsTwice) {
    long n = line.size();
    long[] extents = {kept.size(), values.length(1) / SumOrder.LANES, SumOrder.LANES};
    Formula.Builder builder = new Formula.Builder();
    builder.add(term.withViews(kept.then(line)::view));
    hasRun =
        step("along")
            .run(
                extents,
                values.reshaped(extents),
                places == null ? null : places.reshaped(extents),
                builder.formula(kept.rank(), line.outerRank(), 1),
                builder.operands(),
                rule(term.type()),
                n,
                SumOrder.turns(n),
                (long) SumOrder.LANES,
                line.rank() > 1 ? Long.valueOf(line.columns()) : null,
                foldsTwice ? Long.valueOf(SumOrder.FEWEST_TURNS) : null);
  }

  private PreludeKernels.Step step(String name) {
    return waits
        ? library.compiled(reduction.toString(), "fused.hed", name)
        : library.attempt(reduction.toString(), "fused.hed", name);
  }

  private RecordValue rule(ScalarType type) {
    String kind =
        reduction.givesPosition()
            ? "place"
            : reduction.combiner() == Op.ADD && type.isFloat() ? "sum" : "plain";
    return new RecordValue(
        RULE,
        new Object[] {
          kind,
          fusion
              .prelude()
              .function(
                  "fused.hed", "combine_" + reduction.combiner().name().toLowerCase(Locale.ROOT)),
          Scalars.box(type, reduction.identity(type)),
          (long) SumOrder.BLOCK
        });
  }
}
