package dev.heddle.nodes.value;

import com.oracle.truffle.api.RootCallTarget;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.nodes.RootNode;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Capture;
import java.util.List;

/**
 * What all closures of one definition share. A call passes the closure, its {@link CallStack}, and
 * one argument per parameter, null for its default. Parameters have the first frame slots.
 */
public final class FunctionCode implements CallSite {
  public static final int CALLEE = 0;
  public static final int CALL_STACK = 1;
  public static final int FIRST_PARAMETER = 2;

  private final Parameters parameters;
  private final RootNode root;
  private final Span span;
  private final List<String> locals;
  private final List<Capture> captures;

  public FunctionCode(
      Parameters parameters,
      RootNode root,
      Span span,
      List<String> locals,
      List<Capture> captures) {
    this.span = span;
    this.locals = locals;
    this.parameters = parameters;
    this.root = root;
    this.captures = captures;
  }

  /** Takes a frame's arguments, of which a program has none. */
  public static CallStack stackOf(Object[] arguments) {
    return arguments.length == 0 ? CallStack.EMPTY : (CallStack) arguments[CALL_STACK];
  }

  public String name() {
    return parameters.function();
  }

  public Parameters parameters() {
    return parameters;
  }

  public List<Capture> captures() {
    return captures;
  }

  public List<String> locals() {
    return locals;
  }

  /** Its whole definition. */
  @Override
  public Span span() {
    return span;
  }

  /** The root's only child. It stands for the caller where the library launches a kernel. */
  @Override
  public Node node() {
    return NodeUtil.findNodeChildren(root).getFirst();
  }

  public RootCallTarget target() {
    return root.getCallTarget();
  }
}
