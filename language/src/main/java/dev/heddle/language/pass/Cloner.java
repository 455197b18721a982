package dev.heddle.language.pass;

import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Emits copies of statements, with new labels and, where asked, new variables. */
class Cloner {
  private final IrBuilder ir;
  private final Set<Operand> renewed;
  private final Map<Operand, Operand> operands = new HashMap<>();
  private final Map<Label, Label> labels = new HashMap<>();

  /** The copies have variables of their own for those in {@code renewed}, and share the rest. */
  Cloner(IrBuilder ir, Collection<? extends Operand> renewed) {
    this.ir = ir;
    this.renewed = Set.copyOf(renewed);
  }

  final void substitute(Operand original, Operand replacement) {
    operands.put(original, replacement);
  }

  /** What stands for the operand in the copies. */
  final Operand copyOf(Operand original) {
    if (original instanceof Variable v && renewed.contains(v)) {
      return operands.computeIfAbsent(v, _ -> ir.variable(v.name(), v.type(), v.role()));
    }
    return operands.getOrDefault(original, original);
  }

  final List<Statement> copyOf(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::emit));
  }

  final Statement copyOf(Statement original, Site site) {
    return switch (original) {
      case Statement.Block s -> {
        Label label = new Label(s.label().kind());
        labels.put(s.label(), label);
        yield new Statement.Block(label, copyOf(s.body()), site);
      }
      case Statement.Exit s -> new Statement.Exit(labels.getOrDefault(s.label(), s.label()), site);
      default ->
          original.map(this::copyOf, v -> (Variable) copyOf(v), site).mapBodies(this::copyOf);
    };
  }

  /** Emits the copy of one statement, at any depth. A pass overrides it to change some. */
  void emit(Statement original) {
    ir.emit(copyOf(original, original.site()));
  }
}
