package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.tree.base.Ending;
import dev.heddle.nodes.value.FunctionCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Emits a unit's requests to Java. Any operation that has no native code for its operands is left
 * to the interpreter that way.
 */
final class Callbacks {
  private static final int MOST_COMBINATIONS = 16;

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final List<Request> requests = new ArrayList<>();

  /**
   * An operation as the interpreter does it.
   *
   * @param result gives the result's layout for the operands, or null if they do not decide it
   */
  record Fallback(
      String label,
      Request.Action action,
      Function<List<PartialValue>, @Nullable Representation> result) {
    Fallback(String label, Request.Action action) {
      this(label, action, _ -> null);
    }

    Fallback giving(Representation layout) {
      return new Fallback(label, action, _ -> layout);
    }
  }

  Callbacks(UnitEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  List<Request> requests() {
    return List.copyOf(requests);
  }

  int add(Request request) {
    requests.add(request);
    return requests.size() - 1;
  }

  /**
   * Evaluates an operation for each combination of its operands' kinds. Where {@code direct} gives
   * null or breaks a rule of kernels, the interpreter does it. So it does for any other error, to
   * word that.
   */
  PartialValue operate(
      List<PartialValue> operands,
      Fallback fallback,
      Function<List<PartialValue>, @Nullable PartialValue> direct) {
    double combinations =
        operands.stream()
            .mapToDouble(
                each -> each instanceof PartialValue.Choice choice ? choice.cases().size() : 1)
            .reduce(1, (a, b) -> a * b);
    return combinations > MOST_COMBINATIONS
        ? call(fallback, operands)
        : pe.flow().dispatch(operands, typed -> attempt(typed, fallback, direct));
  }

  private PartialValue attempt(
      List<PartialValue> operands,
      Fallback fallback,
      Function<List<PartialValue>, @Nullable PartialValue> direct) {
    if (operands.stream().noneMatch(Callbacks::isUnknown)) {
      List<Statement> code = pe.flow().placeholder();
      List<Statement> outer = ir.redirect(code);
      boolean isSureToFail = false;
      try {
        PartialValue result = direct.apply(operands);
        if (result != null) {
          return result;
        }
      } catch (HeddleError error) {
        isSureToFail =
            error.kind() != HeddleError.Kind.RULE
                && operands.stream().noneMatch(Callbacks::hasUnknown);
      } finally {
        ir.redirect(outer);
      }
      code.clear();
      if (isSureToFail) {
        throw fail(fallback, operands);
      }
    }
    return call(fallback, operands);
  }

  /** Whether only Java can look at it. */
  static boolean isUnknown(PartialValue value) {
    return value instanceof PartialValue.Opaque
        || value instanceof PartialValue.Compound(PartialValue.Text _, var _);
  }

  static boolean hasUnknown(PartialValue value) {
    if (value instanceof PartialValue.Compound(var _, List<PartialValue> parts)) {
      return isUnknown(value) || parts.stream().anyMatch(Callbacks::hasUnknown);
    }
    // An array that has not been computed has no layout to ask.
    return !(value instanceof PartialValue.ArrayLike)
        && WordLayout.of(value)
            .has(each ->
                each instanceof Representation.Boxed
                    || each instanceof Representation.Parts(PartialValue.Text _, var _));
  }

  /** For an operation that is an error with these operands. */
  ControlFlowBuilder.Ended fail(Fallback fallback, List<PartialValue> operands) {
    emit(fallback, stored(operands), Representation.NEVER);
    return new ControlFlowBuilder.Ended();
  }

  void failUnless(Operand holds, Fallback fallback, List<PartialValue> operands) {
    ir.when(
        ir.apply(Op.INVERT, holds), () -> emit(fallback, stored(operands), Representation.NEVER));
  }

  /**
   * Where the result's kind is not known, the code is made for those that the operation has given
   * so far.
   */
  PartialValue call(Fallback fallback, List<PartialValue> given) {
    List<PartialValue> operands = stored(given);
    Representation result = fallback.result.apply(operands);
    if (result == null) {
      result = new Representation.Boxed(Representation.Content.ANYTHING);
    }
    Representation seen = pe.region().seen().get(Request.Callback.key(ir.site(), fallback.label));
    if (seen != null
        && result.has(each ->
            each instanceof Representation.Boxed(Representation.Content content)
                && content.compareTo(Representation.Content.DATA) >= 0)) {
      result = result.join(seen);
    }
    List<Variable> words = emit(fallback, operands, result);
    return pe.references().own(pe.layout().value(result, words.iterator()));
  }

  private List<PartialValue> stored(List<PartialValue> operands) {
    return operands.stream().map(pe.arrays()::stored).toList();
  }

  private List<Variable> emit(
      Fallback fallback, List<PartialValue> operands, Representation result) {
    List<Representation> layouts = WordLayout.of(operands);
    boolean returns = !result.equals(Representation.NEVER);
    boolean runsCode = layouts.stream().anyMatch(layout -> layout.has(Callbacks::mayHoldCode));
    if (returns) {
      pe.memory().noteWrite();
    }
    return request(
        new Request.Callback(
            ir.site(),
            fallback.label,
            fallback.action,
            layouts,
            result,
            pe.frame().depth(),
            runsCode),
        pe.layout().words(layouts, operands),
        returns ? result.types() : null);
  }

  private static boolean mayHoldCode(Representation layout) {
    return layout instanceof Representation.Parts(FunctionCode _, var _)
        || (layout instanceof Representation.Boxed(Representation.Content content)
            && (content == Representation.Content.KERNEL
                || content == Representation.Content.ANYTHING));
  }

  /**
   * For a {@link Fallback#result} that is not known, of an operation that runs the code of a
   * foreign first operand.
   */
  @Nullable Representation onForeign(List<PartialValue> operands) {
    if (WordLayout.of(operands.getFirst())
        .cases()
        .contains(new Representation.Boxed(Representation.Content.ANYTHING))) {
      pe.facts().add(UnitResidual.Trait.CALLS_OUT);
    }
    return null;
  }

  /** Leaves a value to Java if it has grown too large to keep in variables. */
  PartialValue bounded(PartialValue value) {
    Representation layout = WordLayout.of(value);
    boolean isLarge =
        layout.nesting() > Representation.MOST_NESTED
            || layout.types().size() > 8 * Representation.MOST_PARTS;
    if (!isLarge) {
      return value;
    }
    Representation box = new Representation.Boxed(Representation.Content.ANYTHING);
    List<Variable> handle =
        emit(
            new Fallback("a nested value", (operands, _) -> Objects.requireNonNull(operands[0])),
            List.of(value),
            box);
    return pe.references().own(pe.layout().value(box, handle.iterator()));
  }

  Operand checkpoint() {
    return request(new Request.Checkpoint(ir.site()), List.of(), List.of(ScalarType.I64))
        .getFirst();
  }

  ControlFlowBuilder.Ended exit(Ending ending, List<PartialValue> values) {
    List<Representation> layouts = WordLayout.of(values);
    request(new Request.Exit(ir.site(), ending, layouts), pe.layout().words(layouts, values), null);
    return new ControlFlowBuilder.Ended();
  }

  /** {@code results} is null for one that is not resumed. */
  List<Variable> request(Request request, List<Operand> words, @Nullable List<ScalarType> results) {
    List<ScalarType> types = Objects.requireNonNullElse(results, List.of());
    if (Math.max(words.size(), types.size()) > RuntimeWords.UNIT - RuntimeWords.TRANSFER) {
      throw UnitEvaluator.tooLarge();
    }
    return ir.call(new Callee.Host(add(request), results != null), words, types);
  }
}
