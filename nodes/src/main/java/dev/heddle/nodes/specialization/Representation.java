package dev.heddle.nodes.specialization;

import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a value of ordinary code is laid out in words, where it passes to or from Java, a routine or
 * a global.
 */
@SuppressWarnings("ClassInitializationDeadlock") // The class is first used by a context's thread.
public sealed interface Representation {
  /** Of the result of what never returns. */
  Representation NEVER = new Either(List.of());

  Representation NONE = new Fixed(None.VALUE);

  /** The length of an axis that only a word gives. */
  long ANY_LENGTH = -1;

  /** Code is made for the very length of an axis up to this long. */
  long LONGEST_FIXED = 8;

  // Larger tuples, records and closures stay Java objects.
  int MOST_PARTS = 32;
  int MOST_NESTED = 4;

  /** One word. */
  record Scalar(ScalarType type) implements Representation {}

  /** No words. */
  record Fixed(Object value) implements Representation {}

  /** Of a variable without a value, or an operand that is left out. No words. */
  record Missing() implements Representation {}

  /**
   * A handle, the heap offset, and each axis's length and stride.
   *
   * @param isDense whether the last stride is 1
   */
  record Array(ScalarType type, List<Long> lengths, boolean isDense, boolean isReadOnly)
      implements Representation {
    /** A new array that the library makes. */
    static Array fresh(ScalarType type, int rank) {
      return new Array(type, Collections.nCopies(rank, ANY_LENGTH), true, false);
    }
  }

  /** The words of each part. A closure's last part is its serial number. */
  record Parts(Object kind, List<Representation> parts) implements Representation {}

  /** A handle. */
  record Boxed(Content content) implements Representation {}

  /**
   * The number of the case, and then the words of every case. The cases are of different families,
   * with the boxed ones last.
   */
  record Either(List<Representation> cases) implements Representation {}

  /** What is known of a boxed value. */
  enum Content {
    STRING,
    KERNEL,
    LIST,
    /** Nothing that can be called, and nothing of another language. */
    DATA,
    ANYTHING
  }

  default List<Representation> cases() {
    return List.of(this);
  }

  /** Representations of one family join into one that is no {@link Either}. */
  default Object family() {
    return switch (this) {
      case Array array -> List.of(array.type, array.lengths.size());
      case Parts parts -> List.of(parts.kind, parts.parts.size());
      default -> this;
    };
  }

  /** The type of each word. */
  default List<ScalarType> types() {
    return switch (this) {
      case Scalar scalar -> List.of(scalar.type);
      case Fixed _, Missing _ -> List.of();
      case Array array -> Collections.nCopies(2 + 2 * array.lengths.size(), ScalarType.I64);
      case Boxed _ -> List.of(ScalarType.I64);
      case Parts parts -> typesOf(parts.parts);
      case Either either ->
          Stream.concat(Stream.of(ScalarType.I64), typesOf(either.cases).stream()).toList();
    };
  }

  static List<ScalarType> typesOf(List<Representation> all) {
    return all.stream().flatMap(each -> each.types().stream()).toList();
  }

  /** Whether this or anything inside it passes the test. */
  default boolean has(Predicate<Representation> test) {
    return test.test(this) || inner().stream().anyMatch(each -> each.has(test));
  }

  default int nesting() {
    return (this instanceof Parts ? 1 : 0)
        + inner().stream().mapToInt(Representation::nesting).max().orElse(0);
  }

  private List<Representation> inner() {
    return this instanceof Parts parts
        ? parts.parts
        : this instanceof Either either ? either.cases : List.of();
  }

  /** One that holds the values of both. */
  default Representation join(Representation other) {
    Map<Object, Representation> byFamily = new LinkedHashMap<>();
    Stream.concat(cases().stream(), other.cases().stream())
        .forEach(each -> byFamily.merge(each.family(), each, Representation::joinAlike));
    List<Representation> cases =
        byFamily.values().stream()
            .sorted(
                Comparator.comparing(
                    each -> each instanceof Boxed boxed ? boxed.content.ordinal() : -1))
            .toList();
    return cases.size() == 1 ? cases.getFirst() : new Either(cases);
  }

  private static Representation joinAlike(Representation a, Representation b) {
    if (a instanceof Array x && b instanceof Array y) {
      return new Array(
          x.type,
          pairwise(x.lengths, y.lengths, (m, n) -> m.equals(n) ? m : ANY_LENGTH),
          x.isDense && y.isDense,
          x.isReadOnly || y.isReadOnly);
    }
    return a instanceof Parts x && b instanceof Parts y
        ? new Parts(x.kind, pairwise(x.parts, y.parts, Representation::join))
        : a;
  }

  private static <T> List<T> pairwise(List<T> a, List<T> b, BinaryOperator<T> f) {
    return IntStream.range(0, a.size()).mapToObj(i -> f.apply(a.get(i), b.get(i))).toList();
  }

  /** In the user's terms. */
  default String describe() {
    return switch (this) {
      case Scalar scalar -> scalar.type.toString();
      case Fixed fixed -> ValueKinds.of(fixed.value);
      case Missing _ -> "without a value";
      case Array array ->
          (array.isDense ? "an array of " : "a strided array of ")
              + array.type
              + array.lengths.stream()
                  .map(length -> length == ANY_LENGTH ? "_" : length.toString())
                  .toList();
      case Parts parts ->
          parts.kind instanceof FunctionCode code
              ? "the function `" + code.name() + "`"
              : new PartialValue.Compound(parts.kind, List.of()).describe()
                  + parts.parts.stream()
                      .map(Representation::describe)
                      .collect(Collectors.joining(", ", " of (", ")"));
      case Boxed boxed ->
          switch (boxed.content) {
            case STRING -> "a string";
            case KERNEL -> "a kernel";
            case LIST -> "a list";
            case DATA, ANYTHING -> "a value of unknown type";
          };
      case Either either ->
          either.cases.stream().map(Representation::describe).collect(Collectors.joining(" or "));
    };
  }
}
