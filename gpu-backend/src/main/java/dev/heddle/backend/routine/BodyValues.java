package dev.heddle.backend.routine;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values of a body's variables. A temporary is an SSA value, and any other a stack slot. */
final class BodyValues {
  private final LlvmBuilder code;
  private final @Nullable BodyValues outer;
  private final Map<Variable, Lanes> values = new HashMap<>();
  private final Map<Variable, LlvmBuilder.Slot> slots = new HashMap<>();

  /** {@code inputs} are set before the body runs, and differ between its {@code width} lanes. */
  BodyValues(
      LlvmBuilder code,
      @Nullable BodyValues outer,
      List<Variable> inputs,
      List<Statement> body,
      int width) {
    this.code = code;
    this.outer = outer;
    List<Statement> statements = new ArrayList<>();
    collect(body, statements);
    Set<Variable> stored = new LinkedHashSet<>();
    Set<Variable> seen = new HashSet<>(inputs);
    for (Statement statement : statements) {
      for (Variable target : statement.defined()) {
        if (!seen.add(target)
            || target.role() != Variable.Role.TEMPORARY
            || statement instanceof Statement.For) {
          stored.add(target);
        }
      }
    }
    Set<Operand> varying = width == 1 || stored.isEmpty() ? Set.of() : varying(inputs, statements);
    for (Variable variable : stored) {
      slots.put(variable, code.slot(variable.type(), varying.contains(variable) ? width : 1));
    }
  }

  /** The body of an {@code Each} has bindings of its own. */
  private static void collect(List<Statement> body, List<Statement> found) {
    for (Statement statement : body) {
      if (!(statement instanceof Statement.Each)) {
        found.add(statement);
        statement.bodies().forEach(inner -> collect(inner, found));
      }
    }
  }

  /** All lanes take the same branches, so only operands make a variable vary. */
  private static Set<Operand> varying(List<Variable> inputs, List<Statement> statements) {
    Set<Operand> varying = new HashSet<>(inputs);
    boolean grew = true;
    while (grew) {
      grew = false;
      for (Statement statement : statements) {
        if (!Collections.disjoint(varying, statement.operands())) {
          grew |= varying.addAll(statement.defined());
        }
      }
    }
    return varying;
  }

  Lanes get(Operand operand) {
    if (operand instanceof Constant(ScalarType type, long bits)) {
      return Lanes.of(Value.constant(type, bits, 1));
    }
    LlvmBuilder.Slot slot = slots.get(operand);
    Lanes known = slot == null ? values.get(operand) : Lanes.of(code.get(slot));
    if (known != null) {
      return known;
    }
    if (outer == null) {
      throw new IllegalStateException(operand + " is read before it is assigned");
    }
    return outer.get(operand);
  }

  /** For an operand that is the same in all lanes. */
  Value scalar(Operand operand) {
    return get(operand).value();
  }

  void set(Variable variable, Lanes value) {
    LlvmBuilder.Slot slot = slots.get(variable);
    if (slot == null) {
      values.put(variable, value);
    } else {
      code.set(slot, value.vector(code, slot.lanes()));
    }
  }

  void set(Variable variable, Value value) {
    set(variable, Lanes.of(value));
  }
}
