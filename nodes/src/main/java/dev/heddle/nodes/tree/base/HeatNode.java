package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.profiles.BranchProfile;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.CountedSlots;
import dev.heddle.nodes.runtime.LibraryFile;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.FunctionCode;
import org.jspecify.annotations.Nullable;

/**
 * Counts the interpreter's work in one loop or function, with all that it calls, and hands over to
 * native code once there is some.
 */
public final class HeatNode extends Node {
  private final ContextState state;
  private final HotCode hotCode;
  private final CountedSlots slots;
  private final boolean yields;
  private final boolean isOn;
  private final BranchProfile asked = BranchProfile.create();
  private final BranchProfile entered = BranchProfile.create();
  @CompilationFinal private int weight;

  /** In a loop that Graal compiles while it runs, the frame would not say this as a constant. */
  @CompilationFinal private int frameSize;

  // All in ContextState.work.
  private long start;
  private long total;
  private long runs;
  private long runLimit;
  private long totalLimit;
  private long notBefore;

  private @Nullable Object attachment;

  /**
   * The library decides much by kinds, so of its code only a loop that {@code countsSteps} is
   * compiled by itself.
   */
  public HeatNode(NodeContext context, CountedSlots slots, Span span, boolean countsSteps) {
    state = context.state();
    hotCode = context.hotCode();
    this.slots = slots;
    yields = !span.source().isInternal() || (countsSteps && LibraryFile.holds(span.source()));
    isOn = hotCode.isOn() && yields;
  }

  /** When the loop or the call starts. It gives what {@link #end} takes. */
  public long begin() {
    if (isOn) {
      start = state.work();
      runs++;
    }
    return start;
  }

  public void end(long began) {
    if (isOn) {
      total += state.work() - began;
    }
  }

  /**
   * Comes before each iteration, or a function's first statement, where other threads may have
   * their turn. False if native code has finished the loop; a result is thrown.
   */
  public boolean goesOn(VirtualFrame frame, Node body) {
    if (yields) {
      state.lock().poll();
    }
    if (!isOn) {
      return true;
    }
    if (weight == 0) {
      CompilerDirectives.transferToInterpreterAndInvalidate();
      frameSize = frame.getFrameDescriptor().getNumberOfSlots();
      weight = NodeUtil.countNodes(body);
    }
    state.addWork(weight);
    long now = state.work();
    if (now < notBefore || (now - start < runLimit && total < totalLimit)) {
      return true;
    }
    asked.enter();
    // Native code would hide its operations from a derivative.
    return state.trace() != null || ask(frame);
  }

  @ExplodeLoop
  private boolean ask(VirtualFrame frame) {
    @Nullable Object[] locals = new Object[frameSize];
    for (int slot = 0; slot < locals.length; slot++) {
      locals[slot] = frame.getValue(slot);
    }
    CallStack stack = FunctionCode.stackOf(frame.getArguments());
    HotCode.Entry entry = find(locals, stack);
    if (entry == null) {
      return true;
    }
    entered.enter();
    for (int slot = 0; slot < locals.length; slot++) {
      if (takes(entry, slot)) {
        slots.vacate(frame, slot);
      }
    }
    Ending ending = run(entry, locals, stack);
    for (int slot = 0; slot < locals.length; slot++) {
      if (locals[slot] != null) {
        slots.write(frame, slot, locals[slot]);
      }
    }
    return ending == Ending.INTERRUPTED;
  }

  @TruffleBoundary
  private HotCode.@Nullable Entry find(@Nullable Object[] locals, CallStack stack) {
    return hotCode.find(this, locals, stack);
  }

  @TruffleBoundary
  private static boolean takes(HotCode.Entry entry, int slot) {
    return entry.takes(slot);
  }

  @TruffleBoundary(transferToInterpreterOnException = false)
  private static Ending run(HotCode.Entry entry, @Nullable Object[] locals, CallStack stack) {
    Ending ending = entry.run(locals, stack);
    if (ending == Ending.RETURNED) {
      throw new ReturnException(entry.result());
    }
    return ending;
  }

  /** Whether a derivative is being taken. */
  public boolean isTraced() {
    return state.trace() != null;
  }

  /** When the latest run began. */
  public long start() {
    return start;
  }

  /** Of the runs that have ended. */
  public long total() {
    return total;
  }

  public long runs() {
    return runs;
  }

  /**
   * It asks for native code once one run or all runs have taken so much work, but not before {@code
   * earliest}.
   */
  public void askAt(long run, long all, long earliest) {
    runLimit = run;
    totalLimit = all;
    notBefore = earliest;
  }

  /** What {@link HotCode} keeps for it. */
  public @Nullable Object attachment() {
    return attachment;
  }

  public void attach(Object kept) {
    attachment = kept;
  }

  /** A copy of a tree has nodes of its own to compile. */
  @Override
  public Node copy() {
    HeatNode copy = (HeatNode) super.copy();
    copy.attachment = null;
    return copy;
  }
}
