package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.ElementBytes;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.PlannedLaunch;
import dev.heddle.nodes.value.ArrayValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The launches that have reduced one expression to a number, to run again for others of the same
 * pattern. The first reads the expression, and each later one what the one before it wrote.
 */
final class ReductionPlan {
  /** The partial results stay with the plan. */
  private static final long MOST_KEPT_BYTES = 1 << 20;

  private final Reduction reduction;
  private final long[] shape;
  private final TermPattern pattern;
  private final @Nullable NdArray[] arrays;
  private final long[] scalars;
  private PlannedLaunch[] launches = {};
  private NdArray[] outputs = {};
  private boolean isRecorded;

  /** Another thread then needs a plan of its own. */
  private boolean isRunning;

  /** Collects the launches of one reduction. */
  static final class Recorder {
    private final List<PlannedLaunch> launches = new ArrayList<>();
    private final List<NdArray> outputs = new ArrayList<>();
    private boolean isComplete = true;

    /** Whether there is room for partial results of this shape. */
    boolean keeps(ScalarType type, long[] shape) {
      isComplete &= Shapes.size(shape) * type.bytes() <= MOST_KEPT_BYTES;
      return isComplete;
    }

    /** Each kernel's first argument is what it writes. */
    void add(@Nullable PlannedLaunch launch, Object[] arguments) {
      if (launch == null) {
        isComplete = false;
      } else {
        launches.add(launch);
        outputs.add(((ArrayValue) arguments[0]).data().pinned());
      }
    }
  }

  /** It has no launches until it is {@link #record}ed. */
  ReductionPlan(Reduction reduction, DeferredArray source) {
    this.reduction = reduction;
    shape = source.shape();
    TermPattern.Builder builder = new TermPattern.Builder(shape);
    pattern = builder.of(source.term());
    arrays = new NdArray[builder.arrays()];
    scalars = new long[builder.scalars()];
  }

  /** Takes the operands if they fit, and then must {@link #run} or {@link #forgetOperands}. */
  boolean admits(Reduction wanted, DeferredArray source) {
    if (!isRunning
        && wanted == reduction
        && source.hasShape(shape)
        && pattern.matches(source.term(), arrays, scalars)) {
      return true;
    }
    forgetOperands();
    return false;
  }

  void forgetOperands() {
    for (int i = 0; i < arrays.length; i++) {
      arrays[i] = null;
    }
  }

  boolean isRecorded() {
    return isRecorded;
  }

  /** Reduces the source, and keeps its launches if all can be planned. */
  long record(Fusion fusion, DeferredArray source) {
    Recorder recorder = new Recorder();
    NdArray result = NdArray.uncounted(source.type(), 1);
    new CompiledReduction(fusion, true, recorder)
        .reduce(result, reduction, source, 0, shape.length);
    isRecorded = true;
    if (recorder.isComplete) {
      launches = recorder.launches.toArray(new PlannedLaunch[0]);
      outputs = recorder.outputs.toArray(new NdArray[0]);
    }
    return result.load(0);
  }

  boolean hasLaunches() {
    return launches.length > 0;
  }

  /** False if a launch's plan no longer holds. Only the plan's own arrays have changed then. */
  boolean run() {
    isRunning = true;
    try {
      return runPasses();
    } finally {
      isRunning = false;
    }
  }

  private boolean runPasses() {
    for (int i = 0; i < arrays.length; i++) {
      launches[0].setArray(1 + i, Objects.requireNonNull(arrays[i]));
    }
    forgetOperands();
    for (int i = 0; i < scalars.length; i++) {
      launches[0].setScalar(i, scalars[i]);
    }
    for (int pass = 0; pass < launches.length; pass++) {
      launches[pass].setArray(0, outputs[pass]);
      if (pass > 0) {
        launches[pass].setArray(1, outputs[pass - 1]);
      }
      if (!launches[pass].run()) {
        return false;
      }
    }
    return true;
  }

  /** After a run. */
  long result() {
    NdArray last = outputs[outputs.length - 1];
    return ElementBytes.get(Objects.requireNonNull(last.storage().plain()), last.type(), 0);
  }
}
