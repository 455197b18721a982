package dev.heddle.nodes.partial;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.HigherOrderCall;
import dev.heddle.nodes.library.array.MapFunctions;
import dev.heddle.nodes.library.fusion.Formula;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.partial.Partial.Static;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.TypeValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * What the array library needs of the evaluator: its formulas and intrinsics, and its functions in
 * a work-item.
 */
final class LibraryCalls {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  LibraryCalls(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  /** The library has made every array fit the range, so nothing is checked. */
  Partial formula(Formula formula, List<Partial> arguments) {
    List<Partial> operands = ((Partial.Compound) arguments.getFirst()).parts();
    List<Operand> position =
        operands.stream()
            .filter(Partial.View.class::isInstance)
            .findFirst()
            .map(array ->
                position(
                    ((Partial.View) array).shape(),
                    formula.groups(),
                    arguments.subList(1, arguments.size())))
            .orElse(List.of());
    List<Operand> values = new ArrayList<>();
    for (Formula.Step step : formula.steps()) {
      values.add(
          switch (step) {
            case Formula.Load(int operand, boolean repeats) -> {
              Partial.View array = (Partial.View) operands.get(operand);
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
              Partial.View array = (Partial.View) operands.get(operand);
              pe.memory().checkWritable(array, null);
              pe.memory().store(array, position, values.get(value));
              yield values.get(value);
            }
          });
    }
    return Partial.of(values.getLast());
  }

  private List<Operand> position(List<Operand> shape, List<Integer> groups, List<Partial> indices) {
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

  Partial intrinsic(Intrinsic intrinsic, List<Partial> arguments) {
    Partial first = arguments.getFirst();
    return switch (intrinsic) {
      case ONE_TYPE -> oneType(first, arguments.getLast());
      case USE_LANES -> {
        pe.useLanes((int) pe.scalars().staticInteger(first, "the number of lanes"));
        yield Static.NONE;
      }
      case IS_FLOAT, PRECISION, SIGNED_LIKE ->
          new Static(intrinsic.apply(((Static) first).value()));
    };
  }

  private Partial oneType(Partial value, Partial wanted) {
    Operand scalar = value.scalar();
    if (scalar == null) {
      throw HeddleError.rule(
              "the function must give one scalar type, but gives " + value.describe())
          .withHint(
              value instanceof Partial.Choice
                  ? "convert each result to one type, as in `f64(...)`"
                  : null);
    }
    if (wanted instanceof Static(TypeValue(ScalarType type)) && type != scalar.type()) {
      throw HeddleError.rule(
              "the function must give one scalar type, but gives " + type + " and " + scalar.type())
          .withHint("convert its result, as in `" + type + "(...)`");
    }
    pe.noteResult(scalar.type());
    return value;
  }

  /** Inlines the prelude's function for a builtin. */
  Partial call(Builtin builtin, Arguments<Partial> arguments) {
    return switch (builtin) {
      case SORT, ARGSORT ->
          inline(
              "sort.hed",
              "private_sort",
              array(arguments, 0),
              new Static(builtin == Builtin.ARGSORT));
      case CUMSUM -> {
        Partial.View source = array(arguments, 0);
        yield inline(
            HigherOrderCall.FILE,
            "private_cumsum",
            source,
            arguments.has(1)
                ? new Static(
                    (long)
                        Shapes.axis(
                            pe.scalars().staticInteger(arguments.get(1), "an axis"), source.rank()))
                : Static.NONE,
            new Static(new TypeValue(Reduction.SUM.working(source.type()))));
      }
      case TABULATE ->
          inline(
              HigherOrderCall.FILE,
              "private_tabulate",
              pe.debug().undisturbed(arguments.get(0)),
              function(arguments, 1));
      case SCAN ->
          inline(HigherOrderCall.FILE, "private_scan", function(arguments, 0), array(arguments, 1));
      case REDUCE -> {
        Partial f = function(arguments, 0);
        if (arguments.get(1).scalar() == null) {
          throw arguments.misfit(1, "a number or bool", arguments.get(1).describe());
        }
        yield inline(
            HigherOrderCall.FILE, "private_reduce", f, arguments.get(1), array(arguments, 2));
      }
      default -> map(arguments);
    };
  }

  private Partial map(Arguments<Partial> arguments) {
    List<Partial> given = arguments.given();
    MapFunctions.checkMapCount(given.size());
    Partial f = function(arguments, 0);
    List<Partial> arrays = new ArrayList<>();
    for (Partial argument : given.subList(1, given.size())) {
      if (!(argument instanceof Partial.ArrayLike)) {
        throw MapFunctions.notMappable(argument.describe());
      }
      arrays.add(pe.arrays().stored(argument));
    }
    return inline(HigherOrderCall.FILE, "private_map", f, Partial.tuple(arrays));
  }

  private Partial inline(String file, String name, Partial... arguments) {
    FunctionCode code = pe.fusion().prelude().function(file, name).code();
    return pe.calls().invoke(new Partial.Compound(code, List.of()), List.of(arguments), List.of());
  }

  private static Partial function(Arguments<Partial> arguments, int index) {
    Partial f = arguments.get(index);
    if (f instanceof Partial.Compound(FunctionCode _, var _)
        || (f instanceof Static(Object known) && MapFunctions.isCallable(known))) {
      return f;
    }
    throw MapFunctions.notFunction(arguments, f.describe());
  }

  private Partial.View array(Arguments<Partial> arguments, int index) {
    if (pe.arrays().stored(arguments.get(index)) instanceof Partial.View view) {
      return view;
    }
    throw arguments.misfit(index, "an array", arguments.get(index).describe());
  }
}
