package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Follows straight-line code, and writes each {@code i64} as a sum of unknowns and a constant. Two
 * offsets with the same unknowns lie a known distance apart.
 */
final class LinearForms {
  /** Past this many unknowns, or levels of products, a value counts as an unknown of its own. */
  private static final int LARGEST = 16;

  private final Map<Operand, Form> forms = new HashMap<>();

  /** {@code terms} has each unknown's factor. */
  record Form(Map<Object, Long> terms, long constant) {
    static Form unknown(Object name) {
      return new Form(Map.of(name, 1L), 0);
    }

    Form plus(long amount) {
      return new Form(terms, constant + amount);
    }

    Form plus(Form other, long factor) {
      Map<Object, Long> sum = new HashMap<>(terms);
      other.terms.forEach((name, each) -> sum.merge(name, each * factor, Long::sum));
      sum.values().removeIf(each -> each == 0);
      return new Form(sum, constant + other.constant * factor);
    }
  }

  /** A result is named by how it was computed, so that computing it again gives the same name. */
  private record Computation(Operation operation, List<Form> operands) {}

  private final Map<Computation, Object> names = new HashMap<>();

  Form of(Operand operand) {
    return operand instanceof Constant constant
        ? new Form(Map.of(), constant.bits())
        : forms.computeIfAbsent(operand, _ -> Form.unknown(new Object()));
  }

  void set(Variable variable, Form form) {
    forms.put(variable, form);
  }

  void follow(Statement statement) {
    if (statement instanceof Statement.Assign(Variable target, Expression value, var _)
        && target.type() == ScalarType.I64) {
      Form form = evaluate(value);
      set(target, form.terms.size() > LARGEST ? Form.unknown(new Object()) : form);
    } else {
      Statement.assigned(List.of(statement)).forEach(forms::remove);
    }
  }

  private Form evaluate(Expression value) {
    return switch (value) {
      case Expression.Copy copy -> of(copy.source());
      case Expression.Input input -> Form.unknown(input);
      case Expression.Apply apply ->
          apply(apply.operation(), apply.operands().stream().map(this::of).toList());
      default -> Form.unknown(new Object());
    };
  }

  private Form apply(Operation operation, List<Form> operands) {
    Form a = operands.getFirst();
    Form b = operands.getLast();
    Op op = operation.op();
    if (op == Op.ADD || op == Op.SUB) {
      return a.plus(b, op == Op.ADD ? 1 : -1);
    } else if (op == Op.MUL && (a.terms.isEmpty() || b.terms.isEmpty())) {
      Form zero = new Form(Map.of(), 0);
      return a.terms.isEmpty() ? zero.plus(b, a.constant) : zero.plus(a, b.constant);
    }
    return Form.unknown(
        names.computeIfAbsent(new Computation(operation, operands), _ -> new Object()));
  }
}
