package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.instrumentation.Tag;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.CountedSlots;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeatNode;
import dev.heddle.nodes.tree.base.ReclaimNode;
import dev.heddle.nodes.tree.base.ReturnException;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.WorkItemEnded;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.None;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a call runs: it fills the frame, checks the parameters, then runs the statements. */
public final class BodyNode extends ExpressionNode {
  /** What the function is to tools. */
  enum Role {
    FUNCTION,
    /** Checks a launch's arguments. The user wrote no such function, so tools do not see it. */
    BINDER,
    WORK_ITEM,
    /** Code typed at a pause. It starts with the paused frame's locals, so it is no new call. */
    SNIPPET
  }

  private final CountedSlots slots;
  private final int selfSlot;
  @CompilationFinal private Role role = Role.FUNCTION;

  @CompilationFinal(dimensions = 1)
  private final int[] captureSlots;

  @Children private final ParameterNode[] parameters;
  @Child private StatementNode block;
  @Child private ReclaimNode reclaim;
  @Child private @Nullable HeatNode heat;

  /**
   * {@code selfSlot} gets the function itself; -1 if it does not name itself. A program has no
   * {@code heat}.
   */
  public BodyNode(
      Span span,
      List<ParameterNode> parameters,
      int[] captureSlots,
      int selfSlot,
      CountedSlots slots,
      @Nullable HeatNode heat,
      StatementNode block) {
    super(span);
    this.slots = slots;
    this.heat = heat;
    reclaim = new ReclaimNode(slots.references());
    this.parameters = parameters.toArray(ParameterNode[]::new);
    this.captureSlots = captureSlots;
    this.selfSlot = selfSlot;
    this.block = block;
  }

  public static BodyNode of(FunctionCode code) {
    return (BodyNode) unwrap(code.node());
  }

  public List<ParameterNode> parameters() {
    return List.of(parameters);
  }

  public int selfSlot() {
    return selfSlot;
  }

  /** Every write to its frames goes through this. */
  public CountedSlots slots() {
    return slots;
  }

  public StatementNode block() {
    return block;
  }

  /** Only before it is loaded. */
  void setRole(Role kernelPart) {
    role = kernelPart;
    heat = null;
  }

  /** Only before it is loaded. */
  public void markSnippet() {
    role = Role.SNIPPET;
    heat = null;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    if (slots.isUsed() && isInstrumented()) {
      slots.forgetAll(frame);
    }
    int mark = reclaim.mark();
    Object result;
    try {
      result = run(frame);
    } finally {
      slots.releaseAll(frame);
    }
    // A tool may still look at the frame, so its arrays then last until the caller's statement
    // ends.
    if (reclaim.isNeeded(mark) && !isInstrumented() && role != Role.SNIPPET) {
      reclaim.execute(mark, result);
    }
    if (role == Role.WORK_ITEM && isInstrumented()) {
      throw new WorkItemEnded();
    }
    return result;
  }

  private boolean isInstrumented() {
    return getParent() instanceof WrapperNode;
  }

  private Object run(VirtualFrame frame) {
    enter(frame);
    long began = heat == null ? 0 : heat.begin();
    try {
      if (heat == null || heat.goesOn(frame, block)) {
        block.execute(frame);
      }
      return None.VALUE;
    } catch (ReturnException result) {
      return result.value();
    } finally {
      if (heat != null) {
        heat.end(began);
      }
    }
  }

  @ExplodeLoop
  private void enter(VirtualFrame frame) {
    Object[] arguments = frame.getArguments();
    for (int i = 0; i < captureSlots.length; i++) {
      slots.writeObject(
          frame, captureSlots[i], ((Closure) arguments[FunctionCode.CALLEE]).captured()[i]);
    }
    if (selfSlot >= 0) {
      slots.writeObject(frame, selfSlot, arguments[FunctionCode.CALLEE]);
    }
    for (int i = 0; i < parameters.length; i++) {
      parameters[i].bind(frame, arguments[FunctionCode.FIRST_PARAMETER + i]);
    }
    // A length may name a later parameter.
    for (ParameterNode parameter : parameters) {
      parameter.checkLengths(frame);
    }
  }

  @Override
  public boolean hasTag(Class<? extends Tag> tag) {
    return role != Role.BINDER && role != Role.SNIPPET && tag == StandardTags.RootTag.class;
  }
}
