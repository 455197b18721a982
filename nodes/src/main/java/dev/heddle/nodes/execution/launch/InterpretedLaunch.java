package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.nodes.execution.debugger.BarrierStepping;
import dev.heddle.nodes.execution.races.RaceCheck;
import dev.heddle.nodes.library.element.ElementViews;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.TupleValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The {@code interp} backend: calls the kernel's own nodes once per work-item. */
final class InterpretedLaunch implements Supervisor.Activity {
  private final LaunchEnvironment context;
  private final KernelValue kernel;
  private final CallSite site;
  private final Object[] arguments;
  private final LaunchRange range;
  private final Residual residual;
  private final LaunchOutput output;
  private final @Nullable RaceCheck races;
  private final @Nullable ElementViews elements;

  /** In each dimension; empty if the kernel takes no notice of groups. */
  private final long[] groupSize;

  private final long[] groupCounts;

  private final AtomicLong done = new AtomicLong();
  private String heading = "";
  private @Nullable Duration earlier;

  InterpretedLaunch(
      LaunchEnvironment context,
      LaunchRequest request,
      LaunchOutput output,
      @Nullable RaceCheck races) {
    this.context = context;
    this.kernel = request.kernel();
    this.site = request.site();
    this.arguments = new Object[request.arguments().length];
    this.range = request.range();
    this.residual = request.residual();
    this.output = output;
    this.races = races;
    ElementLaunch ofElements = request.elements();
    elements = ofElements == null ? null : new ElementViews(ofElements.schedule());
    Arrays.setAll(
        arguments,
        i -> withAccess(request.arguments()[i], kernel.code().arguments().get(i).access()));
    groupSize = residual.kernel().group().stream().mapToLong(n -> n).toArray();
    groupCounts = new long[groupSize.length];
    Arrays.setAll(groupCounts, d -> Math.ceilDiv(range.extents()[d], groupSize[d]));
  }

  private static Object withAccess(Object value, @Nullable Access access) {
    if (access == null || !access.accumulates()) {
      return value;
    }
    return switch (value) {
      case ArrayValue array -> new ArrayValue(array.data(), access);
      case ComplexValue complex -> complex.map(part -> withAccess(part, access));
      case TupleValue tuple ->
          new TupleValue(
              Arrays.stream(tuple.elements()).map(part -> withAccess(part, access)).toArray());
      case RecordValue record ->
          record.with(
              Arrays.stream(record.values()).map(part -> withAccess(part, access)).toArray());
      default -> value;
    };
  }

  /** As part of longer work, on which so much time has been {@code spent}. */
  void runAs(String work, Duration spent) {
    heading = work;
    earlier = spent;
    run();
  }

  void run() {
    Runnable all = () -> run(0, groupSize.length == 0 ? range.size() : Shapes.size(groupCounts));
    // A launch that a debugger holds is not slow.
    if (context.debugger().isAttached()) {
      all.run();
    } else {
      context.backends().supervisor().run(this, all);
    }
  }

  @Override
  public String description() {
    return heading + Supervisor.Activity.describe(residual.kernel());
  }

  @Override
  public @Nullable Duration earlier() {
    return earlier;
  }

  @Override
  public double fractionDone() {
    return (double) done.get() / (double) range.size();
  }

  /** Runs one work-item, with the rest of its group if it has one. */
  void runGroupOf(long workItem) {
    long[] position = Shapes.unravel(workItem, range.extents());
    long number = groupSize.length == 0 ? workItem : 0;
    for (int d = 0; d < groupSize.length; d++) {
      number = number * groupCounts[d] + position[d] / groupSize[d];
    }
    run(number, number + 1);
  }

  /** Runs the groups with these numbers. Without groups, each work-item counts as one. */
  private void run(long first, long end) {
    try {
      if (groupSize.length == 0) {
        for (long linear = first; linear < end; linear++) {
          execute(new InterpretedWorkItem(this, linear, null, 0));
        }
      } else {
        context.state().references().suspendDuring(() -> runGroups(first, end));
      }
    } finally {
      context.state().setWorkItem(null);
    }
  }

  private void runGroups(long first, long end) {
    try (BarrierStepping stepping =
            residual.hasBarriers() ? context.debugger().barrierStepping(site.node()) : null;
        BarrierScheduler relay =
            new BarrierScheduler(
                context.env().getContext(), context.state().lock(), this::execute, stepping)) {
      for (long number = first; number < end; number++) {
        InterpretedGroup group =
            new InterpretedGroup(relay, number, residual.kernel().groupItems(), races);
        List<InterpretedWorkItem> items =
            members(group, Shapes.unravel(number, groupCounts), groupSize);
        if (residual.hasBarriers()) {
          relay.run(items, group::complete);
        } else {
          items.forEach(this::execute);
        }
      }
    }
  }

  /** In row-major order, without those past the end of the range. */
  private List<InterpretedWorkItem> members(InterpretedGroup group, long[] groupId, long[] size) {
    List<InterpretedWorkItem> items = new ArrayList<>();
    for (long local = 0; local < Shapes.size(size); local++) {
      long[] position = Shapes.unravel(local, size);
      long linear = 0;
      boolean exists = true;
      for (int d = 0; d < size.length; d++) {
        position[d] += groupId[d] * size[d];
        exists &= position[d] < range.extents()[d];
        linear = linear * range.extents()[d] + position[d];
      }
      if (exists) {
        items.add(new InterpretedWorkItem(this, linear, group, (int) local));
      }
    }
    return items;
  }

  private void execute(InterpretedWorkItem item) {
    if (elements == null) {
      execute(item, arguments);
    } else {
      elements.run(item.linear(), arguments, seen -> execute(item, seen));
    }
  }

  private void execute(InterpretedWorkItem item, Object[] values) {
    long[] position = Shapes.unravel(item.linear(), range.extents());
    Object[] passed = new Object[position.length + values.length];
    for (int d = 0; d < position.length; d++) {
      passed[d] = range.starts()[d] + position[d];
    }
    System.arraycopy(values, 0, passed, position.length, values.length);
    item.resume();
    context.state().lock().poll();
    try {
      kernel.body().callFrom(site.node(), passed);
      done.lazySet(done.getPlain() + 1);
    } catch (HeddleException e) {
      output.failed(e.error(), item.linear());
      throw e;
    }
  }

  @Nullable RaceCheck races() {
    return races;
  }

  LaunchEnvironment context() {
    return context;
  }

  boolean hasBarriers() {
    return residual.hasBarriers();
  }

  KernelValue kernel() {
    return kernel;
  }

  LaunchRange range() {
    return range;
  }

  LaunchOutput output() {
    return output;
  }
}
