package dev.heddle.nodes.execution.launch;

import com.oracle.truffle.api.Truffle;
import com.oracle.truffle.api.frame.FrameInstance;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.execution.races.Accessor;
import dev.heddle.nodes.execution.races.RaceCheck;
import dev.heddle.nodes.runtime.WorkItem;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One interpreted work-item, as the builtins of kernels see it. */
final class InterpretedWorkItem implements WorkItem {
  private final InterpretedLaunch launch;
  private final long linear;
  private final @Nullable InterpretedGroup group;

  /** Its number in the row-major order of its group. */
  private final int place;

  InterpretedWorkItem(
      InterpretedLaunch launch, long linear, @Nullable InterpretedGroup group, int place) {
    this.place = place;
    this.launch = launch;
    this.linear = linear;
    this.group = group;
  }

  /** Its number in the row-major order of the range. */
  long linear() {
    return linear;
  }

  int subgroup() {
    return place / ExecutionScope.LANES;
  }

  /** It starts, or goes on after a barrier. */
  void resume() {
    launch.context().state().setWorkItem(this);
    RaceCheck races = launch.races();
    if (races != null) {
      races.resume(
          group == null
              ? new Accessor(linear, linear, 0, 0, 0)
              : new Accessor(
                  linear, group.number(), group.round(), subgroup(), group.subgroupRound()));
    }
  }

  /** Only one interpreted work-item runs at a time, so a plain update is atomic. */
  @Override
  public long atomically(AtomicOp op, LongSupplier update) {
    RaceCheck races = launch.races();
    return races == null ? update.getAsLong() : races.atomically(op, update);
  }

  @Override
  public void print(String line) {
    if (launch.context().debugger().isInspecting()) {
      launch.context().console().print(line);
    } else {
      launch.output().print(linear, line);
    }
  }

  @Override
  public long geometry(Builtin which, long d) {
    if (d < 0 || d >= launch.range().extents().length) {
      throw HeddleError.value(
          "`" + which + "` is asked for dimension " + d + ", which the kernel does not have");
    }
    int dimension = (int) d;
    long extent = launch.range().extents()[dimension];
    if (which == Builtin.RANGE_SIZE) {
      return extent;
    }
    if (launch.kernel().group().isEmpty()) {
      throw needsGroup(which);
    }
    long size = launch.kernel().group().get(dimension);
    long position = Shapes.unravel(linear, launch.range().extents())[dimension];
    return switch (which) {
      case LOCAL_ID -> position % size;
      case GROUP_ID -> position / size;
      case NUM_GROUPS -> Math.ceilDiv(extent, size);
      default -> size;
    };
  }

  /** The group's array for this call, which the chain of calls from the kernel identifies. */
  @Override
  public ArrayValue shared(Span site, ScalarType type, long[] shape) {
    List<Object> key = new ArrayList<>(List.of(site, type, Arrays.stream(shape).boxed().toList()));
    Truffle.getRuntime().iterateFrames(frame -> addCall(frame, key) ? frame : null);
    return group(Builtin.SHARED).shared(key, type, shape);
  }

  /** Returns true at the kernel's own frame. */
  private boolean addCall(FrameInstance frame, List<Object> key) {
    for (Node node = frame.getCallNode(); node != null; node = node.getParent()) {
      if (node instanceof CallNode call) {
        key.add(call.span());
        break;
      }
    }
    return launch.kernel().body().code().target().equals(frame.getCallTarget());
  }

  @Override
  public Object barrier() {
    group(Builtin.BARRIER).barrier();
    return None.VALUE;
  }

  @Override
  public Object collective(Builtin which, Object value) {
    InterpretedGroup own = group(which);
    ScalarType type = Scalars.typeOf(value);
    if (type == null || type == ScalarType.BOOL) {
      throw ValueKinds.expected("`v` of `" + which + "`", "a number", ValueKinds.of(value));
    }
    int at = which.scope() == ExecutionScope.GROUP ? place : lane();
    return own.exchange(which, at, value).combined(at);
  }

  @Override
  public int lane() {
    if (group != null) {
      return place % ExecutionScope.LANES;
    }
    // Only a debugger asks in a kernel that takes no notice of its groups.
    if (launch.kernel().group().isEmpty()) {
      throw needsGroup(Builtin.LANE_ID);
    }
    long inGroup = 0;
    for (int d = 0; d < launch.range().extents().length; d++) {
      inGroup = inGroup * geometry(Builtin.GROUP_SIZE, d) + geometry(Builtin.LOCAL_ID, d);
    }
    return (int) inGroup % ExecutionScope.LANES;
  }

  private static HeddleError needsGroup(Builtin which) {
    return HeddleError.rule("`" + which + "` needs a group size, and this kernel has none");
  }

  @Override
  public long ballot(Builtin which, boolean vote) {
    return group(which).exchange(which, lane(), vote).ballot();
  }

  @Override
  public Object shuffle(Object value, long lane) {
    return group(Builtin.SUBGROUP_SHUFFLE)
        .exchange(Builtin.SUBGROUP_SHUFFLE, lane(), value)
        .ofLane(lane);
  }

  /** The kernel has been checked, so only a debugger's code or values can make this fail. */
  private InterpretedGroup group(Builtin which) {
    if (launch.context().debugger().isInspecting()) {
      throw HeddleError.rule("`" + which + "` cannot be called from a debugger");
    }
    if (group == null || (which != Builtin.SHARED && !launch.hasBarriers())) {
      throw HeddleError.rule(
          "`" + which + "` is reached, but the values at the launch had ruled that out");
    }
    return group;
  }
}
