package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Constructors;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.builtin.LibraryForms;
import dev.heddle.nodes.library.builtin.Signatures;
import dev.heddle.nodes.library.complex.ComplexBuiltins;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TypeValue;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call in ordinary code of anything but a known closure. The interpreter makes it, unless the
 * builtin has native code.
 */
final class UnitBuiltins {
  private static final Representation DATA = new Representation.Boxed(Representation.Content.DATA);

  private static final Set<Object> NATIVE_BY_PARTS =
      Set.of(Builtin.LEN, Builtin.TYPE, Builtin.ZEROS_LIKE, Builtin.RESHAPE);

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final List<String> names;
  private final PartialValue callee;
  private final Callbacks.Fallback fallback;

  UnitBuiltins(UnitEvaluator pe, IrBuilder ir, CallNode node, PartialValue callee) {
    this.pe = pe;
    this.ir = ir;
    this.callee = callee;
    names = node.names();
    Fusion fusion = pe.fusion();
    boolean isKernel =
        callee instanceof PartialValue.Opaque box && box.content() == Representation.Content.KERNEL;
    Parameters parameters =
        callee instanceof PartialValue.Static(Object known) ? Signatures.of(known) : null;
    String label =
        parameters != null
            ? "`" + parameters.function() + "`"
            : callee instanceof PartialValue.Compound(FunctionCode code, var _)
                ? "`" + code.name() + "`"
                : isKernel ? "a launch" : "a call";
    fallback =
        new Callbacks.Fallback(
            label,
            (values, stack) ->
                Scalars.withDefaultType(
                    fusion.force(
                        node.invoke(
                            stack,
                            Objects.requireNonNull(values[0]),
                            List.of(values).subList(1, values.length).toArray()))),
            this::resultOf);
  }

  PartialValue call(List<PartialValue> given) {
    if (!(callee instanceof PartialValue.Static(Object written))) {
      return pe.host().call(fallback, withCallee(given));
    }
    if (written instanceof Intrinsic intrinsic) {
      return pe.host()
          .operate(
              withCallee(given),
              fallback,
              typed ->
                  new LibraryCalls(pe, ir)
                      .intrinsic(
                          intrinsic, pe.calls().withDefaultTypes(typed.subList(1, typed.size()))));
    }
    Object function = Signatures.meaning(written, given.size(), names);
    Parameters parameters = Signatures.of(function);
    if (parameters == null) {
      throw pe.host().fail(fallback, withCallee(given));
    }
    if (function instanceof ScalarFunction(Op op)) {
      return Signatures.applyScalar(
          op,
          parameters.bind(given, names).given(),
          PartialValue::isLiteral,
          operands -> pe.scalars().operate(op, operands));
    }
    if (function instanceof AtomicFunction) {
      throw new Refusal("it calls `" + parameters.function() + "`, which works only in a kernel");
    }
    List<PartialValue> arguments =
        ComplexBuiltins.isOwn(function)
            ? given
            : pe.calls()
                .withDefaultTypes(
                    Builtins.fuses(function)
                        ? given
                        : given.stream().map(pe.arrays()::stored).toList());
    if (function == Builtin.ASSERT) {
      pe.host()
          .failUnless(
              pe.expressions().truth(parameters.bind(arguments, names).get(0)),
              fallback,
              withCallee(arguments));
      return PartialValue.Static.NONE;
    }
    if (function == Builtin.FAIL) {
      throw pe.host().fail(fallback, withCallee(arguments));
    }
    if (function == Builtin.PRINT || function == Builtin.STR) {
      return pe.host().call(fallback, withCallee(arguments));
    }
    return pe.host()
        .operate(
            withCallee(arguments),
            fallback,
            typed -> {
              Arguments<PartialValue> bound =
                  parameters.bind(typed.subList(1, typed.size()), names);
              if (LibraryForms.concerns(function)
                  && typed.stream().anyMatch(Callbacks::hasUnknown)) {
                return null;
              }
              PartialValue extended =
                  new LibraryForms<>(new LibraryCalls(pe, ir))
                      .call(
                          function,
                          bound,
                          plain -> Objects.requireNonNull(anyDirect(function, plain, typed)));
              return extended != null ? extended : anyDirect(function, bound, typed);
            });
  }

  /**
   * The interpreter makes the call for those kinds of arguments for which {@code direct} gives
   * null.
   */
  PartialValue callOr(
      List<PartialValue> given, Function<List<PartialValue>, @Nullable PartialValue> direct) {
    return pe.host()
        .operate(
            withCallee(given), fallback, typed -> direct.apply(typed.subList(1, typed.size())));
  }

  /** A builtin that may need the interpreter for a real array is left to it for a complex one. */
  private @Nullable PartialValue anyDirect(
      Object function, Arguments<PartialValue> arguments, List<PartialValue> operands) {
    ComplexOperations complex = new ComplexOperations(pe, ir);
    if (!ComplexBuiltins.take(complex, function, arguments.given())) {
      return direct(function, arguments, operands);
    }
    if (function == Builtin.ZEROS
        && arguments.get(1, PartialValue.Static.NONE)
            instanceof PartialValue.Static(ComplexType type)) {
      List<Operand> shape =
          new UnitConstructors(pe, ir, fallback, operands).lengths(arguments.get(0));
      pe.memory().checkShape(shape);
      return new PartialValue.Compound(
          new PartialValue.Complex(type, shape.size()),
          pe.arrays().allocateParts(type.part(), shape, true));
    }
    boolean isNative =
        (Builtins.fuses(function) || NATIVE_BY_PARTS.contains(function))
            && operands.stream().noneMatch(Callbacks::hasUnknown);
    return isNative
        ? complex.call(
            function,
            arguments,
            (builtin, parts) ->
                builtin == Builtin.RESHAPE
                    ? reshapePart(parts)
                    : Objects.requireNonNull(direct(builtin, parts, operands)))
        : null;
  }

  /** Where that needs the interpreter, it gets this part alone. */
  private PartialValue reshapePart(Arguments<PartialValue> part) {
    Fusion fusion = pe.fusion();
    Parameters parameters = part.parameters();
    Callbacks.Fallback reshape =
        new Callbacks.Fallback(
            "`reshape`",
            (values, _) ->
                Constructors.reshape(fusion, new Arguments<>(parameters, Arrays.asList(values))));
    UnitConstructors arrays = new UnitConstructors(pe, ir, reshape, part.given());
    return arrays.reshape(view(part, 0), arrays.lengths(part.get(1)));
  }

  private List<PartialValue> withCallee(List<PartialValue> arguments) {
    return Stream.concat(Stream.of(callee), arguments.stream()).toList();
  }

  /** Null where there is no native code. */
  private @Nullable PartialValue direct(
      Object function, Arguments<PartialValue> arguments, List<PartialValue> operands) {
    if (function instanceof TypeValue(ScalarType to)) {
      return arguments.get(0).isText() ? null : pe.scalars().convert(arguments.get(0), to);
    }
    if (function instanceof ReductionFunction(Reduction reduction)) {
      return new KernelBuiltins(pe, ir)
          .reduce(
              reduction,
              arguments,
              (array, axis) -> new FusedReductions(pe, ir).reduce(reduction, array, axis));
    }
    Builtin builtin = (Builtin) function;
    UnitConstructors arrays = new UnitConstructors(pe, ir, fallback, operands);
    UnitSequences sequences = new UnitSequences(pe, ir, fallback, operands);
    return switch (builtin) {
      case TYPE, LEN, RANGE, BITCAST, FIELDS ->
          new KernelBuiltins(pe, ir).primitive(builtin, arguments);
      case ZEROS_LIKE, ROUND_UP, STOP_GRADIENT -> new LibraryCalls(pe, ir).call(builtin, arguments);
      case ZEROS ->
          arrays.zeros(arrays.lengths(arguments.get(0)), KernelBuiltins.dtype(arguments, 1));
      case ONES ->
          arrays.full(
              arrays.lengths(arguments.get(0)),
              PartialValue.of(ir.convert(Constant.i64(1), KernelBuiltins.dtype(arguments, 1))));
      case FULL -> arrays.full(arrays.lengths(arguments.get(0)), arguments.get(1));
      case COPY -> pe.arrays().fused(KernelBuiltins.array(arguments, 0));
      case ARANGE -> arrays.arange(arguments);
      case RESHAPE -> arrays.reshape(view(arguments, 0), arrays.lengths(arguments.get(1)));
      case CONCAT ->
          arrays.concat(
              view(arguments, 0),
              view(arguments, 1),
              pe.scalars().staticInteger(arguments.get(2, new PartialValue.Static(0L)), "an axis"));
      case SORT -> sequences.sorted(view(arguments, 0));
      case ARGSORT -> sequences.places(view(arguments, 0));
      case CUMSUM ->
          view(arguments, 0).type().isHalf()
              ? null
              : sequences.runningSums(view(arguments, 0), arguments.values().get(1));
      case DOT ->
          new FusedReductions(pe, ir)
              .dot(
                  "dot",
                  arguments.get(0),
                  arguments.get(1),
                  KernelBuiltins.accumulator(arguments, 2));
      default -> null;
    };
  }

  private static View view(Arguments<PartialValue> arguments, int index) {
    return (View) KernelBuiltins.array(arguments, index);
  }

  /** Of the interpreter's call. Null if it is not known. */
  private @Nullable Representation resultOf(List<PartialValue> operands) {
    if (callee instanceof PartialValue.Opaque box
        && box.content() == Representation.Content.KERNEL) {
      pe.facts().add(UnitResidual.Trait.LAUNCHES);
      return Representation.NONE;
    }
    if (!(callee instanceof PartialValue.Static(Object function))) {
      return pe.host().onForeign(operands);
    }
    PartialValue first =
        operands.size() > 1 && names.size() < operands.size() - 1
            ? operands.get(1)
            : PartialValue.Static.NONE;
    if (function instanceof TypeValue(ScalarType to)
        && (first.isText()
            || WordLayout.of(first)
                .equals(new Representation.Boxed(Representation.Content.STRING)))) {
      return new Representation.Scalar(to);
    }
    if (function == Intrinsic.INTERPRETED) {
      return Representation.NONE;
    }
    if (function == Intrinsic.REMEMBERED) {
      return vectorOf(operands.getLast());
    }
    if (function instanceof ComplexType) {
      return DATA;
    }
    if (function == Builtin.FREE) {
      pe.facts().add(UnitResidual.Trait.FREES);
    }
    return function instanceof Builtin builtin
        ? switch (builtin) {
          case PRINT, SAVE, WRITE_TEXT, FREE, PUSH -> Representation.NONE;
          case LIST -> new Representation.Boxed(Representation.Content.LIST);
          case TUPLE, RECORD, TABLE -> pe.host().onForeign(List.of(first));
          case STR, READ_TEXT -> new Representation.Boxed(Representation.Content.STRING);
          case CLOCK -> new Representation.Scalar(ScalarType.F64);
          case LEN, ROUND_UP -> new Representation.Scalar(ScalarType.I64);
          case BYTES -> Representation.Array.fresh(ScalarType.U8, 1);
          case SORT ->
              first instanceof View array
                  ? Representation.Array.fresh(array.type(), array.rank())
                  : DATA;
          case ARGSORT ->
              first instanceof View array
                  ? Representation.Array.fresh(ScalarType.I64, array.rank())
                  : DATA;
          case CUMSUM ->
              first instanceof View array && (operands.size() == 2 || array.rank() == 1)
                  ? Representation.Array.fresh(Reduction.SUM.result(array.type()), 1)
                  : DATA;
          case ZEROS,
              ONES,
              FULL,
              ZEROS_LIKE,
              COPY,
              ARANGE,
              LINSPACE,
              TABULATE,
              RESHAPE,
              CONCAT,
              MAP,
              SCAN,
              VIA,
              WHOLE ->
              DATA;
          case ASARRAY -> {
            pe.host().onForeign(List.of(first));
            yield DATA;
          }
          default -> null;
        }
        : null;
  }

  private static Representation vectorOf(PartialValue type) {
    return switch (type) {
      case PartialValue.Static(TypeValue(ScalarType real)) -> Representation.Array.fresh(real, 1);
      case PartialValue.Static(ComplexType complex) ->
          new Representation.Parts(
              new PartialValue.Complex(complex, 1),
              Collections.nCopies(
                  2,
                  new Representation.Array(
                      complex.part(), List.of(Representation.ANY_LENGTH), false, false)));
      default -> DATA;
    };
  }
}
