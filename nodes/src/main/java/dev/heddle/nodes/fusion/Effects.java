package dev.heddle.nodes.fusion;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import dev.heddle.nodes.call.CallNode;
import dev.heddle.nodes.call.FunctionCode;
import dev.heddle.nodes.expression.SettleNode;
import dev.heddle.nodes.index.WriteIndexNode;
import dev.heddle.nodes.library.Builtins;
import dev.heddle.nodes.statement.UpdateNode;
import dev.heddle.nodes.tree.HeddleNode;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.variable.ReadGlobalNode;
import java.util.HashSet;
import java.util.Set;

/**
 * Tells whether code that is still to run in a statement could change an array, in which case the
 * {@link Deferred} operands before it must be computed first. Only a call can, and a function
 * cannot assign a global, so it is enough to look at what the callees' names mean now.
 */
public final class Effects {
  private final Set<FunctionCode> seen = new HashSet<>();

  private Effects() {}

  /**
   * A function that a local holds is not followed. Of an assignment's target, only what comes
   * before the store counts.
   */
  @TruffleBoundary
  public static boolean mayWrite(Node code) {
    return !new Effects().isHarmless(code instanceof WriteIndexNode target ? target.index() : code);
  }

  private boolean isHarmless(Node code) {
    if (code instanceof WriteIndexNode
        || code instanceof UpdateNode
        || (code instanceof CallNode call && !isHarmlessCallee(call.callee()))) {
      return false;
    }
    return NodeUtil.forEachChild(code, this::isHarmless);
  }

  private boolean isHarmlessCallee(Node callee) {
    Node name = HeddleNode.unwrap(callee instanceof SettleNode settle ? settle.operand() : callee);
    Object function = name instanceof ReadGlobalNode read ? read.global().get() : null;
    if (function instanceof Closure closure) {
      return !seen.add(closure.code()) || isHarmless(closure.code().body());
    }
    return Builtins.fuses(function)
        || (function instanceof Builtin builtin && Builtins.onlyReads(builtin));
  }
}
