package dev.heddle.backend.cpu;

import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.pass.AccumulateAtomics;
import dev.heddle.language.pass.FixStrides;
import dev.heddle.language.pass.Pipeline;
import dev.heddle.language.pass.SwapIndices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A kernel on the CPU, in each form that its launches have needed. A form may have another index
 * last, for vectors to run along, may know its short strides, and may add up in private what the
 * source does with atomics.
 */
final class KernelForms implements Backend.Executable {
  /**
   * Fewer work-items are done before another form could be compiled, or a private sum added. Tests
   * lower it, so that small launches take those forms too.
   */
  static final long FEWEST_ITEMS = Long.getLong("heddle.fewestRearranged", 1 << 12);

  /** A row of up to so many work-items leaves most of a vector idle. */
  private static final long SHORT_ROW = 4;

  private static final long FEWEST_STRIDED_ITEMS = 2 * FEWEST_ITEMS;

  /** Any further launch runs the kernel as it is written. */
  private static final int MOST_FORMS = 8;

  private final Kernel kernel;
  private final CpuResources resources;
  private final boolean canSwap;
  private final int bestLast;
  private final PrivateAtomics atomics;
  private final CpuKernel plain;
  private final Map<Integer, int[]> strideWords = new ConcurrentHashMap<>();
  private final Map<Form, CpuKernel> others = new ConcurrentHashMap<>();

  /**
   * {@code last} is the index that changes places with the last one, and {@code strides} has the
   * words that become constants.
   */
  private record Form(int last, Map<Integer, Long> strides, boolean accumulates) {
    /** A plan keeps the arrays' strides, but such a word may also be a scalar argument. */
    boolean hasStridesOf(Launch launch) {
      for (Map.Entry<Integer, Long> stride : strides.entrySet()) {
        if (launch.words()[stride.getKey()] != stride.getValue()) {
          return false;
        }
      }
      return true;
    }
  }

  KernelForms(Kernel shared, CpuResources resources) {
    kernel = Pipeline.forCpu(shared);
    this.resources = resources;
    canSwap = SwapIndices.isPossible(kernel);
    bestLast = canSwap ? SwapIndices.best(kernel) : kernel.rank() - 1;
    atomics = new PrivateAtomics(AccumulateAtomics.find(kernel));
    plain = new CpuKernel(kernel, resources);
  }

  /** Null for the kernel as it is written. */
  private @Nullable Form formFor(Launch launch) {
    if (launch.items() < FEWEST_ITEMS) {
      return null;
    }
    long[] extents = launch.extents();
    int written = extents.length - 1;
    int last = extents[bestLast] > SHORT_ROW ? bestLast : written;
    if (canSwap
        && extents[last] <= SHORT_ROW
        && extents[written - 1] >= Math.max(SHORT_ROW + 1, FEWEST_ITEMS)) {
      last = written - 1;
    }
    boolean accumulates = atomics.suit(launch);
    Map<Integer, Long> strides = shortStrides(last, launch);
    Form form = new Form(last, strides, accumulates);
    if (last == written && strides.isEmpty() && !accumulates) {
      return null;
    }
    return others.size() < MOST_FORMS || others.containsKey(form) ? form : null;
  }

  private Map<Integer, Long> shortStrides(int last, Launch launch) {
    if (kernel.debugging().showsLocals() || launch.items() < FEWEST_STRIDED_ITEMS) {
      return Map.of();
    }
    Map<Integer, Long> strides = new HashMap<>();
    for (int word :
        strideWords.computeIfAbsent(last, _ -> FixStrides.words(SwapIndices.run(kernel, last)))) {
      if (launch.words()[word] >= 1 && launch.words()[word] <= FixStrides.LONGEST) {
        strides.put(word, launch.words()[word]);
      }
    }
    return strides;
  }

  private CpuKernel kernelOf(@Nullable Form form) {
    return form == null
        ? plain
        : others.computeIfAbsent(
            form,
            _ -> {
              Kernel swapped = FixStrides.run(SwapIndices.run(kernel, form.last), form.strides);
              return new CpuKernel(
                  form.accumulates ? AccumulateAtomics.run(swapped, atomics.accesses()) : swapped,
                  resources);
            });
  }

  /** It shares the launch's words and arrays, which a plan replaces in place. */
  private static Launch launchOf(@Nullable Form form, Launch launch) {
    return form == null
        ? launch
        : new Launch(
            swapped(launch.starts(), form.last),
            swapped(launch.extents(), form.last),
            launch.words(),
            launch.arrays(),
            launch.traffic(),
            launch.items());
  }

  private static long[] swapped(long[] values, int index) {
    long[] result = values.clone();
    result[index] = values[values.length - 1];
    result[values.length - 1] = values[index];
    return result;
  }

  /** Numbers the work-item that failed by the range as it is written. */
  private static Outcome renumbered(Outcome outcome, Form form, Launch launch) {
    Outcome.Message fault = outcome.fault();
    if (fault == null) {
      return outcome;
    }
    long[] position =
        swapped(Shapes.unravel(fault.workItem(), swapped(launch.extents(), form.last)), form.last);
    long number = 0;
    for (int d = 0; d < position.length; d++) {
      number = number * launch.extents()[d] + position[d];
    }
    return new Outcome(
        new Outcome.Message(number, fault.id(), fault.values()),
        outcome.droppedLines(),
        outcome.counts());
  }

  /** The LLVM module and the schedule that would run this launch. */
  CpuModule entry(Launch launch, Machine machine) {
    Form form = formFor(launch);
    return kernelOf(form).entry(launchOf(form, launch), machine);
  }

  @Override
  public void prepare(Launch launch) {
    Form form = formFor(launch);
    kernelOf(form).prepare(launchOf(form, launch));
  }

  @Override
  public List<String> explain(Launch launch) {
    Form form = formFor(launch);
    List<String> lines = new ArrayList<>(kernelOf(form).explain(launchOf(form, launch)));
    if (form != null && form.last != kernel.rank() - 1) {
      lines.add(
          1, "neighbouring work-items differ in index " + (form.last + 1) + " of " + kernel.rank());
    }
    return lines;
  }

  @Override
  public long bytesAway(Launch launch) {
    return plain.bytesAway(launch);
  }

  @Override
  public Outcome run(Launch launch, Consumer<Outcome.Message> printed) {
    Form form = formFor(launch);
    if (form == null) {
      return plain.run(launch, printed);
    }
    CpuKernel code = kernelOf(form);
    Launch arranged = launchOf(form, launch);
    if (!form.accumulates) {
      return renumbered(code.run(arranged, printed), form, launch);
    }
    Launch standIn = PrivateAtomics.standIn(arranged);
    return renumbered(
        Objects.requireNonNull(atomics.run(launch, standIn, () -> code.run(standIn, printed))),
        form,
        launch);
  }

  @Override
  public Backend.@Nullable Plan plan(Launch launch) {
    Form form = formFor(launch);
    if (form == null) {
      return plain.plan(launch);
    }
    Backend.Plan plan =
        form.accumulates
            ? accumulatingPlan(form, launch)
            : kernelOf(form).plan(launchOf(form, launch));
    return plan == null
        ? null
        : () -> {
          Outcome outcome = form.hasStridesOf(launch) ? plan.run() : null;
          return outcome == null ? null : renumbered(outcome, form, launch);
        };
  }

  private Backend.@Nullable Plan accumulatingPlan(Form form, Launch launch) {
    Launch standIn = PrivateAtomics.standIn(launchOf(form, launch));
    Backend.Plan plan = kernelOf(form).plan(standIn);
    PrivateAtomics.forgetArrays(standIn);
    return plan == null
        ? null
        : () -> atomics.suit(launch) ? atomics.run(launch, standIn, plan::run) : null;
  }

  @Override
  public void close() {
    plain.close();
    others.values().forEach(CpuKernel::close);
  }
}
