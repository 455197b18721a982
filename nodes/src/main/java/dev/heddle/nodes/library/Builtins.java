package dev.heddle.nodes.library;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Slice;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.call.CallNode;
import dev.heddle.nodes.call.Trail;
import dev.heddle.nodes.element.ElementArguments;
import dev.heddle.nodes.files.ArrayFiles;
import dev.heddle.nodes.fusion.Caller;
import dev.heddle.nodes.fusion.Deferred;
import dev.heddle.nodes.fusion.Intrinsic;
import dev.heddle.nodes.interop.AsArray;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.launch.WorkItem;
import dev.heddle.nodes.operator.Operators;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.Kinds;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Names the builtins, and runs them. */
public final class Builtins {
  private static final long EPOCH = System.nanoTime();

  private Builtins() {}

  /** Every name that a program has without defining it. */
  public static Map<String, Object> all(String[] arguments) {
    Map<String, Object> all = new HashMap<>();
    for (ScalarType type : ScalarType.values()) {
      all.put(type.toString(), new TypeValue(type));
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
    for (Predefined constant : Predefined.values()) {
      all.put(constant.toString(), constant.value(arguments));
    }
    return all;
  }

  /** Calls anything but a closure or a kernel. The arguments may be literals. */
  @TruffleBoundary
  public static Object call(Object written, Object[] given, CallNode site, Trail trail) {
    if (written instanceof Intrinsic intrinsic) {
      return intrinsic.apply(given[0]);
    }
    List<String> names = site.names();
    if (Foreign.is(written)) {
      return Foreign.call(written, given, names);
    }
    Object callee = Signatures.meaning(written, given.length, names);
    Parameters parameters = Signatures.of(callee);
    if (parameters == null) {
      throw Kinds.cannotBe(Kinds.of(callee), "called");
    }
    if (callee instanceof ScalarFunction(Op op)) {
      return Signatures.applyScalar(
          op,
          parameters.bind(List.of(given), names).given(),
          Literal.class::isInstance,
          operands -> Operators.apply(op, operands));
    }
    Arguments<Object> arguments =
        parameters.bind(Arrays.stream(given).map(Scalars::settle).toList(), names);
    return switch (callee) {
      case TypeValue to -> Operators.convert(arguments.get(0), to.type());
      case ReductionFunction function -> Reductions.reduce(function.reduction(), arguments);
      case AtomicFunction function -> GroupBuiltins.atomic(function.op(), arguments);
      default -> callWithFunction((Builtin) callee, arguments, site, trail);
    };
  }

  private static Object callWithFunction(
      Builtin builtin, Arguments<Object> arguments, CallNode site, Trail trail) {
    return switch (builtin) {
      case TABULATE -> Functions.tabulate(arguments, new Caller("tabulate", site, trail));
      case MAP -> Functions.map(arguments, new Caller("map", site, trail));
      case REDUCE -> Scans.reduce(arguments, new Caller("reduce", site, trail));
      case SCAN -> Scans.scan(arguments, new Caller("scan", site, trail));
      default -> call(builtin, arguments, site.span());
    };
  }

  /** Whether it takes {@link Deferred} arguments. */
  public static boolean fuses(@Nullable Object callee) {
    return callee instanceof ScalarFunction
        || callee instanceof TypeValue
        || callee instanceof ReductionFunction
        || callee == Builtin.BITCAST
        || callee == Builtin.COPY
        || callee == Builtin.DOT;
  }

  /** Whether no array can change while it runs. */
  public static boolean onlyReads(Builtin builtin) {
    return switch (builtin) {
      case STR,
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
  public static double clock() {
    HeddleContext.get(null).launcher().finish();
    return (double) (System.nanoTime() - EPOCH) / 1e9;
  }

  public static Object call(Builtin builtin, Arguments<Object> arguments, Span site) {
    return switch (builtin) {
      case PRINT -> print(arguments.given());
      case STR -> Display.text(arguments.get(0));
      case ASSERT -> check(arguments);
      case CLOCK -> Double.valueOf(clock());
      case TYPE -> type(arguments.get(0));
      case LEN -> Long.valueOf(length(arguments.get(0)));
      case RANGE -> range(arguments.get(0), arguments.values().get(1), arguments.get(2, 1L));
      case BITCAST -> Elementwise.bitcast(arguments.get(0), dtype(arguments, 1));
      case ROUND_UP -> Long.valueOf(roundUp(arguments));
      case ZEROS -> new ArrayValue(NdArray.zeros(dtype(arguments, 1), shape(arguments, 0)));
      case ONES ->
          Constructors.full(shape(arguments, 0), Operators.convert(1L, dtype(arguments, 1)));
      case FULL -> Constructors.full(shape(arguments, 0), arguments.get(1));
      case ZEROS_LIKE ->
          new ArrayValue(NdArray.zeros(array(arguments, 0).type(), array(arguments, 0).shape()));
      case COPY -> deferred(arguments, 0).with(deferred(arguments, 0).term());
      case ARANGE -> Constructors.arange(arguments);
      case LINSPACE -> Constructors.linspace(arguments);
      case RESHAPE -> Constructors.reshape(arguments);
      case CONCAT -> Constructors.concat(arguments);
      case BYTES -> Constructors.bytes(arguments);
      case ASARRAY ->
          AsArray.of(
              arguments.get(0),
              arguments.has(1) ? dtype(arguments, 1) : null,
              arguments.has(2) ? shape(arguments, 2) : null);
      case FREE -> free(array(arguments, 0));
      case LOAD -> ArrayFiles.load(arguments);
      case SAVE -> ArrayFiles.save(arguments);
      case VIA -> ElementArguments.via(arguments);
      case WHOLE -> ElementArguments.whole(arguments);
      case TABULATE, MAP, REDUCE, SCAN ->
          throw new IllegalArgumentException(builtin + " needs its call");
      case CUMSUM -> Scans.cumsum(arguments);
      case ARGSORT -> Sorting.places(array(arguments, 0));
      case SORT -> Sorting.sorted(array(arguments, 0));
      case DOT -> Products.dot("dot", arguments.get(0), arguments.get(1));
      case LOCAL_ID,
          GROUP_ID,
          GROUP_SIZE,
          NUM_GROUPS,
          RANGE_SIZE,
          SHARED,
          BARRIER,
          GROUP_SUM,
          GROUP_MIN,
          GROUP_MAX,
          GROUP_SCAN ->
          GroupBuiltins.call(builtin, arguments, site);
    };
  }

  private static Object free(NdArray array) {
    array.storage().checkUsable();
    array.storage().free();
    return None.VALUE;
  }

  private static Object print(List<Object> values) {
    String line = values.stream().map(Display::text).collect(Collectors.joining(" ", "", "\n"));
    HeddleContext context = HeddleContext.get(null);
    WorkItem item = context.workItem();
    if (item == null) {
      context.print(line);
    } else {
      item.print(line);
    }
    return None.VALUE;
  }

  private static Object check(Arguments<Object> arguments) {
    if (!(arguments.get(0) instanceof Boolean holds)) {
      throw Kinds.notCondition(Kinds.of(arguments.get(0)));
    }
    if (!holds) {
      throw Kinds.failedAssertion(arguments.has(1) ? Display.text(arguments.get(1)) : null);
    }
    return None.VALUE;
  }

  public static Object type(Object value) {
    ScalarType type = Scalars.typeOf(value);
    if (type == null && value != None.VALUE) {
      CompilerDirectives.transferToInterpreter();
      throw Kinds.noScalarType(Kinds.of(value));
    }
    return type == null ? value : new TypeValue(type);
  }

  public static long length(Object value) {
    if (value instanceof ArrayValue array) {
      return array.data().length(0);
    }
    return value instanceof TupleValue tuple ? tuple.elements().length : textLength(value);
  }

  @TruffleBoundary
  private static long textLength(Object value) {
    if (value instanceof String text) {
      return text.codePointCount(0, text.length());
    }
    if (Foreign.hasItems(value)) {
      return Foreign.length(value);
    }
    throw noLength(Kinds.of(value));
  }

  public static HeddleError noLength(String found) {
    return Kinds.expected("the argument of `len`", "an array, a tuple or a string", found);
  }

  /** Without {@code second}, {@code first} is the stop. */
  public static RangeValue range(Object first, @Nullable Object second, Object stride) {
    long start = second == null ? 0 : Scalars.integer(first, Signatures.RANGE_BOUND);
    long stop = Scalars.integer(second == null ? first : second, Signatures.RANGE_BOUND);
    long step = Scalars.integer(stride, "a step");
    if (step == 0) {
      CompilerDirectives.transferToInterpreter();
      throw Slice.zeroStep();
    }
    return new RangeValue(
        start,
        step == 1 ? (stop > start ? stop - start : 0) : Slice.count(start, stop, step),
        step);
  }

  private static long roundUp(Arguments<Object> arguments) {
    long n = Scalars.integer(arguments.get(0), Signatures.ROUND_UP_ARGUMENT);
    long multiple = Scalars.integer(arguments.get(1), Signatures.ROUND_UP_ARGUMENT);
    if (multiple <= 0) {
      throw badMultiple(multiple);
    }
    return n + Math.floorMod(-n, multiple);
  }

  public static HeddleError badMultiple(long multiple) {
    return HeddleError.value("`round_up` needs a positive multiple, not " + multiple);
  }

  static NdArray array(Arguments<Object> arguments, int index) {
    if (arguments.get(index) instanceof ArrayValue array) {
      return array.data();
    }
    throw arguments.misfit(index, "an array", Kinds.of(arguments.get(index)));
  }

  static Deferred deferred(Arguments<Object> arguments, int index) {
    return arguments.get(index) instanceof Deferred array
        ? array
        : Deferred.of(array(arguments, index));
  }

  /** An optional type, {@code f64} by default. */
  static ScalarType dtype(Arguments<Object> arguments, int index) {
    if (arguments.get(index, new TypeValue(ScalarType.F64)) instanceof TypeValue type) {
      return type.type();
    }
    throw Signatures.notType(arguments, index, Kinds.of(Deferred.force(arguments.get(index))));
  }

  static long[] shape(Arguments<Object> arguments, int index) {
    Object[] lengths =
        arguments.get(index) instanceof TupleValue tuple
            ? tuple.elements()
            : new Object[] {arguments.get(index)};
    Shapes.checkRank(lengths.length);
    return Arrays.stream(lengths)
        .mapToLong(length -> Scalars.integer(length, "a length"))
        .toArray();
  }
}
