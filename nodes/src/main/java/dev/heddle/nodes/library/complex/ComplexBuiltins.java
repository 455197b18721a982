package dev.heddle.nodes.library.complex;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.complex.ComplexFormulas.Pair;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of a builtin that takes or gives complex values. Most apply the real one to each part.
 */
public final class ComplexBuiltins<T> {
  private static final Set<Builtin> OWN = EnumSet.range(Builtin.COMPLEX, Builtin.ANGLE);

  /** These take any value, or know complex ones themselves. */
  private static final Set<Builtin> UNCONCERNED =
      EnumSet.of(
          Builtin.PRINT,
          Builtin.STR,
          Builtin.ASSERT,
          Builtin.FAIL,
          Builtin.LIST,
          Builtin.PUSH,
          Builtin.TUPLE,
          Builtin.RECORD,
          Builtin.TABLE,
          Builtin.SAVE,
          Builtin.ASARRAY,
          Builtin.MAP,
          Builtin.VIA,
          Builtin.WHOLE,
          Builtin.FREE,
          Builtin.VJP,
          Builtin.JVP,
          Builtin.STOP_GRADIENT);

  private final Reals<T> reals;
  private final ComplexMath<T> math;
  private final Object callee;
  private final Arguments<T> arguments;
  private final BiFunction<Object, Arguments<T>, T> onReals;

  /** The arguments may be literals. {@code onReals} calls a builtin with none that is complex. */
  public ComplexBuiltins(
      Reals<T> reals,
      Object callee,
      Arguments<T> arguments,
      BiFunction<Object, Arguments<T>, T> onReals) {
    this.reals = reals;
    this.callee = callee;
    this.arguments = arguments;
    this.onReals = onReals;
    math = new ComplexMath<>(reals);
  }

  /** Whether a call of anything but a scalar function is for this class. */
  public static <T> boolean take(Reals<T> reals, Object callee, List<T> arguments) {
    if (isOwn(callee)
        || callee instanceof TypeValue
        || (callee instanceof Builtin builtin && UNCONCERNED.contains(builtin))) {
      return isOwn(callee);
    }
    for (T argument : arguments) {
      if (reals.parts(argument) != null || reals.known(argument) instanceof ComplexType) {
        return true;
      }
    }
    return false;
  }

  /** Whether it exists only for complex numbers. All of these work on each element. */
  public static boolean isOwn(@Nullable Object callee) {
    return callee instanceof ComplexType
        || (callee instanceof Builtin builtin && OWN.contains(builtin));
  }

  public T call() {
    T first = arguments.get(0);
    return switch (callee) {
      case ComplexType type -> math.convert(first, type);
      case ReductionFunction(Reduction reduction) -> reduce(reduction, first);
      case Builtin builtin when isOwn(builtin) ->
          math.literalIf(arguments.given(), ofElements(builtin, first));
      case Builtin builtin -> ofArrays(builtin, first);
      default -> throw misfit();
    };
  }

  private HeddleError misfit() {
    return math.misfit(arguments.parameters().function(), arguments.given());
  }

  private T ofElements(Builtin builtin, T z) {
    ScalarType type = math.partType(builtin.toString(), arguments.given());
    List<T> parts = reals.parts(z);
    if (builtin == Builtin.COMPLEX) {
      if (parts != null || reals.parts(arguments.get(1)) != null) {
        throw misfit();
      }
      T real = reals.convert(z, type);
      T imag = reals.convert(arguments.get(1), type);
      return reals.pair(copied(math.shapedLike(real, imag)), copied(math.shapedLike(imag, real)));
    }
    Supplier<Pair<T>> pair = () -> math.pair(z, type);
    return switch (builtin) {
      case REAL -> math.real(z);
      case IMAG -> parts == null ? pair.get().imag() : parts.getLast();
      case CONJ ->
          parts == null
              ? copied(z)
              : reals.pair(copied(parts.getFirst()), reals.apply(Op.NEG, List.of(parts.getLast())));
      default -> reals.apply(Op.ATAN2, List.of(pair.get().imag(), pair.get().real()));
    };
  }

  private T copied(T part) {
    return reals.isArray(part)
        ? reals.convert(part, (ScalarType) Objects.requireNonNull(reals.type(part)))
        : part;
  }

  private T ofArrays(Builtin builtin, T first) {
    return switch (builtin) {
      case TYPE -> {
        if (reals.parts(first) == null || reals.isArray(math.real(first))) {
          throw ValueKinds.noScalarType(reals.describe(first));
        }
        yield reals.of(ComplexType.of(math.partType("type", List.of(first))));
      }
      case LEN -> with(array(first).real());
      case RESHAPE -> reals.pair(with(array(first).real()), with(array(first).imag()));
      case COPY, ZEROS_LIKE, CUMSUM -> fresh(with(array(first).real()), with(array(first).imag()));
      case ZEROS, ONES, ARANGE, LINSPACE -> {
        ComplexType type = dtype(builtin == Builtin.ZEROS || builtin == Builtin.ONES ? 1 : 3);
        if (type == null
            || arguments.given().stream().anyMatch(each -> reals.parts(each) != null)) {
          throw misfit();
        }
        yield math.convert(with(first), type);
      }
      case FULL -> {
        Pair<T> value =
            math.pair(arguments.get(1), math.partType("full", List.of(arguments.get(1))));
        yield fresh(with(first, value.real()), with(first, value.imag()));
      }
      case CONCAT, DOT -> {
        List<T> both = List.of(first, arguments.get(1));
        ComplexType dtype = builtin == Builtin.DOT ? dtype(2) : null;
        ScalarType type =
            dtype != null ? dtype.part() : math.partType(arguments.parameters().function(), both);
        Pair<T> a = math.pair(first, type);
        Pair<T> b = math.pair(both.getLast(), type);
        yield builtin == Builtin.CONCAT
            ? fresh(with(a.real(), b.real()), with(a.imag(), b.imag()))
            : reals.pair(
                reals.apply(Op.SUB, List.of(with(a.real(), b.real()), with(a.imag(), b.imag()))),
                reals.apply(Op.ADD, List.of(with(a.real(), b.imag()), with(a.imag(), b.real()))));
      }
      default -> throw misfit().withHint("`real(z)` and `imag(z)` are arrays of floats");
    };
  }

  private T reduce(Reduction reduction, T given) {
    ComplexType dtype = reduction == Reduction.SUM ? dtype(2) : null;
    T z = dtype == null ? given : math.convert(given, dtype);
    Pair<T> parts = array(z);
    return switch (reduction) {
      case SUM, MEAN -> reals.pair(with(parts.real()), with(parts.imag()));
      case ANY, ALL -> with(Objects.requireNonNull(math.apply(Op.NE, List.of(z, reals.of(0L)))));
      case PROD ->
          reals.callPrelude(
              "product", arguments.has(1) ? List.of(z, arguments.get(1)) : List.of(z));
      case MIN, MAX, ARGMIN, ARGMAX ->
          throw misfit()
              .withHint("complex numbers have no order; take `abs(z)` or `real(z)` first");
    };
  }

  private Pair<T> array(T value) {
    List<T> parts = reals.parts(value);
    if (parts == null || !reals.isArray(parts.getFirst())) {
      throw misfit();
    }
    return new Pair<>(parts.getFirst(), parts.getLast());
  }

  /** A real type would lose the imaginary parts. */
  private @Nullable ComplexType dtype(int index) {
    if (!arguments.has(index)) {
      return null;
    }
    if (reals.known(arguments.get(index)) instanceof ComplexType type) {
      return type;
    }
    throw arguments.misfit(index, "a complex type here", reals.describe(arguments.get(index)));
  }

  /** A new array, whose parts are interleaved once it is computed. */
  private T fresh(T real, T imag) {
    return reals.pair(copied(real), copied(imag));
  }

  private T with(T first) {
    return withLeading(List.of(first));
  }

  private T with(T first, T second) {
    return withLeading(List.of(first, second));
  }

  /** The real builtin, with other first arguments, and the type of the parts for a complex one. */
  private T withLeading(List<T> leading) {
    List<@Nullable T> values = new ArrayList<>(arguments.values());
    for (int i = 0; i < values.size(); i++) {
      T value = i < leading.size() ? leading.get(i) : values.get(i);
      values.set(
          i,
          value != null && reals.known(value) instanceof ComplexType type
              ? reals.of(new TypeValue(type.part()))
              : value);
    }
    return onReals.apply(callee, new Arguments<>(arguments.parameters(), values));
  }
}
