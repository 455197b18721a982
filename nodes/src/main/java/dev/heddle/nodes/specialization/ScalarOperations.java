package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.array.Operators;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Operators, scalar functions and conversions, as {@link Operators} defines them. */
class ScalarOperations {
  private final PartialEvaluator pe;
  private final IrBuilder ir;
  private final Map<Operation, MathFunction> functions = new LinkedHashMap<>();
  private @Nullable Span widening;

  /** Results of a written {@code f64(...)}, which says that the wider type is meant. */
  private final Set<PartialValue> meantWide = Collections.newSetFromMap(new IdentityHashMap<>());

  ScalarOperations(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  @Nullable Span widening() {
    return widening;
  }

  /** One for each operation that the prelude defines, and that the kernel uses. */
  List<MathFunction> functions() {
    return List.copyOf(functions.values());
  }

  PartialValue operate(Op op, List<PartialValue> operands) {
    return pe.flow()
        .dispatch(
            op == Op.POWER ? operands : adapted(operands), typed -> operateOnKnownTypes(op, typed));
  }

  /**
   * Beside an array of floats, an {@code i64} and an {@code f64} both take its type. A variable
   * that may be either then needs no branch, whose arms would each need memory for their result.
   */
  private List<PartialValue> adapted(List<PartialValue> operands) {
    List<ScalarType> types =
        operands.stream()
            .filter(ArrayLike.class::isInstance)
            .map(array -> ((ArrayLike) array).type())
            .filter(type -> type != ScalarType.BOOL)
            .distinct()
            .toList();
    if (types.size() != 1 || !types.getFirst().isFloat()) {
      return operands;
    }
    List<ScalarType> adapting = List.of(ScalarType.I64, ScalarType.F64, types.getFirst());
    return operands.stream()
        .map(operand ->
            operand instanceof PartialValue.Choice choice
                    && operands.stream()
                        .allMatch(other -> other instanceof ArrayLike || other.equals(choice))
                    && choice.cases().values().stream()
                        .allMatch(
                            each -> each.scalar() != null && adapting.contains(each.operandType()))
                ? convert(choice, types.getFirst())
                : operand)
        .toList();
  }

  PartialValue operateOnKnownTypes(Op op, List<PartialValue> operands) {
    if (operands.stream().allMatch(operand -> operand.operandType() != null)) {
      return new NanChecks(pe, ir).ofElements(op, operands, onScalars(op, operands));
    }
    if (operands.stream()
        .allMatch(operand -> operand.operandType() != null || operand instanceof ArrayLike)) {
      return new NanChecks(pe, ir).ofElements(op, operands, pe.arrays().elementwise(op, operands));
    }
    PartialValue complex = new ComplexOperations(pe, ir).operate(op, operands);
    if (complex != null) {
      return new NanChecks(pe, ir).ofElements(op, operands, complex);
    }
    if (op == Op.EQ || op == Op.NE) {
      Operand equal = equal(operands.getFirst(), operands.getLast());
      return PartialValue.of(op == Op.EQ ? equal : ir.apply(Op.INVERT, equal));
    }
    if (op == Op.ADD && operands.stream().allMatch(PartialValue::isText)) {
      return pe.messages().text(operands, List.of("", ""));
    }
    if (op == Op.ADD
        && operands.stream()
            .allMatch(each ->
                each instanceof Compound(Object kind, var _) && kind == PartialValue.Plain.TUPLE)) {
      return PartialValue.tuple(
          operands.stream().flatMap(tuple -> ((Compound) tuple).parts().stream()).toList());
    }
    throw Operators.misfit(op, operands.stream().map(PartialValue::describe).toList());
  }

  private PartialValue onScalars(Op op, List<PartialValue> operands) {
    List<PartialValue> known = operands.stream().map(pe.debug()::undisturbed).toList();
    if (!known.stream().allMatch(Static.class::isInstance)) {
      return atRunTime(op, operands);
    }
    PartialValue folded =
        new Static(
            Operators.apply(
                pe.fusion(),
                op,
                known.stream().map(operand -> ((Static) operand).value()).toList()));
    return known.equals(operands) ? folded : pe.debug().foresee(atRunTime(op, operands), folded);
  }

  private PartialValue atRunTime(Op op, List<PartialValue> operands) {
    List<OperandType> types =
        operands.stream().map(operand -> Objects.requireNonNull(operand.operandType())).toList();
    Operation operation = Typing.resolve(op, types);
    Boolean decided = Typing.decided(op, types);
    if (decided != null) {
      return new Static(decided);
    }
    noteWidening(types, operands);
    List<Operand> converted =
        IntStream.range(0, operands.size())
            .mapToObj(i -> operand(operation, i, operands.get(i)))
            .toList();
    checkFailure(operation, converted.getLast());
    return PartialValue.of(emit(operation, converted));
  }

  void noteWidening(List<OperandType> types, List<PartialValue> operands) {
    if (widening == null && types.contains(ScalarType.F32) && !ir.site().fromPrelude()) {
      for (int i = 0; i < types.size(); i++) {
        if (types.get(i) == ScalarType.F64 && !meantWide.contains(operands.get(i))) {
          widening = ir.site().span();
        }
      }
    }
  }

  /** A scalar or a literal in the type {@code to}. */
  Operand as(PartialValue value, ScalarType to) {
    return value instanceof Static(Literal literal)
        ? new Constant(to, literal.bitsAs(to))
        : ir.convert(Objects.requireNonNull(value.scalar()), to);
  }

  Operand operand(Operation operation, int index, PartialValue value) {
    return value instanceof Static(Literal literal)
        ? new Constant(operation.operand(index), operation.bitsOf(index, literal))
        : as(value, operation.operand(index));
  }

  void checkFailure(Operation operation, Operand second) {
    if (operation.canFail()) {
      Operand holds =
          ir.apply(
              operation.op() == Op.POWER ? Op.GE : Op.NE, second, new Constant(second.type(), 0));
      pe.messages().check(holds, List.of(second), values -> operation.failure(values.value()));
    }
  }

  /** Emits an operation whose operands have its types. */
  Operand emit(Operation operation, List<Operand> operands) {
    if (operation.isOnHalves()) {
      return ir.convert(
          emit(
              operation.widened(),
              operands.stream().map(each -> ir.convert(each, each.type().computedIn())).toList()),
          operation.result());
    }
    Op op = operation.op();

    if (op == Op.POWER && operands.getLast() instanceof Constant(ScalarType type, long exponent)) {
      return power(operands.getFirst(), exponent, type.isSigned() && exponent < 0);
    }
    if (op == Op.CLAMP) {
      return ir.apply(Op.MIN, ir.apply(Op.MAX, operands.get(0), operands.get(1)), operands.get(2));
    }
    boolean isInPrelude =
        op.isMathFunction()
            || op == Op.POWER
            || op == Op.RANDOM
            || op == Op.STRONG_MUL
            || op == Op.WITH_SLOPE
            || ((op == Op.MOD || op == Op.FLOOR_DIV) && operation.first().isFloat());
    if (isInPrelude && !functions.containsKey(operation)) {
      functions.put(operation, define(operation));
    }
    // Without the builder's identities: `i * 0` is not static.
    return ir.temporary(new Expression.Apply(operation, operands));
  }

  MathFunction define(Operation operation) {
    Prelude prelude = pe.fusion().prelude();
    Op op = operation.op();
    List<Variable> parameters =
        IntStream.range(0, op.arity())
            .mapToObj(i -> ir.variable("", operation.operand(i), Variable.Role.TEMPORARY))
            .toList();
    List<Statement> body = new ArrayList<>();
    List<Statement> outer = ir.redirect(body);
    try {
      Operand result =
          pe.calls()
              .prelude(
                  op.isMathFunction() ? prelude.math(operation) : prelude.arithmetic(op),
                  parameters);
      return new MathFunction(operation, parameters, withoutIndexChecks(body), result);
    } finally {
      ir.redirect(outer);
    }
  }

  /** An operation cannot fail: the prelude stays inside its tables for every operand. */
  private static List<Statement> withoutIndexChecks(List<Statement> body) {
    return body.stream()
        .filter(statement -> !(statement instanceof Statement.CheckIndex))
        .map(statement -> statement.mapBodies(ScalarOperations::withoutIndexChecks))
        .toList();
  }

  private Operand power(Operand base, long exponent, boolean negative) {
    Operand one = ir.convert(Constant.i64(1), base.type());
    Operand result = null;
    Operand square = base;
    for (long rest = negative ? -exponent : exponent; rest != 0; rest >>>= 1) {
      if ((rest & 1) != 0) {
        result = result == null ? square : ir.apply(Op.MUL, result, square);
      }
      square = ir.apply(Op.MUL, square, square);
    }
    return result == null
        ? one
        : negative && base.type().isFloat() ? ir.apply(Op.DIV, one, result) : result;
  }

  private Operand equal(PartialValue a, PartialValue b) {
    PartialValue result =
        pe.flow()
            .dispatch(
                List.of(a, b),
                both -> PartialValue.of(equalOfKnownTypes(both.getFirst(), both.getLast())));
    return Objects.requireNonNull(result.scalar());
  }

  private Operand equalOfKnownTypes(PartialValue a, PartialValue b) {
    if (a.operandType() != null && b.operandType() != null) {
      return Objects.requireNonNull(onScalars(Op.EQ, List.of(a, b)).scalar());
    }
    if (Stream.of(a, b)
        .allMatch(each -> each instanceof ArrayLike || ComplexOperations.isComplexArray(each))) {
      throw Operators.nestedArrays();
    }
    if (Stream.of(a, b)
        .allMatch(each ->
            each.operandType() != null
                || (ComplexOperations.is(each) && !ComplexOperations.isComplexArray(each)))) {
      return Objects.requireNonNull(operateOnKnownTypes(Op.EQ, List.of(a, b)).scalar());
    }
    RecordOperations.readable(a);
    RecordOperations.readable(b);
    if (a instanceof Static && b instanceof Static) {
      return a.equals(b) ? Constant.TRUE : Constant.FALSE;
    }
    if (a
            instanceof
            Compound(PartialValue.Fields(List<String> names, var _), List<PartialValue> left)
        && b
            instanceof
            Compound(PartialValue.Fields(List<String> others, var _), List<PartialValue> right)) {
      return Set.copyOf(names).equals(Set.copyOf(others))
          ? allEqual(left, names.stream().map(name -> right.get(others.indexOf(name))).toList(), 0)
          : Constant.FALSE;
    }
    if (a instanceof Compound(PartialValue.Plain kind, List<PartialValue> left)
        && b instanceof Compound(Object other, List<PartialValue> right)) {
      return kind == other && left.size() == right.size()
          ? allEqual(left, right, 0)
          : Constant.FALSE;
    }
    if ((a.isText() && b.isText())
        || (a instanceof Compound x && b instanceof Compound y && x.kind().equals(y.kind()))) {
      throw HeddleError.rule(
          "a kernel cannot compare " + a.describe() + " that is made at run time");
    }
    return Constant.FALSE;
  }

  /** Stops at the first unequal pair, as a later one may be an error. */
  private Operand allEqual(List<PartialValue> left, List<PartialValue> right, int from) {
    if (from == left.size()) {
      return Constant.TRUE;
    }
    Site site = ir.site();
    PartialValue rest =
        pe.flow()
            .branch(
                equal(left.get(from), right.get(from)),
                () -> pe.at(site, () -> PartialValue.of(allEqual(left, right, from + 1))),
                () -> new Static(false));
    return Objects.requireNonNull(rest.scalar());
  }

  /** What calling a type does. */
  PartialValue convert(PartialValue value, ScalarType to) {
    PartialValue result =
        pe.flow()
            .dispatch(
                value,
                each ->
                    switch (each) {
                      case Static(Object known) -> new Static(Operators.convert(known, to));
                      case PartialValue.Dynamic(Operand operand) ->
                          new PartialValue.Dynamic(ir.convert(operand, to));
                      case ArrayLike array ->
                          pe.arrays().map(array, Operation.convert(array.type(), to));
                      default -> throw ValueKinds.cannotConvert(each.describe(), to);
                    });
    meantWide.add(result);
    return result;
  }

  /** An index, length or bound as an {@code i64}, as {@link Scalars#integer} takes it. */
  Operand integer(PartialValue value, String what) {
    PartialValue wide =
        pe.flow()
            .dispatch(
                value,
                each -> {
                  Operand scalar = each.scalar();
                  if (scalar == null || !scalar.type().isInteger()) {
                    throw ValueKinds.notInteger(what, each.describe());
                  }
                  boolean huge = scalar.type() == ScalarType.U64;
                  return PartialValue.of(
                      ir.convert(
                          huge
                              ? ir.apply(
                                  Op.MIN, scalar, new Constant(ScalarType.U64, Long.MAX_VALUE))
                              : scalar,
                          ScalarType.I64));
                });
    return Objects.requireNonNull(wide.scalar());
  }

  /** An integer that, if it is static, decides a shape or a type. */
  Operand decisive(PartialValue value, String what) {
    return pe.debug().pin(integer(value, what));
  }

  /** An integer that decides a shape or a dimension. */
  long staticInteger(PartialValue value, String what) {
    if (pe.assumed(decisive(value, what)) instanceof Constant constant) {
      return constant.bits();
    }
    throw HeddleError.rule(what + " must be static in a kernel")
        .withHint("compute it from literals and `const` values");
  }
}
