package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Storage;
import dev.heddle.language.derivative.LaunchDerivative;
import dev.heddle.language.derivative.Stage;
import dev.heddle.language.derivative.Stage.Binding;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Site;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.derivative.Derivatives;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.library.fusion.TracedArrays;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.value.LaunchRange;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds or makes the arrays for the stages of one launch, and adds what those leave beside the
 * shadows.
 */
final class StageArrays {
  /** The copies of lanes may have so many elements for each work-item, and so many more. */
  private static final long LANE_ROOM_PER_ITEM = 2;

  private static final long LANE_ROOM = 1 << 14;
  private static final long FEWEST_LANES = 16;
  private static final long ITEMS_PER_LANE = 64;

  private final KernelStep launch;
  private final UnaryOperator<NdArray> originals;
  private final @Nullable Shadows shadows;
  private final Fusion fusion;
  private final Map<Binding, NdArray> scratch = new LinkedHashMap<>();
  private final Map<Storage, Storage> copies = new HashMap<>();
  private long[] entries = {};
  private long lanes = 1;
  private List<Site> loops = List.of();

  /** Only the stages of a derivative need shadows. */
  StageArrays(KernelStep launch, UnaryOperator<NdArray> originals, @Nullable Shadows shadows) {
    this.launch = launch;
    this.originals = originals;
    this.shadows = shadows;
    fusion = launch.kernel().family().fusion();
  }

  void run(LaunchDerivative derivative) {
    ContextState state = fusion.kernels().state();
    Stage census = derivative.census();
    loops = derivative.loops();
    try {
      if (census != null) {
        entries = state.under(null, () -> count(census));
      }
      derivative.stages().forEach(stage -> state.run(step(stage)));
    } catch (HeddleError error) {
      throw launch.call().stack().explain(error.at(launch.call().site().span()));
    }
    scratch.forEach(this::addToShadow);
  }

  /** Runs the launch itself, with its float sums in an order that depends on shapes alone. */
  void runInOrder() {
    TracedKernel kernel = launch.kernel();
    lanes = kernel.inLanes().stream().mapToLong(this::lanesFor).sum();
    for (Stage stage : lanes >= FEWEST_LANES ? kernel.inLanes() : kernel.ordered()) {
      KernelStep step = step(stage);
      step.kernel().launch(step.arrays(), step.words(), step.range(), launch.call());
    }
    scratch.forEach((binding, copies) -> {
      if (binding.role() == Stage.Role.PER_LANE) {
        addLanes(launch.arrays().get(binding.of()), copies);
      }
    });
  }

  private long lanesFor(Stage stage) {
    long offsets =
        stage.bindings().stream()
            .filter(binding -> binding.role() == Stage.Role.PER_LANE)
            .mapToLong(binding -> launch.arrays().get(binding.of()).span())
            .sum();
    long[] extents = launch.range().extents();
    long last = extents[extents.length - 1];
    long room = (LANE_ROOM + LANE_ROOM_PER_ITEM * launch.range().size()) / Math.max(1, offsets);
    long most =
        Math.min(room, Math.clamp(last / ITEMS_PER_LANE, Math.min(last, FEWEST_LANES), last));
    // An odd multiple, so that a lane's elements do not compete for one set of the cache.
    return ((most / FEWEST_LANES - 1) | 1) * FEWEST_LANES;
  }

  /** It goes by offsets, since several elements of the array may have one. */
  private void addLanes(NdArray array, NdArray copies) {
    if (array.size() > 0) {
      long span = array.span();
      NdArray whole = array.view(array.lowest(), new long[] {span}, new long[] {1});
      NdArray sums =
          fusion.reduce(
              Reduction.SUM,
              DeferredArray.of(copies.view(0, new long[] {span, lanes}, new long[] {lanes, 1}))
                  .as(array.type().computedIn()),
              1);
      fusion.assign(
          whole,
          DeferredArray.of(whole)
              .with(
                  Term.apply(
                      Op.ADD, new Term.Elements(whole).as(sums.type()), new Term.Elements(sums))));
    }
  }

  private long[] count(Stage census) {
    KernelStep step = step(census);
    step.execute();
    copies.clear();
    NdArray counts =
        step.arrays()
            .get(census.bindings().stream().map(Binding::role).toList().indexOf(Stage.Role.CENSUS));
    return counts.loadRun(0, loops.size());
  }

  KernelStep step(Stage stage) {
    LaunchRange range = launch.range();
    long[] words =
        Stream.of(launch.words(), range.starts(), range.extents(), entries)
            .flatMapToLong(LongStream::of)
            .limit(stage.code().kernel().words())
            .toArray();
    long[] extents =
        switch (stage.over()) {
          case Stage.ONE_ITEM -> new long[] {1};
          case Stage.LANES -> new long[] {lanes};
          case Stage.SAME_RANGE -> null;
          default -> launch.arrays().get(stage.over()).shape();
        };
    return new KernelStep(
        launch.kernel().of(stage),
        IntStream.range(0, stage.bindings().size())
            .mapToObj(i ->
                arrayFor(stage.bindings().get(i), stage.code().kernel().arrays().get(i).type()))
            .toList(),
        words,
        extents == null ? range : new LaunchRange(new long[extents.length], extents),
        launch.call(),
        null);
  }

  private NdArray arrayFor(Binding binding, ScalarType type) {
    return switch (binding.role()) {
      case ORIGINAL -> originals.apply(launch.arrays().get(binding.of()));
      case COPY -> copyOf(originals.apply(launch.arrays().get(binding.of())));
      case SHADOW -> Objects.requireNonNull(shadows).shadow(launch.arrays().get(binding.of()));
      case PLANE, PARTIALS, TAPE, CENSUS, PER_ITEM, PER_LANE, PER_GROUP ->
          scratch.computeIfAbsent(binding, _ -> allocate(binding, type));
    };
  }

  /** Of its whole storage, so that arrays which overlap still do. */
  private NdArray copyOf(NdArray array) {
    return array.over(
        copies.computeIfAbsent(
            array.storage(),
            storage ->
                Elementwise.copy(
                        fusion,
                        array.view(
                            0, new long[] {storage.bytes() / array.type().bytes()}, new long[] {1}))
                    .storage()));
  }

  private NdArray allocate(Binding binding, ScalarType type) {
    long items = launch.range().size();
    return switch (binding.role()) {
      case PLANE -> {
        NdArray like = launch.arrays().get(binding.of());
        yield NdArray.zeros(type, like.span())
            .view(
                like.offset() - like.lowest(),
                like.shape(),
                IntStream.range(0, like.rank()).mapToLong(like::stride).toArray());
      }
      case PER_LANE -> {
        NdArray like = launch.arrays().get(binding.of());
        long length = Math.max(1, like.span() * lanes);
        long origin = like.size() == 0 ? 0 : (like.offset() - like.lowest()) * lanes;
        // Offsets count from the first element, and a device gets what lies between the corners.
        yield NdArray.zeros(type, length)
            .view(origin, new long[] {2, 2}, new long[] {-origin, length - 1 - origin});
      }
      case TAPE -> tape(binding, type, items);
      case CENSUS -> NdArray.zeros(type, loops.size());
      case PER_ITEM -> NdArray.zeros(type, items, binding.size());
      case PER_GROUP -> {
        List<Integer> group = launch.kernel().code().kernel().group();
        yield NdArray.zeros(
            type,
            IntStream.range(0, group.size())
                .mapToLong(d -> Math.ceilDiv(launch.range().extents()[d], group.get(d)))
                .reduce(1, Math::multiplyExact),
            binding.size());
      }
      default -> NdArray.zeros(type, items);
    };
  }

  private NdArray tape(Binding binding, ScalarType type, long items) {
    long[] shape = {entries[binding.of()], binding.size(), items};
    try {
      return NdArray.unfilled(type, shape);
    } catch (HeddleError error) {
      Span loop = loops.get(binding.of()).span();
      throw error.isOutOfMemory() && !loop.source().isInternal()
          ? Derivatives.blame(error.at(loop), loop, Shapes.size(shape) * type.bytes())
          : error;
    }
  }

  private void addToShadow(Binding binding, NdArray parts) {
    TracedArrays traced = fusion.traced();
    if (binding.role() == Stage.Role.PLANE) {
      traced.addWeight(
          Objects.requireNonNull(shadows),
          launch.arrays().get(binding.of()),
          new Term.Elements(parts));
    } else if (binding.role() == Stage.Role.PARTIALS) {
      NdArray array = launch.arrays().get(binding.of());
      // The work-items that read it have checked the index, but none may have.
      if (array.size() > 0
          && array.offset() + binding.size() >= array.lowest()
          && array.offset() + binding.size() <= array.highest()) {
        traced.addWeight(
            Objects.requireNonNull(shadows),
            array.view(array.offset() + binding.size(), parts.shape(), new long[1]),
            new Term.Elements(parts));
      }
    }
  }
}
