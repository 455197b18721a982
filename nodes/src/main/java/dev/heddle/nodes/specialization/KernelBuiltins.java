package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.array.ArrayArguments;
import dev.heddle.nodes.library.array.NanCheck;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.builtin.LibraryForms;
import dev.heddle.nodes.library.builtin.Signatures;
import dev.heddle.nodes.library.complex.ComplexBuiltins;
import dev.heddle.nodes.library.fusion.Formula;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.BuiltinDefinition;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls of builtins in kernel code. Only primitives have a definition of their own here. */
final class KernelBuiltins {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  KernelBuiltins(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  PartialValue call(Object written, List<PartialValue> given, List<String> names) {
    if (written instanceof Formula formula) {
      return new LibraryCalls(pe, ir).formula(formula, pe.calls().withDefaultTypes(given));
    }
    if (written instanceof Intrinsic intrinsic) {
      return new LibraryCalls(pe, ir).intrinsic(intrinsic, pe.calls().withDefaultTypes(given));
    }
    Object callee = Signatures.meaning(written, given.size(), names);
    Parameters parameters = Signatures.of(callee);
    if (parameters == null) {
      throw callee instanceof KernelValue
          ? Misuse.launchInKernel()
          : ValueKinds.cannotBe(ValueKinds.of(callee), "called");
    }
    if (callee instanceof ScalarFunction(Op op)) {
      return Signatures.applyScalar(
          op,
          parameters.bind(given, names).given(),
          PartialValue::isLiteral,
          operands -> pe.scalars().operate(op, operands));
    }
    if (ComplexBuiltins.isOwn(callee)) {
      return pe.flow()
          .dispatch(
              given,
              typed ->
                  new ComplexOperations(pe, ir)
                      .call(callee, parameters.bind(typed, names), this::onReals));
    }
    List<PartialValue> defaulted = pe.calls().withDefaultTypes(given);
    if (callee instanceof TypeValue to) {
      return pe.scalars().convert(parameters.bind(defaulted, names).get(0), to.type());
    }
    // Messages record a polymorphic value as it is.
    if (callee == Builtin.PRINT
        || callee == Builtin.ASSERT
        || callee == Builtin.FAIL
        || callee == Builtin.STR) {
      return call((Builtin) callee, parameters.bind(defaulted, names));
    }
    return pe.flow()
        .dispatch(
            defaulted,
            typed -> {
              Arguments<PartialValue> arguments = parameters.bind(typed, names);
              PartialValue extended =
                  new LibraryForms<>(new LibraryCalls(pe, ir))
                      .call(callee, arguments, plain -> callPlain(callee, plain));
              PartialValue result = extended != null ? extended : callPlain(callee, arguments);
              return NanCheck.combines(
                      callee, typed.stream().anyMatch(PartialValue.Compound.class::isInstance))
                  ? new NanChecks(pe, ir).ofWhole(parameters.function(), typed, result)
                  : result;
            });
  }

  private PartialValue callPlain(Object callee, Arguments<PartialValue> arguments) {
    ComplexOperations complex = new ComplexOperations(pe, ir);
    return ComplexBuiltins.take(complex, callee, arguments.given())
        ? complex.call(callee, arguments, this::onReals)
        : onReals(callee, arguments);
  }

  private PartialValue onReals(Object callee, Arguments<PartialValue> arguments) {
    return switch (callee) {
      case ReductionFunction function ->
          reduce(
              function.reduction(),
              arguments,
              (array, axis) ->
                  new ArrayReductions(pe, ir).reduce(function.reduction(), array, axis));
      case AtomicFunction function -> pe.kernel().groups().atomic(function.op(), arguments);
      default -> call((Builtin) callee, arguments);
    };
  }

  private PartialValue call(Builtin builtin, Arguments<PartialValue> arguments) {
    return switch (builtin.definition()) {
      case BuiltinDefinition.InPrelude _ -> new LibraryCalls(pe, ir).call(builtin, arguments);
      case BuiltinDefinition.Native.PRIMITIVE -> primitive(builtin, arguments);
      case BuiltinDefinition.Native.PRECOMPUTED ->
          new PrivateArrays(pe, ir).precomputed(builtin, arguments);
      case BuiltinDefinition.Native.HOST_ONLY -> throw Misuse.inKernel(builtin.toString());
    };
  }

  PartialValue primitive(Builtin builtin, Arguments<PartialValue> arguments) {
    PrivateArrays arrays = new PrivateArrays(pe, ir);
    return switch (builtin) {
      case PRINT -> pe.messages().print(arguments.given());
      case STR -> pe.messages().text(List.of(pe.arrays().stored(arguments.get(0))), List.of(""));
      case ASSERT ->
          pe.messages()
              .assertion(pe.expressions().truth(arguments.get(0)), arguments.values().get(1));
      case FAIL -> {
        pe.messages()
            .failure(
                Constant.FALSE,
                arguments.get(0),
                text -> HeddleError.value(Objects.requireNonNull(text)));
        throw new ControlFlowBuilder.Ended();
      }
      case FIELDS -> RecordOperations.names(arguments);
      case TYPE -> type(arguments.get(0));
      case LEN -> length(arguments.get(0));
      case RANGE -> range(arguments);
      case BITCAST -> bitcast(arguments.get(0), dtype(arguments, 1));

      case ZEROS ->
          arrays.full(
              arrays.shape(arguments.get(0)),
              PartialValue.of(new Constant(dtype(arguments, 1), 0)));
      case FULL -> arrays.full(arrays.shape(arguments.get(0)), arguments.get(1));
      case COPY -> pe.arrays().lazy(array(arguments, 0));

      case RESHAPE ->
          arrays.reshape(
              (PartialValue.View) pe.arrays().stored(array(arguments, 0)),
              arrays.shape(arguments.get(1)));
      case CONCAT ->
          arrays.concat(
              array(arguments, 0),
              array(arguments, 1),
              pe.scalars().staticInteger(arguments.get(2, new Static(0L)), "an axis"));
      case DOT ->
          new ArrayReductions(pe, ir)
              .dot("dot", arguments.get(0), arguments.get(1), accumulator(arguments, 2));
      case LOCAL_ID, GROUP_ID, GROUP_SIZE, NUM_GROUPS, RANGE_SIZE ->
          pe.kernel()
              .groups()
              .geometry(
                  builtin,
                  pe.scalars().staticInteger(arguments.get(0, new Static(0L)), "a dimension"));
      case SHARED ->
          pe.kernel().groups().shared(dtype(arguments, 1), arrays.shape(arguments.get(0)));
      case BARRIER -> pe.kernel().groups().barrier();
      case GROUP_SUM,
          GROUP_MIN,
          GROUP_MAX,
          GROUP_SCAN,
          SUBGROUP_SUM,
          SUBGROUP_MIN,
          SUBGROUP_MAX,
          SUBGROUP_SCAN ->
          pe.kernel().groups().collective(builtin, arguments);
      case LANE_ID -> pe.kernel().groups().lane();
      case SUBGROUP_ANY, SUBGROUP_ALL, SUBGROUP_BALLOT ->
          pe.kernel().groups().vote(builtin, arguments);
      case SUBGROUP_SHUFFLE -> pe.kernel().groups().shuffle(arguments);
      default -> throw new IllegalArgumentException(builtin + " is no primitive");
    };
  }

  /** Has {@code reducer} reduce the array along the axis, in the {@code dtype} if there is one. */
  PartialValue reduce(
      Reduction reduction,
      Arguments<PartialValue> arguments,
      BiFunction<ArrayLike, @Nullable PartialValue, PartialValue> reducer) {
    ArrayLike array = array(arguments, 0);
    ScalarType type = reduction == Reduction.SUM ? accumulator(arguments, 2) : null;
    return type == null
        ? reducer.apply(array, arguments.values().get(1))
        : pe.scalars()
            .convert(
                reducer.apply(
                    (ArrayLike) pe.scalars().convert(array, type), arguments.values().get(1)),
                type);
  }

  static @Nullable ScalarType accumulator(Arguments<PartialValue> arguments, int index) {
    return arguments.has(index)
        ? ArrayArguments.accumulator(arguments, index, dtype(arguments, index))
        : null;
  }

  private static PartialValue type(PartialValue value) {
    Operand scalar = value.scalar();
    if (scalar == null && !value.equals(Static.NONE)) {
      throw ValueKinds.noScalarType(value.describe());
    }
    return scalar == null ? value : new Static(new TypeValue(scalar.type()));
  }

  private PartialValue length(PartialValue value) {
    return switch (value) {
      case ArrayLike array -> PartialValue.of(array.shape().getFirst());
      case PartialValue.Compound(Object kind, List<PartialValue> parts)
          when kind == PartialValue.Plain.TUPLE ->
          new Static((long) parts.size());
      case PartialValue.Compound table when RecordOperations.isTable(table) ->
          PartialValue.of(RecordOperations.length(table));
      case Static(Object known) -> new Static(pe.builtins().length(known));
      default -> throw Builtins.noLength(value.describe());
    };
  }

  private PartialValue range(Arguments<PartialValue> arguments) {
    Operand start =
        arguments.has(1)
            ? pe.scalars().integer(arguments.get(0), RangeValue.BOUND)
            : Constant.i64(0);
    Operand stop = pe.scalars().integer(arguments.get(1, arguments.get(0)), RangeValue.BOUND);
    Operand step = pe.views().step(arguments.values().get(2));
    return new PartialValue.Compound(
        PartialValue.Plain.RANGE,
        Stream.of(start, pe.views().count(start, stop, step), step).map(PartialValue::of).toList());
  }

  private PartialValue bitcast(PartialValue value, ScalarType to) {
    if (value instanceof ArrayLike array) {
      return pe.arrays().map(array, Operation.bitcast(array.type(), to));
    }
    Operand scalar = value.scalar();
    if (scalar == null) {
      throw Typing.misfit("bitcast", List.of(value.describe()));
    }
    return PartialValue.of(ir.apply(Operation.bitcast(scalar.type(), to), scalar));
  }

  static ArrayLike array(Arguments<PartialValue> arguments, int index) {
    if (arguments.get(index) instanceof ArrayLike array) {
      return array;
    }
    throw arguments.misfit(index, "an array", arguments.get(index).describe());
  }

  static ScalarType dtype(Arguments<PartialValue> arguments, int index) {
    if (arguments.get(index, new Static(new TypeValue(ScalarType.F64)))
        instanceof Static(TypeValue type)) {
      return type.type();
    }
    throw ArrayArguments.notType(arguments, index, arguments.get(index).describe());
  }
}
