package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Emits the counting of references to arrays and boxes. A variable owns its value. What an
 * expression makes is owned by its statement, and all else is borrowed.
 */
final class ReferenceCounting {
  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final Deque<Scope> open = new ArrayDeque<>();

  /**
   * A statement's temporaries. They are zeroed in {@code start}, since it may skip what makes them.
   */
  private record Scope(Activation frame, List<Statement> start, List<Variable> handles) {}

  ReferenceCounting(UnitEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  /** Releases what {@code code} has made, once it has run. */
  <T> T scope(Supplier<T> code) {
    Scope scope = new Scope(pe.frame(), pe.flow().placeholder(), new ArrayList<>());
    open.push(scope);
    try {
      T result = code.get();
      release(scope);
      return result;
    } finally {
      open.pop();
    }
  }

  /** For a {@code return}, which leaves all the statements of its function. */
  void leaveFunction() {
    open.stream().takeWhile(scope -> scope.frame.equals(pe.frame())).forEach(this::release);
  }

  private void release(Scope scope) {
    scope.handles.forEach(handle -> ir.call(Callee.Primitive.RELEASE, handle));
  }

  /** Gives the current statement a reference that nothing else owns. */
  <T extends PartialValue> T own(T value) {
    Scope scope = Objects.requireNonNull(open.peek());
    for (Operand handle : handles(value)) {
      Variable slot = ir.variable("", ScalarType.I64, Variable.Role.SLOT);
      scope.start.add(new Statement.Assign(slot, new Expression.Copy(Constant.i64(0)), ir.site()));
      scope.handles.add(slot);
      ir.assign(slot, handle);
    }
    return value;
  }

  /**
   * For a value that must last for the statement, though its variable may be assigned meanwhile.
   */
  PartialValue hold(PartialValue value) {
    retain(value);
    return own(value);
  }

  void retain(PartialValue value) {
    handles(value).forEach(handle -> ir.call(Callee.Primitive.RETAIN, handle));
  }

  void release(PartialValue value) {
    handles(value).forEach(handle -> ir.call(Callee.Primitive.RELEASE, handle));
  }

  /** For a variable that is about to be assigned. */
  void replace(PartialValue old, PartialValue value) {
    retain(value);
    release(old);
  }

  /** Each is zero where the value is of another kind. */
  private List<Operand> handles(PartialValue value) {
    return switch (value) {
      case PartialValue.View view ->
          view.which().equals(Constant.i64(0)) ? List.of() : List.of(view.which());
      case PartialValue.Opaque opaque -> List.of(opaque.handle());
      case PartialValue.Compound compound ->
          compound.parts().stream().flatMap(part -> handles(part).stream()).toList();
      case PartialValue.Choice choice ->
          choice.cases().entrySet().stream()
              .flatMap(each ->
                  handles(each.getValue()).stream()
                      .map(handle ->
                          ir.select(
                              ir.apply(Op.EQ, choice.tag(), VariableSlots.tag(each.getKey())),
                              handle,
                              Constant.i64(0))))
              .toList();
      default -> List.of();
    };
  }
}
