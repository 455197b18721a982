package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.derivative.EmitContext;
import dev.heddle.language.derivative.FinishedKernel;
import dev.heddle.language.derivative.LaneSums;
import dev.heddle.language.derivative.LaunchDerivative;
import dev.heddle.language.derivative.LaunchFacts;
import dev.heddle.language.derivative.Launchable;
import dev.heddle.language.derivative.OrderedIncrements;
import dev.heddle.language.derivative.SerialKernel;
import dev.heddle.language.derivative.Stage;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.range.WorkBound;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.execution.placement.Decision;
import dev.heddle.nodes.execution.placement.Placement;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.specialization.DifferentiableKernel;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * IR that can be launched and differentiated, with what has been made of it so far. Its derivatives
 * are more of the same, so they nest.
 */
final class TracedKernel {
  /** In IR statements: the interpreter runs so many in less time than LLVM needs for any kernel. */
  private static final double SMALL_WORK = 2_000_000;

  /** Once the interpreter has run so many, another thread compiles the kernel. */
  private static final double HOT_WORK = 200_000;

  private static final double WORK_PER_LAUNCH = 200;

  private final Family family;
  private final Launchable code;
  private final BitSet changed = new BitSet();
  private final boolean usesOrder;
  private final boolean hasWinners;
  private final Map<Set<Integer>, TracedKernel> withCells = new HashMap<>();
  private final Map<LaunchFacts, LaunchDerivative> derivatives = new HashMap<>();
  private final IdentityHashMap<Stage, TracedKernel> stages = new IdentityHashMap<>();
  private @Nullable Stage serial;
  private @Nullable TracedKernel silent;
  private @Nullable List<Stage> ordered;
  private @Nullable List<Stage> inLanes;
  private @Nullable Version version;
  private List<NdArray> tables = List.of();
  private double interpretedWork;
  private boolean isCompiled;

  /** What a kernel or a loop shares with all that is made from it. */
  record Family(
      ContextState state,
      Fusion fusion,
      Launcher launcher,
      DifferentiableKernel source,
      KernelValue kernel,
      Function<Residual, Version> versions,
      boolean isLoop) {}

  /** Where the program has launched it. */
  record Call(CallSite site, CallStack stack) {}

  TracedKernel(Family family, Launchable code) {
    this.family = family;
    this.code = code;
    Kernel kernel = code.kernel();
    Set<Buffer> stored = kernel.changed();
    IntStream.range(0, kernel.arrays().size())
        .filter(i -> stored.contains(kernel.arrays().get(i)))
        .forEach(changed::set);
    usesOrder =
        kernel.group().isEmpty()
            && !family.kernel.code().isElementKernel()
            && SerialKernel.usesOrder(kernel);
    hasWinners = kernel.group().isEmpty() && SerialKernel.hasWinners(kernel);
  }

  Family family() {
    return family;
  }

  Launchable code() {
    return code;
  }

  /** Which of its arrays it may change. */
  BitSet changed() {
    return changed;
  }

  boolean usesOrder() {
    return usesOrder;
  }

  boolean hasWinners() {
    return hasWinners;
  }

  TracedKernel withCells(SortedMap<Integer, NdArray> cells) {
    return cells.isEmpty()
        ? this
        : withCells.computeIfAbsent(
            Set.copyOf(cells.keySet()),
            _ -> {
              SortedMap<Integer, ScalarType> types = new TreeMap<>();
              cells.forEach((word, cell) -> types.put(word, cell.type()));
              return new TracedKernel(
                  family, emitting(context -> code.withWordsInArrays(context, types)));
            });
  }

  LaunchDerivative derivative(LaunchFacts facts) {
    return derivatives.computeIfAbsent(
        facts, _ -> emitting(context -> LaunchDerivative.of(context, code, facts)));
  }

  TracedKernel silent() {
    if (silent == null) {
      Launchable without = emitting(code::withoutOutput);
      silent = without.equals(code) ? this : new TracedKernel(family, without);
    }
    return silent;
  }

  Stage serial() {
    if (serial == null) {
      serial = emitting(context -> SerialKernel.of(context, code));
    }
    return serial;
  }

  /** Empty if it can run as it is. */
  List<Stage> ordered() {
    if (ordered == null) {
      ordered = emitting(context -> OrderedIncrements.of(context, code));
    }
    return ordered;
  }

  /** Empty if it cannot. */
  List<Stage> inLanes() {
    if (inLanes == null) {
      inLanes = emitting(context -> Stream.ofNullable(LaneSums.of(context, code)).toList());
    }
    return inLanes;
  }

  TracedKernel of(Stage stage) {
    return stages.computeIfAbsent(stage, _ -> new TracedKernel(family, stage.code()));
  }

  /**
   * The evaluator folds operations as the interpreter does, and no trace must take those for the
   * program's.
   */
  private <T> T emitting(Function<EmitContext, T> work) {
    return family.state.under(null, () -> family.source.emitting(work));
  }

  void launch(List<NdArray> own, long[] words, LaunchRange range, Call call) {
    if (version == null) {
      FinishedKernel finished = emitting(context -> FinishedKernel.of(context, code));
      tables = finished.tables();
      version = family.versions.apply(family.source.residualOf(finished.kernel(), code.kernel()));
    }
    List<NdArray> arrays = Stream.concat(own.stream(), tables.stream()).toList();
    Launch launch =
        new Launch(range.starts(), range.extents(), words, arrays, version.profile().traffic());
    LaunchRequest request =
        new LaunchRequest(
            family.kernel, call.site, new Object[0], arrays, range, version.residual(), null);
    family.launcher.execute(request, version, launch, decide(version, launch), call.stack);
  }

  /**
   * A backend that is named runs the derivatives of the user's kernels, whatever their size. Loops
   * and the library are like array expressions in that.
   */
  private Decision decide(Version compiled, Launch launch) {
    Launcher launcher = family.launcher;
    if (!launcher.compilesKernels()) {
      return Decision.INTERPRETER;
    }
    Placement placement = compiled.placement();
    boolean isFree =
        family.isLoop || family.kernel.isLibrary() || launcher.backend() == BackendKind.AUTO;
    if (!isCompiled
        && isFree
        && (family.isLoop
            || launch.arrays().stream().allMatch(array -> array.bytesOnDevice() == 0))) {
      double work =
          WorkBound.of(compiled.residual().kernel(), launch) * (double) launch.items()
              + WORK_PER_LAUNCH;
      interpretedWork += work;
      if (work < SMALL_WORK
          && interpretedWork < 10 * SMALL_WORK
          && (interpretedWork < HOT_WORK || placement.ifCompiled(launch) == null)) {
        return Decision.INTERPRETER;
      }
      isCompiled = true;
    }
    return family.isLoop ? placement.onHost(launch) : placement.decide(launch);
  }
}
