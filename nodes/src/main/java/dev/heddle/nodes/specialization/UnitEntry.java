package dev.heddle.nodes.specialization;

import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.nodes.RepeatingNode;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.base.Ending;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.statement.ForNode;
import dev.heddle.nodes.tree.statement.TryNode;
import dev.heddle.nodes.tree.statement.WhileNode;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Parameters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Emits a unit's first routine: it takes over from the interpreter, runs the region, and hands
 * back.
 */
final class UnitEntry {
  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final Region region;
  private final VariableUses uses;
  private final List<UnitResidual.Input> inputs = new ArrayList<>();
  private final List<Integer> outputs;

  UnitEntry(UnitEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
    region = pe.region();
    uses = new VariableUses(region.node());
    outputs =
        region.node() instanceof ForNode loop
            ? Stream.concat(uses.assigned().stream(), Stream.of(loop.slot() + 1)).toList()
            : uses.assigned();
  }

  List<UnitResidual.Input> inputs() {
    return List.copyOf(inputs);
  }

  List<Integer> outputs() {
    return outputs;
  }

  void emit() {
    HeddleRootNode root = region.root();
    UnitEvaluator.refuseIfWrapped(root.body());
    refuseIfCaught(root);
    // The globals that a top-level loop assigns are variables of its frame, too.
    List<String> names =
        Stream.concat(root.locals().stream(), uses.assignedGlobals().stream().map(Global::name))
            .toList();
    FunctionCode code =
        new FunctionCode(Parameters.parse(root.getName(), ""), root, root.span(), names, List.of());
    pe.noteCall(code);
    Activation frame = new Activation(pe, code, null);
    pe.within(frame, () -> pe.at(region.node(), () -> run(frame)));
  }

  /** An error ends native code without its locals, so no code may miss them once it is caught. */
  private void refuseIfCaught(HeddleRootNode root) {
    for (TryNode attempt : NodeUtil.findAllParents(region.node(), TryNode.class)) {
      if (isInside(region.node(), attempt.body())) {
        Set<Integer> needed = new HashSet<>(VariableUses.readOutside(root, attempt.body()));
        if (NodeUtil.findParent(attempt, RepeatingNode.class) != null) {
          needed.addAll(new VariableUses(attempt.body()).read());
        }
        for (int slot : uses.assigned()) {
          if (needed.contains(slot)) {
            throw new Refusal(
                "it assigns `"
                    + root.locals().get(slot)
                    + "` inside a `try`, and code outside that reads it");
          }
        }
      }
    }
  }

  private static boolean isInside(@Nullable Node node, Node outer) {
    return node != null && (node.equals(outer) || isInside(node.getParent(), outer));
  }

  private PartialValue run(Activation frame) {
    for (int slot : uses.read()) {
      Representation layout = region.layoutOf(slot, region.locals().get(slot), pe::reaches);
      inputs.add(new UnitResidual.Input(slot, layout, pe.allocateWords(layout.types().size())));
      frame.set(slot, pe.layout().load(layout, inputs.getLast().word()));
    }
    pe.globals().enter(frame, region.root().locals().size(), uses.assignedGlobals());
    PartialValue result =
        pe.flow()
            .block(
                Label.Kind.RETURN,
                () -> {
                  if (region.isLoop()) {
                    loop(frame);
                    throw leave(Ending.FINISHED, List.of());
                  }
                  pe.statements().run(region.node());
                });
    throw pe.host().exit(Ending.RETURNED, List.of(result));
  }

  private void loop(Activation frame) {
    Variable budget =
        ir.slot(ir.load(Buffer.runtime(ScalarType.I64), Constant.i64(UnitResidual.BUDGET)));
    if (region.node() instanceof ForNode loop) {
      Operand first = Objects.requireNonNull(frame.get(loop.slot() + 1).scalar());
      pe.statements()
          .count(
              loop,
              frame.get(loop.slot()),
              first,
              taken -> checkpoint(budget, List.of(PartialValue.of(taken))));
    } else {
      pe.statements().repeat((WhileNode) region.node(), () -> checkpoint(budget, List.of()));
    }
  }

  /**
   * Lets the interpreter take the loop back, as when a debugger comes or better code can be made.
   */
  private void checkpoint(Variable budget, List<PartialValue> progress) {
    Constant zero = Constant.i64(0);
    ir.assign(budget, ir.apply(Op.SUB, budget, Constant.i64(1)));
    ir.when(
        ir.apply(Op.EQ, budget, zero),
        () -> {
          ir.assign(budget, pe.host().checkpoint());
          ir.when(
              ir.apply(Op.EQ, budget, zero),
              () -> {
                var _ = leave(Ending.INTERRUPTED, progress);
              });
        });
  }

  private ControlFlowBuilder.Ended leave(Ending ending, List<PartialValue> progress) {
    return pe.host()
        .exit(
            ending,
            Stream.concat(uses.assigned().stream().map(pe.frame()::get), progress.stream())
                .toList());
  }
}
