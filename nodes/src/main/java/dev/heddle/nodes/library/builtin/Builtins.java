package dev.heddle.nodes.library.builtin;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Storage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.array.ActiveScalars;
import dev.heddle.nodes.library.array.ArrayArguments;
import dev.heddle.nodes.library.array.AsArray;
import dev.heddle.nodes.library.array.ConcreteReals;
import dev.heddle.nodes.library.array.Constructors;
import dev.heddle.nodes.library.array.Containers;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.array.HigherOrderCall;
import dev.heddle.nodes.library.array.LibraryCallSite;
import dev.heddle.nodes.library.array.MapFunctions;
import dev.heddle.nodes.library.array.Operators;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.library.array.Reductions;
import dev.heddle.nodes.library.array.Scans;
import dev.heddle.nodes.library.array.Sorting;
import dev.heddle.nodes.library.array.Tables;
import dev.heddle.nodes.library.complex.ComplexBuiltins;
import dev.heddle.nodes.library.derivative.TracedFiles;
import dev.heddle.nodes.library.element.ElementArguments;
import dev.heddle.nodes.library.files.FileLoading;
import dev.heddle.nodes.library.files.FileSaving;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.LibraryFile;
import dev.heddle.nodes.runtime.WorkItem;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.BuiltinDefinition;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.HeldStorages;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.Sequences;
import dev.heddle.nodes.value.Topic;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names the builtins, and runs them. */
public final class Builtins {
  private static final long EPOCH = System.nanoTime();

  private final ContextState state;
  private final Console console;
  private final Fusion fusion;
  private final Foreign foreign;
  private final FileLoading loading;
  private final FileSaving saving;

  private final Intrinsics intrinsics;
  private boolean hasWarnedOfBytes;

  public Builtins(
      ContextState state,
      Console console,
      Fusion fusion,
      Foreign foreign,
      FileLoading loading,
      FileSaving saving) {
    this.state = state;
    this.console = console;
    this.fusion = fusion;
    this.foreign = foreign;
    this.loading = loading;
    this.saving = saving;
    intrinsics = new Intrinsics(fusion);
  }

  /** Every name that a program has without defining it. */
  public static Map<String, Object> all(String[] arguments) {
    Map<String, Object> all = new HashMap<>();
    for (ScalarType type : ScalarType.values()) {
      all.put(type.toString(), new TypeValue(type));
    }
    for (ComplexType type : ComplexType.values()) {
      all.put(type.toString(), type);
    }
    for (Reduction reduction : Reduction.values()) {
      all.put(reduction.toString(), new ReductionFunction(reduction));
    }
    for (Op op : Op.values()) {
      if (op.isFunction()) {
        all.put(op.spelling(), new ScalarFunction(op));
      }
    }
    for (AtomicOp op : AtomicOp.values()) {
      all.put(op.spelling(), new AtomicFunction(op));
    }
    for (Builtin builtin : Builtin.values()) {
      all.put(builtin.toString(), builtin);
    }
    for (LibraryFile.Name name : LibraryFile.names()) {
      all.put(name.name(), name);
    }
    for (Predefined constant : Predefined.values()) {
      all.put(constant.toString(), constant.value(arguments));
    }
    return all;
  }

  /** Calls anything but a closure or a kernel. The arguments may be literals. */
  @TruffleBoundary
  public Object call(Object written, Object[] given, LibraryCallSite site, CallStack stack) {
    if (written instanceof Intrinsic intrinsic) {
      return intrinsics.apply(
          intrinsic, Arrays.stream(given).map(Scalars::withDefaultType).toList(), stack);
    }
    List<String> names = site.names();
    if (Foreign.is(written)) {
      return foreign.call(written, given, names);
    }
    Object callee = Signatures.meaning(written, given.length, names);
    Parameters parameters = Signatures.of(callee);
    if (parameters == null) {
      throw ValueKinds.cannotBe(ValueKinds.of(callee), "called");
    }
    if (callee instanceof ScalarFunction(Op op)) {
      return Signatures.applyScalar(
          op,
          parameters.bind(List.of(given), names).given(),
          Literal.class::isInstance,
          operands -> Operators.apply(fusion, op, operands));
    }
    Arguments<Object> arguments = parameters.bind(List.of(given), names);
    Object extended =
        !LibraryForms.concerns(callee)
            ? null
            : new LibraryForms<>(new Interpretation(fusion, site))
                .call(callee, arguments, plain -> callPlain(callee, plain, site, stack));
    return extended != null ? extended : callPlain(callee, arguments, site, stack);
  }

  private Object callPlain(
      Object callee, Arguments<Object> arguments, LibraryCallSite site, CallStack stack) {
    ConcreteReals reals = new ConcreteReals(fusion);
    if (ComplexBuiltins.take(reals, callee, arguments.given())) {
      return new ComplexBuiltins<>(
              reals,
              callee,
              arguments,
              (builtin, parts) ->
                  call(
                      builtin,
                      parts.map(part ->
                          Scalars.withDefaultType(fuses(builtin) ? part : fusion.force(part))),
                      site,
                      stack))
          .call();
    }
    return call(callee, arguments.map(Scalars::withDefaultType), site, stack);
  }

  private Object call(
      Object callee, Arguments<Object> arguments, LibraryCallSite site, CallStack stack) {
    return switch (callee) {
      case TypeValue to -> ActiveScalars.convert(fusion, arguments.get(0), to.type());
      case ReductionFunction function -> Reductions.reduce(fusion, function.reduction(), arguments);
      case AtomicFunction function ->
          GroupBuiltins.atomic(workItem(arguments), function.op(), arguments);
      case Builtin builtin when builtin.definition() instanceof BuiltinDefinition.InPrelude ->
          callPrelude(builtin, arguments, site, stack);
      default -> call((Builtin) callee, arguments, site.span());
    };
  }

  /** The prelude's function suits one work-item, so ordinary code has a quicker way to some. */
  private Object callPrelude(
      Builtin builtin, Arguments<Object> arguments, LibraryCallSite site, CallStack stack) {
    List<@Nullable Object> checked =
        PreludeBuiltins.checked(builtin, arguments, PreludeBuiltins.Concrete.VALUES);
    HigherOrderCall call =
        state.workItem() == null
            ? new HigherOrderCall(fusion, builtin.toString(), site, stack)
            : null;
    try {
      return switch (builtin) {
        case ONES ->
            Constructors.full(
                ArrayArguments.shape(arguments, 0),
                Operators.convert(1L, ArrayArguments.dtype(arguments, 1)));
        case CUMSUM -> Scans.cumsum(fusion, arguments);
        case ARGSORT -> Sorting.places(fusion, ArrayArguments.array(arguments, 0));
        case SORT ->
            fusion.traced().holdsActive(arguments.get(0))
                ? fusion
                    .prelude()
                    .function("derivatives.hed", "sorted_with_slope")
                    .call(arguments.get(0))
                : Sorting.sorted(fusion, ArrayArguments.array(arguments, 0));
        default -> {
          Object launched = call == null ? null : launch(builtin, arguments, call);
          yield launched != null
              ? launched
              : PreludeBuiltins.function(fusion.prelude(), builtin)
                  .callFrom(site.node(), checked.toArray());
        }
      };
    } catch (HeddleException e) {
      e.error().leaving(builtin.toString(), site.span());
      throw e;
    }
  }

  /** Null unless the builtin launches kernels with a function of the user's. */
  private static @Nullable Object launch(
      Builtin builtin, Arguments<Object> arguments, HigherOrderCall call) {
    return switch (builtin) {
      case TABULATE -> MapFunctions.tabulate(arguments, call);
      case MAP -> MapFunctions.map(arguments, call);
      case REDUCE -> Scans.reduce(arguments, call);
      case SCAN -> Scans.scan(arguments, call);
      default -> null;
    };
  }

  /** Whether it takes {@link DeferredArray} arguments. */
  public static boolean fuses(@Nullable Object callee) {
    return callee instanceof ScalarFunction
        || ComplexBuiltins.isOwn(callee)
        || callee instanceof TypeValue
        || callee instanceof ReductionFunction
        || callee == Builtin.BITCAST
        || callee == Builtin.COPY
        || callee == Builtin.DOT;
  }

  /** Whether no array can change while it runs. */
  public static boolean onlyReads(@Nullable Object callee) {
    return fuses(callee) || (callee instanceof Builtin builtin && onlyReads(builtin));
  }

  private static boolean onlyReads(Builtin builtin) {
    return switch (builtin) {
      case STR,
          FAIL,
          LIST,
          PUSH,
          POP,
          FIELDS,
          TYPE,
          LEN,
          RANGE,
          ROUND_UP,
          ZEROS,
          ONES,
          FULL,
          ZEROS_LIKE,
          ARANGE,
          LINSPACE,
          RESHAPE,
          CONCAT,
          BYTES,
          SORT,
          ARGSORT,
          CUMSUM,
          PRINT,
          ASSERT ->
          true;
      default -> false;
    };
  }

  @TruffleBoundary
  public double clock() {
    fusion.kernels().launches().finish();
    return (double) (System.nanoTime() - EPOCH) / 1e9;
  }

  /** For a builtin that is defined in Java. */
  public Object call(Builtin builtin, Arguments<Object> arguments, Span site) {
    return switch (builtin) {
      case PRINT -> print(arguments.given());
      case STR -> Display.text(arguments.get(0));
      case ASSERT -> check(arguments);
      case FAIL -> throw HeddleError.value(Display.text(arguments.get(0)));
      case LIST -> new ListValue(arguments.given());
      case PUSH -> {
        fusion.traced().noteChanged(Containers.list(arguments));
        yield Containers.push(arguments);
      }
      case POP -> Containers.list(arguments).pop();
      case TUPLE -> Containers.tuple(foreign, arguments);
      case RECORD -> Containers.record(foreign, arguments);
      case FIELDS -> Containers.fields(arguments);
      case TABLE -> Tables.of(fusion, foreign, arguments);
      case CLOCK -> Double.valueOf(clock());
      case TYPE -> type(arguments.get(0));
      case LEN -> Long.valueOf(length(arguments.get(0)));
      case RANGE ->
          RangeValue.of(arguments.get(0), arguments.values().get(1), arguments.get(2, 1L));
      case BITCAST ->
          Elementwise.bitcast(fusion, arguments.get(0), ArrayArguments.dtype(arguments, 1));

      case ZEROS ->
          new ArrayValue(
              NdArray.zeros(
                  ArrayArguments.dtype(arguments, 1), ArrayArguments.shape(arguments, 0)));
      case FULL -> Constructors.full(ArrayArguments.shape(arguments, 0), arguments.get(1));
      case COPY ->
          ArrayArguments.deferred(arguments, 0).with(ArrayArguments.deferred(arguments, 0).term());
      case ARANGE -> Constructors.arange(fusion, arguments);
      case LINSPACE -> Constructors.linspace(fusion, arguments);
      case RESHAPE -> Constructors.reshape(fusion, arguments);
      case CONCAT -> Constructors.concat(fusion, arguments);
      case BYTES -> Constructors.bytes(arguments);
      case ASARRAY -> asArray(arguments);
      case FREE -> free(arguments);
      case LOAD, LOAD_TABLE -> {
        TracedFiles.beforeLoad(fusion, arguments.get(0));
        yield builtin == Builtin.LOAD ? loading.load(arguments) : loading.loadTable(arguments);
      }
      case READ_TEXT -> loading.readText(arguments);
      case SAVE -> {
        Object saved = saving.save(arguments);
        TracedFiles.afterSave(fusion, arguments.get(0), arguments.get(1));
        yield saved;
      }
      case WRITE_TEXT -> saving.writeText(arguments);
      case VIA -> ElementArguments.via(arguments);
      case WHOLE -> ElementArguments.whole(arguments);
      case DOT ->
          Products.dot(
              fusion,
              "dot",
              arguments.get(0),
              arguments.get(1),
              arguments.has(2)
                  ? ArrayArguments.accumulator(arguments, 2, ArrayArguments.dtype(arguments, 2))
                  : null);
      default -> {
        if (builtin.declaration().topic() != Topic.GROUPS) {
          throw new IllegalArgumentException(builtin + " is defined in the prelude");
        }
        yield GroupBuiltins.call(workItem(arguments), builtin, arguments, site);
      }
    };
  }

  private Object free(Arguments<Object> arguments) {
    Object given = arguments.get(0);
    Storage[] blocks =
        ComplexValue.isArray(given)
            ? HeldStorages.of(given)
            : new Storage[] {ArrayArguments.array(arguments, 0).storage()};
    blocks[0].checkUsable();
    Stream.of(blocks).forEach(fusion.traced()::beforeFree);
    Stream.of(blocks).forEach(Storage::free);
    return None.VALUE;
  }

  private Object print(List<Object> values) {
    WorkItem item = state.workItem();
    if (item == null) {
      console.printValues(values);
    } else {
      item.print(Display.line(values));
    }
    return None.VALUE;
  }

  private static Object check(Arguments<Object> arguments) {
    if (!(arguments.get(0) instanceof Boolean holds)) {
      throw ValueKinds.notCondition(ValueKinds.of(arguments.get(0)));
    }
    if (!holds) {
      throw ValueKinds.failedAssertion(arguments.has(1) ? Display.text(arguments.get(1)) : null);
    }
    return None.VALUE;
  }

  public static Object type(Object value) {
    if (value instanceof ComplexValue complex && complex.rank() == 0) {
      return complex.type();
    }
    ScalarType type = Scalars.typeOf(ActiveScalar.plain(value));
    if (type == null && value != None.VALUE) {
      CompilerDirectives.transferToInterpreter();
      throw ValueKinds.noScalarType(ValueKinds.of(value));
    }
    return type == null ? value : new TypeValue(type);
  }

  public long length(Object value) {
    if (value instanceof ArrayValue array) {
      return array.data().length(0);
    }
    return value instanceof TupleValue tuple ? tuple.elements().length : otherLength(value);
  }

  @TruffleBoundary
  private long otherLength(Object value) {
    if (value instanceof String text) {
      return text.codePointCount(0, text.length());
    }
    if (Sequences.is(value) && !(value instanceof RangeValue)) {
      return Sequences.count(value);
    }
    if (Foreign.hasItems(value)) {
      return foreign.length(value);
    }
    throw noLength(ValueKinds.of(value));
  }

  public static HeddleError noLength(String found) {
    return ValueKinds.expected(
        "the argument of `len`", "an array, a tuple, a list, a table or a string", found);
  }

  private WorkItem workItem(Arguments<Object> arguments) {
    WorkItem item = state.workItem();
    if (item == null) {
      throw Misuse.outsideKernel(arguments.parameters().function());
    }
    return item;
  }

  private Object asArray(Arguments<Object> arguments) {
    long[] shape = arguments.has(2) ? ArrayArguments.shape(arguments, 2) : null;
    if (arguments.get(1, None.VALUE) instanceof ComplexType complex) {
      return AsArray.complex(fusion, foreign, arguments.get(0), complex, shape);
    }
    ScalarType type = arguments.has(1) ? ArrayArguments.dtype(arguments, 1) : null;
    Object array = AsArray.of(fusion, foreign, arguments.get(0), type, shape);
    if (!hasWarnedOfBytes
        && type != null
        && arguments.get(0) instanceof ArrayValue given
        && AsArray.looksLikeConversion(given.data().type(), type)) {
      hasWarnedOfBytes = true;
      console.warn(
          null,
          "`asarray` reads the bytes of Java's "
              + given.data().type()
              + " elements as "
              + type
              + ", and does not convert them",
          "`" + type + "(x)` converts");
    }
    return array;
  }
}
