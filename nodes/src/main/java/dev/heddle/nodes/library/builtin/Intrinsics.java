package dev.heddle.nodes.library.builtin;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Operators;
import dev.heddle.nodes.library.derivative.Adapters;
import dev.heddle.nodes.library.derivative.Derivatives;
import dev.heddle.nodes.library.derivative.Leaves;
import dev.heddle.nodes.library.figures.Figures;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.HeldStorages;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.stream.Stream;

/** Runs each {@link Intrinsic} in the interpreter. */
public final class Intrinsics {
  /** From so many steps on, native code that runs them itself would be slower than a launch. */
  public static final long WORK_OF_A_LAUNCH = 100_000;

  /** The interpreter takes as long for so many as LLVM does for a kernel. */
  private static final long WORK_OF_A_COMPILATION = 20_000;

  private static final int MOST_REMEMBERED = 16;

  private final Fusion fusion;
  private final PreludeKernels kernels;
  private final Derivatives derivatives;
  private final Map<FunctionCode, Long> interpreted = new HashMap<>();
  private final SequencedMap<List<Object>, Object> remembered = new LinkedHashMap<>();

  Intrinsics(Fusion fusion) {
    this.fusion = fusion;
    kernels = fusion.kernels();
    derivatives = new Derivatives(fusion);
  }

  Object apply(Intrinsic intrinsic, List<Object> arguments, CallStack stack) {
    return switch (intrinsic) {
      case TRACED ->
          derivatives.trace(
              (Closure) arguments.getFirst(),
              arguments.get(1),
              (Boolean) arguments.get(2),
              (Boolean) arguments.get(3),
              stack);
      case PULL_BACK -> derivatives.pullBack(arguments.getFirst(), arguments.getLast());
      case PUSH_FORWARD ->
          derivatives.pushForward(
              (Closure) arguments.getFirst(), arguments.get(1), arguments.get(2), stack);
      case WITH_RULE ->
          derivatives.withRule(
              (Closure) arguments.getFirst(),
              (Closure) arguments.get(1),
              arguments.get(2),
              (Boolean) arguments.get(3),
              stack);
      case CHECKPOINTED -> derivatives.checkpoint((Closure) arguments.getFirst(), stack);
      case DETACHED -> derivatives.detached(arguments.getFirst());
      case ZEROS_FOR -> derivatives.zerosFor(arguments.getFirst());
      case DIFFERENTIATING -> fusion.traced().isOn();
      case WITH_SLOPE -> Operators.apply(fusion, Op.WITH_SLOPE, arguments);
      case STRONG_MUL -> Operators.apply(fusion, Op.STRONG_MUL, arguments);
      case LIKE ->
          new Closure(
              Adapters.like(fusion.prelude(), parametersOf(arguments.getFirst())),
              new Object[] {arguments.getLast()});
      case CALLER ->
          Adapters.caller(
              fusion.prelude(),
              parametersOf(arguments.getFirst()),
              Stream.of(((TupleValue) arguments.getLast()).elements())
                  .map(each -> each != Intrinsic.OMITTED)
                  .toList());
      case IN_KERNEL -> kernels.isInWorkItem();
      case WORTH_LAUNCHING ->
          isWorthLaunching((Closure) arguments.getFirst(), (Long) arguments.getLast());
      case OUTLINED, INTERPRETED ->
          ((Closure) arguments.getFirst()).call(arguments.subList(1, arguments.size()).toArray());
      case REMEMBERED ->
          remember((Closure) arguments.getFirst(), arguments.get(1), arguments.get(2));
      default -> evaluate(intrinsic, arguments);
    };
  }

  /** Those that depend on their arguments alone. */
  public static Object evaluate(Intrinsic intrinsic, List<Object> arguments) {
    Object first = arguments.getFirst();
    return switch (intrinsic) {
      case ONE_TYPE -> first;
      case USE_LANES -> None.VALUE;
      case INTEGER -> Scalars.integer(first, (String) arguments.getLast());
      case AXIS_OF ->
          (long)
              Shapes.axis(
                  Scalars.integer(first, "an axis"),
                  (int) Scalars.integer(arguments.getLast(), "a rank"));
      case IS_FLOAT -> first instanceof TypeValue(ScalarType type) && type.isFloat();
      case PRECISION -> (long) realType(first, true).format().precision();
      case SIGNED_LIKE -> new TypeValue(ScalarType.signed(realType(first, false).bytes()));
      case DESCRIBE -> ValueKinds.of(first);
      case IS_ARRAY -> first instanceof ArrayValue || ComplexValue.isArray(first);
      case IS_OMITTED -> first == Intrinsic.OMITTED;
      case FLOAT_LEAVES ->
          new TupleValue(Leaves.of(first).stream().filter(Leaves::isFloat).toArray());
      case WITH_LEAVES ->
          Leaves.with(first, List.of(((TupleValue) arguments.getLast()).elements()));
      case IS_SCALAR ->
          Scalars.typeOf(ActiveScalar.plain(first instanceof ComplexValue z ? z.real() : first))
              != null;
      case ARRANGED ->
          arranged(first, order(List.of(((TupleValue) arguments.getLast()).elements())));
      case RANKED -> ranked(((TupleValue) first).elements());
      case FIGURE -> Figures.of((RecordValue) ActiveScalar.replaceAll(first, ActiveScalar::value));
      case CHARACTERS -> TupleValue.ofLongs(((String) first).codePoints().asLongStream().toArray());
      case REDUCE_RUN,
          IN_KERNEL,
          WORTH_LAUNCHING,
          OUTLINED,
          INTERPRETED,
          REMEMBERED,
          TRACED,
          PULL_BACK,
          PUSH_FORWARD,
          WITH_RULE,
          CHECKPOINTED,
          DETACHED,
          DIFFERENTIATING,
          WITH_SLOPE,
          STRONG_MUL,
          LIKE,
          CALLER,
          ZEROS_FOR,
          OMITTED ->
          throw new IllegalArgumentException(intrinsic + " depends on where it runs");
    };
  }

  /** Of a closure, a builtin or a type. */
  public static Parameters parametersOf(Object function) {
    return function instanceof Closure closure
        ? closure.code().parameters()
        : Objects.requireNonNull(Signatures.of(function));
  }

  /** The partial evaluator also tries types that an earlier test rules out. */
  private static ScalarType realType(Object value, boolean mustBeFloat) {
    if (value instanceof TypeValue(ScalarType type) && (type.isFloat() || !mustBeFloat)) {
      return type;
    }
    throw HeddleError.type("the library cannot take this type here");
  }

  /** For {@link NdArray#arranged}. */
  public static int[] order(List<Object> axes) {
    return axes.stream()
        .mapToInt(
            axis -> axis == None.VALUE ? NdArray.NEW_AXIS : (int) Scalars.integer(axis, "an axis"))
        .toArray();
  }

  private static TupleValue ranked(Object[] strings) {
    for (Object each : strings) {
      if (!(each instanceof String)) {
        throw HeddleError.type("a tuple here must hold only strings, not " + ValueKinds.of(each))
            .withHint("numbers go in an array, as in `[1, 2]`");
      }
    }
    Object[] distinct = Stream.of(strings).distinct().sorted().toArray();
    NdArray places = NdArray.zeros(ScalarType.I64, strings.length);
    places.storeRun(
        0, Stream.of(strings).mapToLong(each -> Arrays.binarySearch(distinct, each)).toArray());
    return new TupleValue(new TupleValue(distinct), new ArrayValue(places));
  }

  private static Object arranged(Object array, int[] order) {
    return array instanceof ArrayValue real
        ? real.with(real.data().arranged(order))
        : ((ComplexValue) array).map(part -> arranged(part, order));
  }

  private boolean isWorthLaunching(Closure function, long work) {
    // A loop has the same derivative on every backend, and whatever has run before.
    return !kernels.isInWorkItem()
        && !fusion.traced().isOn()
        && kernels.launches().compilesKernels()
        && interpreted.merge(
                function.code(), Math.clamp(work, 0, WORK_OF_A_COMPILATION + 1), Long::sum)
            > WORK_OF_A_COMPILATION;
  }

  private Object remember(Closure function, Object n, Object type) {
    List<Object> key = List.of(function.code(), n, type);
    Object value = remembered.get(key);
    if (value == null) {
      value = function.call(n, type);
      HeldStorages.pin(value);
    }
    remembered.putLast(key, value);
    if (remembered.size() > MOST_REMEMBERED) {
      remembered.pollFirstEntry();
    }
    return value;
  }
}
