package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.builtin.PreludeBuiltins;
import dev.heddle.nodes.library.fusion.Formula;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.ParameterKind;
import dev.heddle.nodes.value.TypeValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the array library needs of the evaluator: its formulas and intrinsics, and its functions in
 * a work-item.
 */
final class LibraryCalls implements PreludeBuiltins.Values<PartialValue> {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  LibraryCalls(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  /** The library has made every array fit the range, so nothing is checked. */
  PartialValue formula(Formula formula, List<PartialValue> arguments) {
    List<PartialValue> operands = ((PartialValue.Compound) arguments.getFirst()).parts();
    List<Operand> position =
        operands.stream()
            .filter(PartialValue.View.class::isInstance)
            .findFirst()
            .map(array ->
                position(
                    ((PartialValue.View) array).shape(),
                    formula.groups(),
                    arguments.subList(1, arguments.size())))
            .orElse(List.of());
    List<Operand> values = new ArrayList<>();
    for (Formula.Step step : formula.steps()) {
      values.add(
          switch (step) {
            case Formula.Load(int operand, boolean repeats) -> {
              PartialValue.View array = (PartialValue.View) operands.get(operand);
              pe.memory().checkReadable(array);
              yield pe.memory()
                  .load(
                      array,
                      repeats && !position.isEmpty()
                          ? position.subList(0, position.size() - 1)
                          : position);
            }
            case Formula.Argument(int operand) ->
                Objects.requireNonNull(operands.get(operand).scalar());
            case Formula.Fixed(ScalarType type, long bits) -> new Constant(type, bits);
            case Formula.Compute(Operation operation, List<Integer> earlier) ->
                pe.scalars().emit(operation, earlier.stream().map(values::get).toList());
            case Formula.Store(int operand, int value) -> {
              PartialValue.View array = (PartialValue.View) operands.get(operand);
              pe.memory().checkWritable(array, null);
              pe.memory().store(array, position, values.get(value));
              yield values.get(value);
            }
          });
    }
    return PartialValue.of(values.getLast());
  }

  private List<Operand> position(
      List<Operand> shape, List<Integer> groups, List<PartialValue> indices) {
    List<Operand> position = new ArrayList<>();
    for (int group = 0; group < groups.size(); group++) {
      int first = position.size();
      position.addAll(
          ir.unravel(
              Objects.requireNonNull(indices.get(group).scalar()),
              shape.subList(first, first + groups.get(group))));
    }
    return position;
  }

  PartialValue intrinsic(Intrinsic intrinsic, List<PartialValue> arguments) {
    PartialValue first = arguments.getFirst();
    return switch (intrinsic) {
      case ONE_TYPE -> oneType(first, arguments.getLast());
      case REDUCE_RUN -> new ArrayReductions(pe, ir).reduceRun(arguments);
      case USE_LANES -> {
        pe.kernel().useLanes((int) pe.scalars().staticInteger(first, "the number of lanes"));
        yield Static.NONE;
      }
      case IS_FLOAT, PRECISION, SIGNED_LIKE ->
          new Static(intrinsic.apply(List.of(((Static) first).value())));
      case INTEGER ->
          PartialValue.of(
              pe.scalars().integer(first, (String) ((Static) arguments.getLast()).value()));
      case AXIS_OF ->
          new Static(
              intrinsic.apply(
                  List.of(
                      pe.scalars().staticInteger(first, "an axis"),
                      ((Static) arguments.getLast()).value())));
    };
  }

  private PartialValue oneType(PartialValue value, PartialValue wanted) {
    boolean isComplex = ComplexOperations.is(value);
    Operand scalar =
        (isComplex ? ((PartialValue.Compound) value).parts().getFirst() : value).scalar();
    if (scalar == null) {
      throw HeddleError.rule(
              "the function must give one scalar type, but gives " + value.describe())
          .withHint(
              value instanceof PartialValue.Choice
                  ? "convert each result to one type, as in `f64(...)`"
                  : null);
    }
    Object found = isComplex ? ComplexType.of(scalar.type()) : scalar.type();
    Object type =
        switch (wanted) {
          case Static(TypeValue(ScalarType real)) -> real;
          case Static(ComplexType complex) -> complex;
          default -> found;
        };
    if (!type.equals(found)) {
      throw HeddleError.rule(
              "the function must give one scalar type, but gives " + type + " and " + found)
          .withHint("convert its result, as in `" + type + "(...)`");
    }
    pe.kernel().noteResult(scalar.type(), isComplex);
    return value;
  }

  /** Inlines a builtin that the prelude defines. */
  PartialValue call(Builtin builtin, Arguments<PartialValue> arguments) {
    List<@Nullable PartialValue> checked = PreludeBuiltins.checked(builtin, arguments, this);
    FunctionCode code = PreludeBuiltins.function(pe.fusion().prelude(), builtin).code();
    List<PartialValue> given = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (int i = 0; i < checked.size(); i++) {
      PartialValue argument = checked.get(i);
      if (argument != null) {
        boolean isShape = PreludeBuiltins.kinds(builtin).get(i) == ParameterKind.SHAPE;
        given.add(isShape ? pe.debug().undisturbed(argument) : pe.arrays().stored(argument));
        names.add(code.parameters().names().get(i));
      }
    }
    return pe.calls().invoke(new PartialValue.Compound(code, List.of()), given, names);
  }

  @Override
  public boolean is(ParameterKind kind, PartialValue value) {
    return switch (kind) {
      case ANY, SHAPE -> true;
      case ARRAY ->
          ComplexOperations.isComplexArray(value) || value instanceof PartialValue.ArrayLike;
      case SCALAR -> value.scalar() != null;
      case TYPE -> value instanceof Static(TypeValue _);
      case FUNCTION ->
          value instanceof PartialValue.Compound(FunctionCode _, var _)
              || (value instanceof Static(Object known)
                  && PreludeBuiltins.Concrete.VALUES.is(kind, known));
    };
  }

  @Override
  public String describe(PartialValue value) {
    return value.describe();
  }

  @Override
  public PartialValue tuple(List<PartialValue> elements) {
    return PartialValue.tuple(elements.stream().map(pe.arrays()::stored).toList());
  }
}
