package dev.heddle.nodes.specialization;

import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.statement.ForNode;
import java.util.List;
import java.util.Set;

/**
 * A loop of ordinary code that is to run as a kernel of one work-item.
 *
 * @param inputs the slots that it may read before it assigns them
 * @param outputs the slots that it assigns, and that something may read afterwards
 */
public record LoopSource(StatementNode node, List<Integer> inputs, List<Integer> outputs) {
  public static LoopSource of(StatementNode loop) {
    VariableUses uses = new VariableUses(loop);
    Set<Integer> readElsewhere = VariableUses.readOutside(loop.getRootNode(), loop);
    int hidden = loop instanceof ForNode counted ? counted.slot() : Integer.MIN_VALUE;
    List<Integer> inputs =
        uses.read().stream()
            .filter(slot -> slot < hidden || slot >= hidden + ForNode.SLOTS)
            .toList();
    // An enclosing loop may come to this one again, and so to its sequence.
    Set<Integer> inSequence =
        loop instanceof ForNode counted
            ? Set.copyOf(new VariableUses(counted.sequence()).read())
            : Set.of();
    return new LoopSource(
        loop,
        inputs,
        uses.assigned().stream()
            .filter(slot ->
                readElsewhere.contains(slot) || inputs.contains(slot) || inSequence.contains(slot))
            .toList());
  }
}
