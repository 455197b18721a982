package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.derivative.Launchable;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.library.element.ElementSet;
import dev.heddle.nodes.runtime.trace.Trace;
import dev.heddle.nodes.specialization.DifferentiableKernel;
import dev.heddle.nodes.specialization.LaunchValues;
import dev.heddle.nodes.specialization.LoopSource;
import dev.heddle.nodes.specialization.Signature;
import dev.heddle.nodes.specialization.Specializer;
import dev.heddle.nodes.tree.base.LoopKernels;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import dev.heddle.nodes.value.TupleValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes steps of the launches under a derivative, and of its loops, each of which is a kernel of
 * one work-item.
 */
final class TracedLaunches implements LoopKernels {
  /** For each kernel or loop. */
  private static final int MOST_VERSIONS = 64;

  /** What is kept refers to its source, so the least recently used must make room. */
  private static final int MOST_SOURCES = 128;

  private static final LaunchRange ONE_ITEM = new LaunchRange(new long[1], new long[] {1});

  private final LaunchEnvironment context;
  private final Launcher launcher;
  private final Specializations versions;
  private final Supplier<Specializer> specializer;

  /** By a kernel's code or a loop's node, the latest first. */
  private final Map<Object, List<Evaluated>> evaluated = new LinkedHashMap<>(16, 0.75f, true);

  private final Map<StatementNode, LoopSource> loops = new HashMap<>();

  private record Evaluated(
      Signature signature, DifferentiableKernel kernel, @Nullable TracedKernel program) {}

  TracedLaunches(
      LaunchEnvironment context,
      Launcher launcher,
      Specializations versions,
      Supplier<Specializer> specializer) {
    this.context = context;
    this.launcher = launcher;
    this.versions = versions;
    this.specializer = specializer;
  }

  /**
   * The launch itself runs as it always does, unless its derivative needs its work-items in order.
   */
  void launch(
      KernelValue kernel, CallSite site, Object[] arguments, CallStack stack, boolean interpreted) {
    KernelValue plainKernel = (KernelValue) ActiveScalar.replaceAll(kernel, ActiveScalar::value);
    Object[] plainArguments =
        ((TupleValue)
                ActiveScalar.replaceAll(new TupleValue(arguments.clone()), ActiveScalar::value))
            .elements();
    Runnable plain = () -> launcher.run(plainKernel, site, plainArguments, stack, interpreted);
    LaunchValues values = new LaunchValues(LaunchValues.Purpose.DERIVATIVE);
    LaunchRange range = kernel.range();
    Signature signature;
    if (kernel.code().isElementKernel()) {
      Object[] bound = arguments.clone();
      ElementSet set = ElementSet.asGiven(kernel.code(), range == null ? -1 : range.size(), bound);
      signature = values.describe(kernel, bound, set);
      range = new LaunchRange(new long[1], new long[] {set.count()});
    } else {
      signature = values.describe(kernel, arguments);
    }
    Evaluated found;
    try {
      found = find(kernel.code(), signature, values, () -> kernel, null);
    } catch (HeddleError error) {
      throw error.span() == null || kernel.isLibrary()
          ? error
          : error.via("in kernel `" + kernel.code().name() + "`, launched at " + site.span());
    }
    range =
        range != null
            ? range
            : LaunchRange.of(kernel.code(), values.arrays(), found.kernel.writtenIds());
    Trace trace = Objects.requireNonNull(context.state().trace());
    if (range.size() == 0
        || (values.cells().isEmpty()
            && values.arrays().stream().noneMatch(array -> trace.knows(array.storage())))) {
      context.state().runUnder(null, plain);
      return;
    }
    KernelStep step = step(found, values, List.of(), range, new TracedKernel.Call(site, stack));
    boolean isActive =
        step.reads().stream()
            .anyMatch(array -> array.type().isFloat() && trace.isActive(array.storage()));
    context.state().run(isActive ? step.inOrderIfNeeded(plain) : step.runningAs(plain));
  }

  @Override
  public @Nullable Result run(
      StatementNode node,
      Closure function,
      Object sequence,
      @Nullable Object[] locals,
      CallStack stack) {
    // A debugger must be able to stop in the user's code.
    if (context.state().workItem() != null
        || (context.debugger().isAttached() && !node.span().source().isInternal())) {
      return null;
    }
    LoopSource loop = loops.computeIfAbsent(node, LoopSource::of);
    LaunchValues values = new LaunchValues(LaunchValues.Purpose.LOOP);
    List<@Nullable Object> given = new ArrayList<>(List.of(sequence));
    loop.inputs().forEach(slot -> given.add(locals[slot]));
    Evaluated found;
    try {
      found =
          find(
              node,
              values.describe(given),
              values,
              () ->
                  new KernelValue(
                      new KernelCode("loop", 1, false, List.of(), false, false)
                          .standingFor("loop", node.span()),
                      standIn(function),
                      standIn(function),
                      List.of(),
                      null),
              loop);
    } catch (HeddleError notForKernels) {
      return null;
    }
    if (found.program == null) {
      return null;
    }
    List<NdArray> outputs = found.kernel.newOutputs();
    context.state().run(step(found, values, outputs, ONE_ITEM, new TracedKernel.Call(node, stack)));
    return found.kernel.resultOf(
        Stream.concat(values.arrays().stream(), outputs.stream()).toList());
  }

  /** What is kept for later launches must not keep this one's arrays. */
  private static Closure standIn(Closure function) {
    return new Closure(function.code(), new Object[0]);
  }

  private static KernelStep step(
      Evaluated found,
      LaunchValues values,
      List<NdArray> outputs,
      LaunchRange range,
      TracedKernel.Call call) {
    List<NdArray> arrays =
        Stream.of(values.arrays(), outputs, values.cells().values())
            .flatMap(Collection::stream)
            .toList();
    return new KernelStep(
        Objects.requireNonNull(found.program).withCells(values.cells()),
        arrays,
        values.words(),
        range,
        call,
        null);
  }

  private Evaluated find(
      Object key,
      Signature signature,
      LaunchValues values,
      Supplier<KernelValue> kernels,
      @Nullable LoopSource loop) {
    List<Evaluated> known = evaluated.computeIfAbsent(key, _ -> new ArrayList<>());
    if (evaluated.size() > MOST_SOURCES) {
      Object oldest = evaluated.keySet().iterator().next();
      evaluated.remove(oldest);
      loops.keySet().removeIf(node -> !evaluated.containsKey(node));
    }
    for (Evaluated each : known) {
      if (each.signature.equals(signature) && each.kernel.admits(values)) {
        return each;
      }
    }
    KernelValue kernel = kernels.get();
    DifferentiableKernel made =
        context
            .state()
            .under(null, () -> specializer.get().differentiable(kernel, signature, values, loop));
    Launchable code = made.code();
    KernelValue bare =
        new KernelValue(
            kernel.code(), standIn(kernel.binder()), standIn(kernel.body()), kernel.group(), null);
    TracedKernel.Family family =
        new TracedKernel.Family(
            context.state(),
            specializer.get().fusion(),
            launcher,
            made,
            bare,
            residual -> versions.derived(signature, residual),
            loop != null);
    known.addFirst(
        new Evaluated(signature, made, code == null ? null : new TracedKernel(family, code)));
    if (known.size() > MOST_VERSIONS) {
      known.removeLast();
    }
    return known.getFirst();
  }
}
