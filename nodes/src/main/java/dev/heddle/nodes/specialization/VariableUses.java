package dev.heddle.nodes.specialization;

import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.call.ClosureNode;
import dev.heddle.nodes.tree.statement.BlockNode;
import dev.heddle.nodes.tree.statement.ForNode;
import dev.heddle.nodes.tree.statement.IfNode;
import dev.heddle.nodes.tree.statement.TryNode;
import dev.heddle.nodes.tree.statement.WhileNode;
import dev.heddle.nodes.tree.variable.ReadLocalNode;
import dev.heddle.nodes.tree.variable.WriteGlobalNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Which variables a statement may assign, and which locals it may read before it has assigned them.
 */
final class VariableUses {
  private final BitSet read = new BitSet();
  private final BitSet assigned = new BitSet();
  private final Set<Global> globals = new LinkedHashSet<>();

  /** A {@code for} loop is taken to be under way. */
  VariableUses(Node code) {
    if (code instanceof ForNode loop) {
      read.set(loop.slot(), loop.slot() + ForNode.SLOTS);
      iteration(loop, new BitSet());
    } else {
      visit(code, new BitSet());
    }
  }

  /** The locals that are read anywhere in {@code code} but in its {@code part}. */
  static Set<Integer> readOutside(Node code, Node part) {
    Set<Integer> slots = new HashSet<>();
    if (code instanceof ReadLocalNode local) {
      slots.add(local.slot());
    } else if (code instanceof ClosureNode closure) {
      closure.code().captures().forEach(capture -> slots.add(capture.outerSlot()));
    } else if (!code.equals(part)) {
      code.getChildren().forEach(child -> slots.addAll(readOutside(child, part)));
    }
    return slots;
  }

  List<Integer> read() {
    return read.stream().boxed().toList();
  }

  List<Integer> assigned() {
    return assigned.stream().boxed().toList();
  }

  List<Global> assignedGlobals() {
    return List.copyOf(globals);
  }

  /** {@code set} has the slots that are sure to have been assigned. */
  private void visit(Node node, BitSet set) {
    switch (HeddleNode.unwrap(node)) {
      case ReadLocalNode local -> noteRead(local.slot(), set);
      case ClosureNode closure ->
          closure.code().captures().forEach(capture -> noteRead(capture.outerSlot(), set));
      case WriteLocalNode local -> {
        assigned.set(local.slot());
        set.set(local.slot());
      }
      case WriteGlobalNode write -> globals.add(write.global());
      case ForNode loop -> {
        visit(loop.sequence(), set);
        iteration(loop, (BitSet) set.clone());
      }
      case WhileNode loop -> {
        visit(loop.condition(), set);
        visit(loop.body(), (BitSet) set.clone());
      }
      case TryNode attempt ->
          NodeUtil.findNodeChildren(attempt).forEach(part -> visit(part, (BitSet) set.clone()));
      case BlockNode block -> block.statements().forEach(statement -> visit(statement, set));
      case IfNode choice -> {
        visit(choice.condition(), set);
        BitSet then = (BitSet) set.clone();
        visit(choice.then(), then);
        visit(choice.otherwise(), set);
        set.and(then);
      }
      case Node other -> {
        List<Node> children = NodeUtil.findNodeChildren(other);
        children.stream()
            .filter(child -> !(child instanceof TargetNode))
            .forEach(child -> visit(child, set));
        children.stream().filter(TargetNode.class::isInstance).forEach(child -> visit(child, set));
      }
    }
  }

  private void iteration(ForNode loop, BitSet set) {
    visit(loop.variable(), set);
    visit(loop.body(), set);
  }

  private void noteRead(int slot, BitSet set) {
    if (!set.get(slot)) {
      read.set(slot);
    }
  }
}
