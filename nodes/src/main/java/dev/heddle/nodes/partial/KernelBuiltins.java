package dev.heddle.nodes.partial;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.array.ArrayArguments;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.builtin.Signatures;
import dev.heddle.nodes.library.fusion.Formula;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.partial.Partial.ArrayLike;
import dev.heddle.nodes.partial.Partial.Static;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Definition;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.stream.Stream;

/** Calls of builtins in kernel code. Only primitives have a definition of their own here. */
final class KernelBuiltins {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  KernelBuiltins(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  static HeddleError noLaunch() {
    return HeddleError.rule("a kernel cannot launch a kernel")
        .withHint("make the inner one a `fn`");
  }

  Partial call(Object written, List<Partial> given, List<String> names) {
    if (written instanceof Formula formula) {
      return new LibraryCalls(pe, ir).formula(formula, pe.calls().settled(given));
    }
    if (written instanceof Intrinsic intrinsic) {
      return new LibraryCalls(pe, ir).intrinsic(intrinsic, pe.calls().settled(given));
    }
    Object callee = Signatures.meaning(written, given.size(), names);
    Parameters parameters = Signatures.of(callee);
    if (parameters == null) {
      throw callee instanceof KernelValue
          ? noLaunch()
          : ValueKinds.cannotBe(ValueKinds.of(callee), "called");
    }
    if (callee instanceof ScalarFunction(Op op)) {
      return Signatures.applyScalar(
          op,
          parameters.bind(given, names).given(),
          Partial::isLiteral,
          operands -> pe.scalars().operate(op, operands));
    }
    List<Partial> settled = pe.calls().settled(given);
    if (callee instanceof TypeValue to) {
      return pe.scalars().convert(parameters.bind(settled, names).get(0), to.type());
    }
    // Messages record a polymorphic value as it is.
    if (callee == Builtin.PRINT || callee == Builtin.ASSERT || callee == Builtin.STR) {
      return call((Builtin) callee, parameters.bind(settled, names));
    }
    return pe.flow()
        .dispatch(
            settled,
            typed -> {
              Arguments<Partial> arguments = parameters.bind(typed, names);
              return switch (callee) {
                case ReductionFunction function ->
                    new ArrayReductions(pe, ir)
                        .reduce(
                            function.reduction(), array(arguments, 0), arguments.values().get(1));
                case AtomicFunction function -> pe.groups().atomic(function.op(), arguments);
                default -> call((Builtin) callee, arguments);
              };
            });
  }

  private Partial call(Builtin builtin, Arguments<Partial> arguments) {
    return switch (builtin.definition()) {
      case Definition.InPrelude _ -> new LibraryCalls(pe, ir).call(builtin, arguments);
      case Definition.Native.PRIMITIVE -> primitive(builtin, arguments);
      case Definition.Native.PRECOMPUTED ->
          new PrivateArrays(pe, ir).precomputed(builtin, arguments);
      case Definition.Native.HOST_ONLY ->
          throw HeddleError.rule("`" + builtin + "` cannot be used in a kernel");
    };
  }

  private Partial primitive(Builtin builtin, Arguments<Partial> arguments) {
    PrivateArrays arrays = new PrivateArrays(pe, ir);
    return switch (builtin) {
      case PRINT -> pe.messages().print(arguments.given());
      case STR -> pe.messages().text(List.of(pe.arrays().stored(arguments.get(0))), List.of(""));
      case ASSERT ->
          pe.messages()
              .assertion(pe.expressions().truth(arguments.get(0)), arguments.values().get(1));
      case TYPE -> type(arguments.get(0));
      case LEN -> length(arguments.get(0));
      case RANGE -> range(arguments);
      case BITCAST -> bitcast(arguments.get(0), dtype(arguments, 1));

      case ZEROS ->
          arrays.full(
              arrays.shape(arguments.get(0)), Partial.of(new Constant(dtype(arguments, 1), 0)));
      case FULL -> arrays.full(arrays.shape(arguments.get(0)), arguments.get(1));
      case COPY -> pe.arrays().lazy(array(arguments, 0));

      case RESHAPE ->
          arrays.reshape(
              (Partial.View) pe.arrays().stored(array(arguments, 0)),
              arrays.shape(arguments.get(1)));
      case CONCAT ->
          arrays.concat(
              array(arguments, 0),
              array(arguments, 1),
              pe.scalars().staticInteger(arguments.get(2, new Static(0L)), "an axis"));
      case DOT -> new ArrayReductions(pe, ir).dot("dot", arguments.get(0), arguments.get(1));
      case LOCAL_ID, GROUP_ID, GROUP_SIZE, NUM_GROUPS, RANGE_SIZE ->
          pe.groups()
              .geometry(
                  builtin,
                  pe.scalars().staticInteger(arguments.get(0, new Static(0L)), "a dimension"));
      case SHARED -> pe.groups().shared(dtype(arguments, 1), arrays.shape(arguments.get(0)));
      case BARRIER -> pe.groups().barrier();
      case GROUP_SUM, GROUP_MIN, GROUP_MAX, GROUP_SCAN ->
          pe.groups().collective(builtin, arguments);
      default -> throw new IllegalArgumentException(builtin + " is no primitive");
    };
  }

  private static Partial type(Partial value) {
    Operand scalar = value.scalar();
    if (scalar == null && !value.equals(Static.NONE)) {
      throw ValueKinds.noScalarType(value.describe());
    }
    return scalar == null ? value : new Static(new TypeValue(scalar.type()));
  }

  private Partial length(Partial value) {
    return switch (value) {
      case ArrayLike array -> Partial.of(array.shape().getFirst());
      case Partial.Compound(Object kind, List<Partial> parts) when kind == Partial.Plain.TUPLE ->
          new Static((long) parts.size());
      case Static(Object known) -> new Static(pe.builtins().length(known));
      default -> throw Builtins.noLength(value.describe());
    };
  }

  private Partial range(Arguments<Partial> arguments) {
    Operand start =
        arguments.has(1)
            ? pe.scalars().integer(arguments.get(0), RangeValue.BOUND)
            : Constant.i64(0);
    Operand stop = pe.scalars().integer(arguments.get(1, arguments.get(0)), RangeValue.BOUND);
    Operand step = pe.views().step(arguments.values().get(2));
    return new Partial.Compound(
        Partial.Plain.RANGE,
        Stream.of(start, pe.views().count(start, stop, step), step).map(Partial::of).toList());
  }

  private Partial bitcast(Partial value, ScalarType to) {
    if (value instanceof ArrayLike array) {
      return pe.arrays().map(array, Operation.bitcast(array.type(), to));
    }
    Operand scalar = value.scalar();
    if (scalar == null) {
      throw Typing.misfit("bitcast", List.of(value.describe()));
    }
    return Partial.of(ir.apply(Operation.bitcast(scalar.type(), to), scalar));
  }

  private static ArrayLike array(Arguments<Partial> arguments, int index) {
    if (arguments.get(index) instanceof ArrayLike array) {
      return array;
    }
    throw arguments.misfit(index, "an array", arguments.get(index).describe());
  }

  private static ScalarType dtype(Arguments<Partial> arguments, int index) {
    if (arguments.get(index, new Static(new TypeValue(ScalarType.F64)))
        instanceof Static(TypeValue type)) {
      return type.type();
    }
    throw ArrayArguments.notType(arguments, index, arguments.get(index).describe());
  }
}
