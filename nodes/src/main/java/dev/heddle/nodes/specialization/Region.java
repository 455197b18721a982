package dev.heddle.nodes.specialization;

import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.statement.ForNode;
import dev.heddle.nodes.tree.statement.WhileNode;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A function's body or a loop, as it is about to be compiled.
 *
 * @param node the loop, or the body's block
 * @param locals the frame's slots now; null for those without a value
 * @param seen by slot, global or {@link Request.Callback#key}, what earlier code for it has met.
 *     The evaluator adds to it
 * @param reaches says which arrays native code can use in place
 */
public record Region(
    StatementNode node,
    List<@Nullable Object> locals,
    Map<Object, Representation> seen,
    Predicate<NdArray> reaches) {
  /** In bytes: an array on Java's heap that is always worth copying for native code. */
  public static final long CHEAP_COPY = 4096;

  public HeddleRootNode root() {
    return (HeddleRootNode) node.getRootNode();
  }

  public boolean isLoop() {
    return node instanceof ForNode || node instanceof WhileNode;
  }

  /** For a slot or a global. Its arrays keep only what they share with those that it had before. */
  Representation layoutOf(Object variable, @Nullable Object value, Predicate<NdArray> reachable) {
    Representation now = ValueCodec.of(value, reachable);
    Representation before = seen.getOrDefault(variable, now);
    Representation layout = before.family().equals(now.family()) ? before.join(now) : now;
    seen.put(variable, layout);
    return layout;
  }
}
