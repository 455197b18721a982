package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Statement.Reduce.Extent;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reduces an array expression with the prelude's kernels, in the {@link SumOrder}. What is too
 * small for a kernel is left to {@link InterpretedReduction}.
 */
final class CompiledReduction {
  /** With fewer neighbouring lines than this, a vector is better filled from one line. */
  private static final int FEWEST_ACROSS = 16;

  private static final String FILE = "fused.hed";
  private static final List<String> RULE = List.of("reduction", "seeks", "start", "extent");

  private final Fusion fusion;
  private final PreludeKernels kernels;
  private final boolean isScalar;
  private final ReductionPlan.@Nullable Recorder recorder;
  private boolean hasLaunched;

  /**
   * Along {@code axis}, the partial results of each line, and where they were found if that is
   * asked.
   */
  private record Partials(NdArray values, @Nullable NdArray places, int axis) {}

  /** Given a {@code recorder}, every pass is a launch. */
  CompiledReduction(Fusion fusion, boolean isScalar, ReductionPlan.@Nullable Recorder recorder) {
    this.fusion = fusion;
    this.isScalar = isScalar;
    this.recorder = recorder;
    kernels = fusion.kernels();
  }

  boolean hasLaunched() {
    return hasLaunched;
  }

  /** Combines the axes from {@code from} up to {@code to}. The result is a vector. */
  void reduce(NdArray result, Reduction reduction, DeferredArray source, int from, int to) {
    Term term = source.over(source.shape());
    // One number has to come to the host anyway, so a small source on a GPU may as well.
    boolean compiles =
        recorder != null
            || (!(isScalar && PreludeKernels.isSmall(source.size()))
                && kernels.compiles(source.size(), term.size() + 1, term.arrays()));
    try (Temporaries temporaries = fusion.temporaries()) {
      if (compiles || kernels.isHot(source.size(), term.size())) {
        Pass pass = new Pass(reduction, temporaries, compiles);
        Partials partials = pass.fold(result, term, source.shape(), from, to);
        if (pass.hasRun) {
          hasLaunched = true;
          if (partials != null) {
            finish(result, reduction, partials, temporaries);
          }
          return;
        }
      }
    }
    InterpretedReduction.reduce(fusion, result, reduction, term, source.shape(), from, to);
  }

  private void finish(
      NdArray result, Reduction reduction, Partials partials, Temporaries temporaries) {
    DeferredArray values = DeferredArray.of(partials.values);
    int axis = partials.axis;
    if (partials.places == null) {
      reduce(result, reduction, values, axis, axis + 1);
      return;
    }
    // The first place among those of the best value. If any value is NaN, that is the best.
    NdArray best = temporaries.unfilled(values.type(), result.size());
    reduce(
        best,
        reduction == Reduction.ARGMIN ? Reduction.MIN : Reduction.MAX,
        values,
        axis,
        axis + 1);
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
    reduce(result, Reduction.MIN, values.with(place), axis, axis + 1);
  }

  /** One launch, which leaves the results, or partial ones. */
  private final class Pass {
    private final Reduction reduction;
    private final Temporaries temporaries;
    private final boolean waits;
    private boolean hasRun;

    Pass(Reduction reduction, Temporaries temporaries, boolean waits) {
      this.reduction = reduction;
      this.temporaries = temporaries;
      this.waits = waits;
    }

    /** Null if the lines were short enough for their results to be final. */
    private @Nullable Partials fold(NdArray result, Term term, long[] shape, int from, int to) {
      List<NdArray> arrays = term.arrays();
      Axes line = Axes.merged(shape, from, to, arrays);
      Axes inner = Axes.merged(shape, to, shape.length, arrays);
      Axes kept = Axes.merged(shape, 0, from, arrays).then(inner);
      long n = line.size();
      boolean isOnGpu = waits && recorder == null && kernels.prefersGpu(arrays);
      if (n <= SumOrder.LONGEST_RUN) {
        boolean seeks = reduction.givesPosition();
        NdArray values = seeks ? temporaries.unfilled(term.type(), result.size()) : result;
        NdArray places = seeks ? result : null;
        if (isOnGpu && n > SumOrder.SHORT && liesAlong(line, kept, arrays)) {
          rows(values, places, term, line, kept);
        } else if (!isOnGpu
            && !seeks
            && n > SumOrder.SHORT
            && line.rank() == 1
            && kept.rank() > 0
            && liesAlong(line, kept, arrays)) {
          lines(values, term, line, kept);
        } else {
          across(values, places, term, line, kept, n, 1);
        }
        return null;
      }
      long count = SumOrder.tiles(n) * SumOrder.LANES;
      boolean isAcross =
          isOnGpu
              ? kept.columns() >= FEWEST_ACROSS && !liesAlong(line, kept, arrays)
              : inner.columns() >= FEWEST_ACROSS;
      // With enough work for every core, a CPU does both folds at once, and saves a launch.
      boolean foldsTwice =
          !isAcross
              && !reduction.givesPosition()
              && count >= SumOrder.LANES * SumOrder.FEWEST_TILE_ROWS
              && kept.size() * SumOrder.tiles(count) >= kernels.fewestUnits(arrays);
      if (foldsTwice) {
        count = SumOrder.tiles(count) * SumOrder.LANES;
      }
      long[] partialShape =
          isAcross ? new long[] {count, kept.size()} : new long[] {kept.size(), count};
      NdArray values =
          recorder != null && recorder.keeps(term.type(), partialShape)
              ? NdArray.uncounted(term.type(), partialShape)
              : temporaries.unfilled(term.type(), partialShape);
      NdArray places =
          reduction.givesPosition() ? temporaries.unfilled(ScalarType.I64, partialShape) : null;
      if (isAcross) {
        across(values, places, term, line, kept, SumOrder.tileRows(n), SumOrder.LANES);
      } else {
        along(values, places, term, line, kept, foldsTwice);
      }
      return new Partials(values, places, isAcross ? 0 : 1);
    }

    /** Whether a line's elements lie closer together in memory than neighbouring lines do. */
    private static boolean liesAlong(Axes line, Axes kept, List<NdArray> arrays) {
      return kept.rank() == 0 || line.gaps(arrays) < kept.gaps(arrays);
    }

    private void rows(NdArray values, @Nullable NdArray places, Term term, Axes line, Axes kept) {
      long lanes = SumOrder.LINE_LANES;
      Formula.Builder builder = new Formula.Builder();
      builder.add(term.withViews(kept.then(line)::view));
      hasRun =
          step("rows")
              .run(
                  new long[] {Math.ceilDiv(kept.size(), lanes) * lanes, lanes},
                  values,
                  places,
                  builder.formula(kept.rank(), line.outerRank(), 1),
                  builder.operands(),
                  rule(term.type(), false),
                  line.size(),
                  SumOrder.mainLength(line.size()),
                  line.rank() > 1 ? Long.valueOf(line.columns()) : null);
    }

    private void lines(NdArray values, Term term, Axes line, Axes kept) {
      Formula.Builder builder = new Formula.Builder();
      builder.add(term.withViews(kept.then(line)::view));
      hasRun =
          step("lines")
              .run(
                  new long[] {kept.size()},
                  values,
                  builder.formula(kept.rank(), 1),
                  builder.operands(),
                  rule(term.type(), true),
                  line.size());
    }

    private void across(
        NdArray values,
        @Nullable NdArray places,
        Term term,
        Axes line,
        Axes kept,
        long iterations,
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
                  rule(term.type(), lanes == 1),
                  line.size(),
                  iterations,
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
                  rule(term.type(), false),
                  n,
                  SumOrder.tileRows(n),
                  (long) SumOrder.LANES,
                  line.rank() > 1 ? Long.valueOf(line.columns()) : null,
                  foldsTwice ? Long.valueOf(SumOrder.FEWEST_TILE_ROWS) : null);
    }

    private PreludeKernels.Step step(String name) {
      String title = reduction.toString();
      if (recorder != null) {
        return kernels.planned(title, FILE, name, recorder::add);
      }
      return waits ? kernels.compiled(title, FILE, name) : kernels.attempt(title, FILE, name);
    }

    private RecordValue rule(ScalarType type, boolean isWholeLine) {
      // Where the order makes no difference, one version of a kernel serves both.
      Extent extent =
          isWholeLine && reduction.dependsOnOrder(type) ? Extent.UNTILED_LINE : Extent.RUN;
      Object seeks =
          !reduction.givesPosition()
              ? None.VALUE
              : reduction == Reduction.ARGMIN ? "least" : "greatest";
      return new RecordValue(
          RULE,
          new Object[] {reduction, seeks, Scalars.box(type, reduction.identity(type)), extent});
    }
  }
}
