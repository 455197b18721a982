package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.frame.FrameDescriptor;
import com.oracle.truffle.api.frame.FrameSlotKind;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.value.None;
import java.util.List;
import java.util.Map;

/** The root of a function, a kernel's work-item, or a whole program. */
public final class HeddleRootNode extends RootNode {
  private final NodeContext context;
  private final String name;
  private final List<String> locals;
  private final Map<String, Span> constants;
  @Child private ExpressionNode body;

  /** {@code locals} names the frame's slots; one that the program cannot see has an empty name. */
  public HeddleRootNode(
      NodeContext context,
      String name,
      List<String> locals,
      Map<String, Span> constants,
      ExpressionNode body) {
    super(context.language(), describe(locals));
    this.context = context;
    this.name = name;
    this.locals = locals;
    this.constants = constants;
    this.body = body;
    // The partial evaluator may walk a body that has never been called.
    adoptChildren();
  }

  private static FrameDescriptor describe(List<String> locals) {
    FrameDescriptor.Builder slots = FrameDescriptor.newBuilder();
    locals.forEach(local -> slots.addSlot(FrameSlotKind.Illegal, local, null));
    return slots.build();
  }

  @Override
  public Object execute(VirtualFrame frame) {
    try {
      return body.execute(frame);
    } catch (WorkItemEnded _) {
      return None.VALUE;
    }
  }

  public NodeContext context() {
    return context;
  }

  public Span span() {
    return body.span();
  }

  public ExpressionNode body() {
    return body;
  }

  public List<String> locals() {
    return locals;
  }

  /** Where each {@code const} among the locals is declared. */
  public Map<String, Span> constants() {
    return constants;
  }

  public Globals globals() {
    return context.sources().globalsOf(body.span().source());
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public SourceSection getSourceSection() {
    return sectionOf(body.span());
  }

  SourceSection sectionOf(Span span) {
    return context.sources().sectionOf(span);
  }

  @Override
  public boolean isCloningAllowed() {
    return true;
  }

  @Override
  public String toString() {
    return name;
  }
}
