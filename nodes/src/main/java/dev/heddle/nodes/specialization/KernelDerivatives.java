package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.derivative.InlineDerivative;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.derivative.Derivatives;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.specialization.PartialValue.View;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Derivatives inside a work-item. Each float of the argument and of the result passes through a
 * private buffer, whose shadow has its derivative.
 */
final class KernelDerivatives {
  private final KernelEvaluator pe;
  private final IrBuilder ir;
  private final MemoryOperations memory;

  /**
   * A call that has been evaluated. In {@code variables} and {@code outputs}, each float is a view
   * of its buffer, of rank 0 for a scalar.
   */
  record Recorded(
      InlineDerivative derivative,
      PartialValue variables,
      PartialValue outputs,
      List<Statement> code,
      PartialValue value,
      Runnable writeBack) {}

  KernelDerivatives(KernelEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
    memory = pe.memory();
  }

  PartialValue trace(PartialValue f, PartialValue x, boolean isOnce, boolean takesComplex) {
    Recorded call = evaluate(f, x, isOnce, takesComplex);
    call.derivative.record();
    return PartialValue.tuple(List.of(finish(call), new Static(call)));
  }

  PartialValue pullBack(PartialValue recorded, PartialValue weights) {
    if (!(recorded instanceof Static(Recorded call))) {
      throw HeddleError.rule("a kernel cannot call the function that `vjp` has given outside it");
    }
    fill(call, call.outputs, weights, Derivatives.WEIGHTS);
    call.derivative.pullBack();
    return derivativeOf(call, call.variables);
  }

  PartialValue pushForward(PartialValue f, PartialValue x, PartialValue tangents) {
    PartialLeaves.refuseStrayTangents(x, tangents);
    Recorded call = evaluate(f, x, true, true);
    fill(call, call.variables, tangents, Derivatives.TANGENTS);
    call.derivative.pushForward();
    return PartialValue.tuple(List.of(finish(call), derivativeOf(call, call.outputs)));
  }

  private Recorded evaluate(PartialValue f, PartialValue x, boolean isOnce, boolean takesComplex) {
    List<View> inputs = new ArrayList<>();
    List<PartialValue> originals = new ArrayList<>();
    Predicate<PartialValue> isVariable =
        takesComplex ? PartialLeaves::hasDerivative : PartialLeaves::isFloat;
    PartialValue variables =
        PartialLeaves.map(
            x,
            leaf ->
                !isVariable.test(leaf)
                    ? Static.NONE
                    : PartialLeaves.mapParts(
                        leaf,
                        part -> {
                          if (part instanceof PartialValue.Choice) {
                            throw HeddleError.rule(
                                "in a kernel, what is differentiated with respect to must have one type, but is "
                                    + part.describe());
                          }
                          originals.add(part);
                          inputs.add(boxed(part));
                          return inputs.getLast();
                        }));
    int firstOwn = memory.nextId();
    List<View> outputs = new ArrayList<>();
    List<PartialValue> results = new ArrayList<>();
    List<Statement> code = new ArrayList<>();
    List<Statement> outer = ir.redirect(code);
    try {
      pe.withDerivatives(
          pe.derivatives() + 1,
          () -> {
            Iterator<View> next = inputs.iterator();
            PartialValue argument =
                PartialLeaves.map(
                    x,
                    leaf ->
                        isVariable.test(leaf)
                            ? PartialLeaves.mapParts(leaf, _ -> pe.views().valueOf(next.next()))
                            : leaf);
            results.add(pe.calls().invoke(f, List.of(argument), List.of()));
            return results.add(
                PartialLeaves.mapParts(
                    results.getFirst(),
                    leaf ->
                        PartialLeaves.isFloat(leaf) && outputs.add(boxed(leaf))
                            ? outputs.getLast()
                            : Static.NONE));
          });
    } catch (ControlFlowBuilder.Ended ended) {
      outer.addAll(code);
      throw ended;
    } finally {
      ir.redirect(outer);
    }
    InlineDerivative derivative =
        new InlineDerivative(
            pe.emitContext(),
            code,
            buffersOf(inputs),
            buffersOf(outputs),
            new Around(firstOwn, code, isOnce),
            !pe.isDifferentiating());
    return new Recorded(
        derivative,
        variables,
        PartialLeaves.map(
            results.getLast(),
            leaf -> ComplexOperations.is(leaf) || leaf instanceof View ? leaf : Static.NONE),
        code,
        results.getFirst(),
        () -> writeBack(inputs, originals, code));
  }

  private PartialValue finish(Recorded call) {
    call.code.forEach(ir::emit);
    call.writeBack.run();
    return call.value;
  }

  private void writeBack(List<View> inputs, List<PartialValue> originals, List<Statement> code) {
    Set<Buffer> used =
        Statement.all(code).stream()
            .flatMap(statement -> statement.buffers().stream())
            .collect(Collectors.toSet());
    for (int i = 0; i < inputs.size(); i++) {
      if (originals.get(i) instanceof View original
          && memory.wasWritten(inputs.get(i).buffers().getFirst())) {
        if (!Collections.disjoint(original.buffers(), used)) {
          throw Derivatives.changedUnderTwoNames();
        }
        pe.arrays().assign(original, inputs.get(i));
      }
    }
  }

  private static List<Buffer> buffersOf(List<View> views) {
    return views.stream().map(view -> view.buffers().getFirst()).toList();
  }

  /** A new buffer with the leaf's value. */
  private View boxed(PartialValue leaf) {
    if (leaf instanceof ArrayLike array) {
      PartialValue.Lazy elements = pe.arrays().lazy(array);
      return memory.create(array.type(), array.staticShape(), elements.element());
    }
    ScalarType type =
        leaf instanceof PartialValue.Choice choice
            ? Typing.common(
                choice.cases().values().stream()
                    .filter(PartialLeaves::isFloat)
                    .map(each -> Objects.requireNonNull(each.operandType()))
                    .toList())
            : Objects.requireNonNull(leaf.scalar()).type();
    Operand scalar = Objects.requireNonNull(pe.scalars().convert(leaf, type).scalar());
    View cell = memory.create(type, new long[] {1}, _ -> scalar);
    return cell.with(cell.offset(), List.of(), List.of());
  }

  private View shadow(Recorded call, PartialValue boxed) {
    View view = (View) boxed;
    Buffer shadow = call.derivative.shadowOf(view.buffers().getFirst());
    return new View(
        List.of(shadow), Constant.i64(shadow.id()), view.offset(), view.shape(), view.strides());
  }

  private void fill(Recorded call, PartialValue boxes, PartialValue given, String what) {
    call.derivative.clearShadows();
    // A scalar's box is compared as the scalar that it holds.
    List<PartialValue> all = new ArrayList<>();
    PartialValue seen =
        PartialLeaves.mapParts(
            boxes,
            leaf ->
                leaf instanceof View view && all.add(view) && view.rank() == 0
                    ? PartialValue.of(new Constant(view.type(), 0))
                    : leaf);
    Iterator<PartialValue> next = all.iterator();
    PartialLeaves.match(
        seen,
        given,
        what,
        (_, part) -> {
          View shadow = shadow(call, next.next());
          if (!part.equals(Static.NONE)) {
            pe.arrays().assign(shadow, part);
          }
        });
  }

  private PartialValue derivativeOf(Recorded call, PartialValue boxes) {
    return PartialLeaves.mapParts(
        boxes,
        leaf ->
            leaf instanceof View view
                ? pe.arrays()
                    .stored(
                        pe.scalars()
                            .operate(
                                Op.ADD,
                                List.of(
                                    pe.views().valueOf(shadow(call, view)),
                                    new Static(new Literal.Real(0)))))
                : leaf);
  }

  private final class Around implements InlineDerivative.Surroundings {
    private final int firstOwn;
    private final boolean isOnce;
    private final List<Buffer> written;

    Around(int firstOwn, List<Statement> code, boolean isOnce) {
      this.firstOwn = firstOwn;
      this.isOnce = isOnce;
      written =
          Statement.all(code).stream()
              .filter(Statement.Store.class::isInstance)
              .flatMap(store -> store.buffers().stream())
              .filter(buffer -> buffer.space() == Buffer.Space.ARGUMENT)
              .distinct()
              .toList();
    }

    @Override
    public boolean isOwn(Buffer buffer) {
      return buffer.id() >= firstOwn;
    }

    @Override
    public Object memoryOf(Buffer buffer) {
      return buffer.space() != Buffer.Space.ARGUMENT
          ? buffer
          : written.stream()
              .filter(other -> !pe.inputs().areApart(other, buffer))
              .findFirst()
              .orElse(buffer);
    }

    @Override
    public boolean mayChange(Buffer buffer) {
      return !isOnce && buffer.access() != Access.READ;
    }
  }
}
