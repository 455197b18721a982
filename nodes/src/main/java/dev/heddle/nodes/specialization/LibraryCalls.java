package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.builtin.Evaluator;
import dev.heddle.nodes.library.builtin.Intrinsics;
import dev.heddle.nodes.library.builtin.PreludeBuiltins;
import dev.heddle.nodes.library.fusion.Formula;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.ParameterKind;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the array library needs of the evaluator: its formulas and intrinsics, and its functions in
 * a work-item.
 */
final class LibraryCalls implements PreludeBuiltins.Values<PartialValue>, Evaluator<PartialValue> {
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
    boolean isKernel = pe instanceof KernelEvaluator;
    PartialValue first = arguments.isEmpty() ? Static.NONE : arguments.getFirst();
    return switch (intrinsic) {
      case IN_KERNEL -> new Static(isKernel);
      case WORTH_LAUNCHING ->
          isKernel
              ? new Static(false)
              : PartialValue.of(
                  ir.apply(
                      Op.GE,
                      pe.scalars().integer(arguments.getLast(), "work"),
                      Constant.i64(Intrinsics.WORK_OF_A_LAUNCH)));
      case INTERPRETED, REMEMBERED -> {
        if (!isKernel) {
          throw HeddleError.rule("it is left to the interpreter");
        }
        yield pe.calls().invoke(first, arguments.subList(1, arguments.size()), List.of());
      }
      case FIGURE -> throw HeddleError.rule("a figure cannot be made in a kernel");
      case OUTLINED -> {
        if (pe instanceof UnitEvaluator unit) {
          unit.facts().outline((FunctionCode) ((PartialValue.Compound) first).kind());
        }
        yield pe.calls().invoke(first, arguments.subList(1, arguments.size()), List.of());
      }
      case TRACED,
          PULL_BACK,
          PUSH_FORWARD,
          WITH_RULE,
          CHECKPOINTED,
          DETACHED,
          DIFFERENTIATING,
          WITH_SLOPE,
          STRONG_MUL,
          FLOAT_LEAVES,
          WITH_LEAVES,
          LIKE,
          CALLER,
          ZEROS_FOR,
          IS_OMITTED,
          OMITTED ->
          new DerivativeIntrinsics(pe, ir).call(intrinsic, arguments);
      case RANKED -> throw HeddleError.rule("a kernel cannot sort strings");
      case DESCRIBE -> new Static(first.describe());
      case IS_ARRAY -> pe.flow().dispatch(first, each -> new Static(rank(each) > 0));
      case IS_SCALAR ->
          pe.flow()
              .dispatch(
                  first,
                  each ->
                      new Static(
                          each.scalar() != null
                              || (ComplexOperations.is(each) && rank(each) == 0)));
      case ARRANGED -> arranged(first, arguments.getLast());
      case ONE_TYPE -> oneType(first, arguments.getLast());
      case REDUCE_RUN -> new ArrayReductions(pe, ir).reduceRun(arguments);
      case USE_LANES -> {
        pe.kernel().useLanes((int) pe.scalars().staticInteger(first, "the number of lanes"));
        yield Static.NONE;
      }
      case IS_FLOAT, PRECISION, SIGNED_LIKE, CHARACTERS ->
          pe.flow()
              .dispatch(
                  first, each -> constant(Intrinsics.evaluate(intrinsic, List.of(known(each)))));
      case INTEGER ->
          PartialValue.of(pe.scalars().integer(first, (String) known(arguments.getLast())));
      case AXIS_OF ->
          new Static(
              Intrinsics.evaluate(
                  intrinsic,
                  List.of(
                      pe.scalars().staticInteger(first, "an axis"),
                      pe.scalars().staticInteger(arguments.getLast(), "a rank"))));
    };
  }

  private static Object known(PartialValue value) {
    if (value instanceof Static(Object known)) {
      return known;
    }
    throw HeddleError.rule("the library needs " + value.describe() + " to be static here");
  }

  private PartialValue arranged(PartialValue array, PartialValue axes) {
    int[] order =
        Intrinsics.order(
            ((PartialValue.Compound) axes)
                .parts().stream()
                    .<Object>map(axis ->
                        axis.equals(Static.NONE)
                            ? None.VALUE
                            : pe.scalars().staticInteger(axis, "an axis"))
                    .toList());
    return switch (array) {
      case PartialValue.View view -> view.arranged(order);
      case PartialValue.Lazy lazy -> pe.namedArrays().subscript(lazy, view -> view.arranged(order));
      case PartialValue.Compound complex ->
          ComplexOperations.map(complex, part -> arranged(part, axes));
      default -> throw HeddleError.rule("only the interpreter can arrange " + array.describe());
    };
  }

  @Override
  public PartialValue constant(Object value) {
    return switch (value) {
      // In ordinary code a closure ends in its serial number, which the prelude's do not need.
      case Closure closure ->
          new PartialValue.Compound(
              closure.code(), pe instanceof KernelEvaluator ? List.of() : List.of(new Static(0L)));
      case TupleValue tuple ->
          PartialValue.tuple(Stream.of(tuple.elements()).map(this::constant).toList());
      case RecordValue record ->
          new PartialValue.Compound(
              PartialValue.Fields.of(record),
              Stream.of(record.values()).map(this::constant).toList());
      case ArrayValue table when pe instanceof UnitEvaluator unit ->
          unit.memory().table(table.data());
      case ArrayValue table when pe instanceof KernelEvaluator kernel ->
          kernel.emitContext().table(table.data());
      case ComplexValue number -> ComplexOperations.constant(number);
      default -> new Static(value);
    };
  }

  @Override
  public int rank(PartialValue value) {
    return switch (value) {
      case PartialValue.ArrayLike array -> array.rank();
      case PartialValue.Compound(PartialValue.Complex kind, var _) -> kind.rank();
      default -> 0;
    };
  }

  @Override
  public PartialValue call(String file, String name, List<PartialValue> arguments) {
    return pe.calls()
        .invoke(
            constant(pe.fusion().prelude().function(file, name)),
            arguments.stream().map(pe.arrays()::named).toList(),
            List.of());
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
