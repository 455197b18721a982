package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.DerivativeRule;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.nodes.library.derivative.Derivatives;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Static;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;

/**
 * A call with a rule of its own, in code that is differentiated. All that the rule may read is
 * passed element by element, so that derivatives keep it like any other variable.
 */
final class KernelRule implements DerivativeRule {
  /** With more elements, the library's method in a kernel is not the one that ordinary code has. */
  private static final int LARGEST_IN_A_LOOP = 36;

  private final KernelEvaluator pe;
  private final IrBuilder ir;
  private final PartialValue rule;
  private final boolean isLibrary;
  private final Activation frame;
  private PartialValue arguments = Static.NONE;
  private PartialValue result = Static.NONE;
  private int inputs;

  KernelRule(KernelEvaluator pe, IrBuilder ir, PartialValue rule, boolean isLibrary) {
    this.pe = pe;
    this.ir = ir;
    this.rule = rule;
    this.isLibrary = isLibrary;
    frame = pe.frame();
  }

  PartialValue call(PartialValue f, PartialValue given) {
    arguments = given;
    List<Operand> operands = flattened(given);
    inputs = operands.size();
    Iterator<Operand> detached =
        operands.stream()
            .map(operand ->
                operand.type().isFloat()
                    ? pe.scalars()
                        .emit(
                            Operation.of(Op.WITH_SLOPE, operand.type()),
                            List.of(operand, new Constant(operand.type(), 0)))
                    : operand)
            .toList()
            .iterator();
    PartialValue copies = rebuilt(given, detached);
    result = pe.calls().invoke(f, List.of(copies), List.of());
    PartialLeaves.mapParts(
        copies,
        leaf -> {
          if (leaf instanceof PartialValue.View view
              && pe.memory().wasWritten(view.buffers().getFirst())) {
            throw Derivatives.changesArguments();
          }
          return leaf;
        });
    operands.addAll(operandsOf(rule));
    List<Operand> values = flattened(result);
    operands.addAll(values);
    List<Operand> results =
        List.copyOf(
            ir.call(
                new Callee.Custom(this), operands, values.stream().map(Operand::type).toList()));
    // A launch lists its globals before any derivative is taken, so the rule must have been seen by
    // then.
    if (!isLibrary) {
      ir.capture(() -> pe.withDerivatives(0, () -> pullBack(operands, results, results)));
    }
    return rebuilt(result, results.iterator());
  }

  @Override
  public int inputs() {
    return inputs;
  }

  @Override
  public List<Operand> pullBack(
      List<Operand> operands, List<Operand> results, List<Operand> weights) {
    return emit(
        operands,
        arguments,
        (own, given) ->
            pe.calls()
                .invoke(
                    own,
                    List.of(
                        given, rebuilt(result, results.iterator()), derivative(result, weights)),
                    List.of()));
  }

  @Override
  public List<Operand> pushForward(
      List<Operand> operands, List<Operand> results, List<Operand> tangents) {
    return emit(
        operands,
        result,
        (own, given) ->
            new LibraryCalls(pe, ir)
                .call(
                    "derivatives.hed",
                    "transposed",
                    List.of(
                        own,
                        given,
                        rebuilt(result, results.iterator()),
                        derivative(arguments, tangents))));
  }

  private PartialValue derivative(PartialValue value, List<Operand> operands) {
    return PartialLeaves.map(
        rebuilt(value, operands.iterator()),
        leaf -> PartialLeaves.hasDerivative(leaf) ? leaf : Static.NONE);
  }

  /**
   * {@code code} takes the rule and the arguments, and gives something like {@code shape}, which is
   * then flattened as that is.
   */
  private List<Operand> emit(
      List<Operand> operands, PartialValue shape, BinaryOperator<PartialValue> code) {
    List<Operand> flat = new ArrayList<>();
    int firstOwn = pe.memory().nextId();
    List<Statement> emitted =
        ir.capture(() ->
            pe.within(
                frame,
                () -> {
                  Iterator<Operand> next = operands.iterator();
                  PartialValue given = rebuilt(arguments, next);
                  PartialValue own = VariableSlots.mapOperands(rule, _ -> next.next());
                  PartialValue answer = Static.NONE;
                  try {
                    answer = code.apply(own, given);
                  } catch (ControlFlowBuilder.Ended _) {
                    // The rule always fails, which the IR already says.
                  }
                  pe.flow().throwFirstMisfit();
                  flattenLike(shape, answer, flat);
                  return answer;
                }));
    for (Statement statement : Statement.all(emitted)) {
      if (statement.buffers().stream()
          .anyMatch(buffer -> buffer.id() < firstOwn && !pe.emitContext().isTable(buffer))) {
        throw statement
            .site()
            .locate(
                HeddleError.rule(
                    "in a kernel, the rule of `with_gradient` can use no array but its arguments and its own"));
      }
    }
    emitted.forEach(ir::emit);
    return flat;
  }

  private void flattenLike(PartialValue shape, PartialValue answer, List<Operand> flat) {
    Deque<PartialValue> given = new ArrayDeque<>();
    PartialLeaves.match(shape, answer, Derivatives.RESULT_OF_RULE, (_, part) -> given.add(part));
    PartialLeaves.mapParts(
        shape,
        leaf -> {
          PartialValue part = PartialLeaves.isFloat(leaf) ? given.remove() : Static.NONE;
          if (leaf instanceof ArrayLike array) {
            positions(array)
                .forEach(at ->
                    flat.add(
                        part instanceof ArrayLike elements
                            ? ir.convert(
                                pe.arrays().lazy(elements).element().apply(at), array.type())
                            : new Constant(array.type(), 0)));
          } else {
            operandsOf(leaf)
                .forEach(operand ->
                    flat.add(
                        part.equals(Static.NONE) || !operand.type().isFloat()
                            ? new Constant(operand.type(), 0)
                            : Objects.requireNonNull(
                                pe.scalars()
                                    .convert(part.withDefaultType(), operand.type())
                                    .scalar())));
          }
          return leaf;
        });
  }

  private List<Operand> flattened(PartialValue value) {
    List<Operand> flat = new ArrayList<>();
    PartialLeaves.mapParts(
        value,
        leaf -> {
          if (leaf instanceof ArrayLike array) {
            PartialValue.Lazy elements = pe.arrays().lazy(array);
            positions(array).forEach(at -> flat.add(elements.element().apply(at)));
          } else {
            flat.addAll(operandsOf(leaf));
          }
          return leaf;
        });
    return flat;
  }

  /** A static float is one too, since it has a derivative. */
  private static List<Operand> operandsOf(PartialValue leaf) {
    List<Operand> operands = new ArrayList<>();
    VariableSlots.mapOperands(
        dynamic(leaf),
        operand -> {
          operands.add(operand);
          return operand;
        });
    return operands;
  }

  private static PartialValue dynamic(PartialValue leaf) {
    return leaf instanceof Static && PartialLeaves.isFloat(leaf)
        ? new PartialValue.Dynamic(Objects.requireNonNull(leaf.withDefaultType().scalar()))
        : leaf;
  }

  private PartialValue rebuilt(PartialValue shape, Iterator<Operand> next) {
    return PartialLeaves.mapParts(
        shape,
        leaf -> {
          if (!(leaf instanceof ArrayLike array)) {
            return VariableSlots.mapOperands(dynamic(leaf), _ -> next.next());
          }
          PartialValue.View copy = pe.memory().allocatePrivate(array.type(), array.staticShape());
          positions(array).forEach(at -> pe.memory().store(copy, at, next.next()));
          return copy;
        });
  }

  private List<List<Operand>> positions(ArrayLike array) {
    long[] shape = array.staticShape();
    if (shape == null
        || !MemoryOperations.fitsPrivate(shape)
        || (isLibrary && pe.isLoop() && Shapes.size(shape) > LARGEST_IN_A_LOOP)) {
      throw HeddleError.rule(
              "in a kernel, a function with a rule for its derivative needs arrays of static shape, with at most 1024 elements")
          .withHint("annotate the lengths with numbers or `const`");
    }
    return LongStream.range(0, Shapes.size(shape))
        .mapToObj(k -> MemoryOperations.constants(Shapes.unravel(k, shape)))
        .toList();
  }
}
