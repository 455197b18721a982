package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.nodes.library.derivative.Derivatives;
import dev.heddle.nodes.library.derivative.Leaves;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** As {@link Leaves}, for the partial evaluator. */
final class PartialLeaves {
  private PartialLeaves() {}

  /** A number of several types counts if one of them is a float. */
  static boolean isFloat(PartialValue leaf) {
    if (leaf instanceof PartialValue.Choice choice) {
      return choice.cases().values().stream().allMatch(each -> each.scalar() != null)
          && choice.cases().values().stream().anyMatch(PartialLeaves::isFloat);
    }
    OperandType type = leaf instanceof ArrayLike array ? array.type() : leaf.operandType();
    return type != null && type.isFloat();
  }

  static boolean hasDerivative(PartialValue leaf) {
    return isFloat(leaf) || ComplexOperations.is(leaf);
  }

  static PartialValue map(PartialValue value, UnaryOperator<PartialValue> leaf) {
    if (!(value instanceof Compound(Object kind, List<PartialValue> parts))
        || !(kind == PartialValue.Plain.TUPLE || kind instanceof PartialValue.Fields)) {
      return leaf.apply(value);
    }
    List<PartialValue> mapped = parts.stream().map(part -> map(part, leaf)).toList();
    return new Compound(
        kind instanceof PartialValue.Fields fields && mapped.contains(PartialValue.Static.NONE)
            ? new PartialValue.Fields(fields.names(), false)
            : kind,
        mapped);
  }

  /** The same, where the parts of a complex value are leaves too. */
  static PartialValue mapParts(PartialValue value, UnaryOperator<PartialValue> leaf) {
    return map(
        value,
        each ->
            ComplexOperations.is(each)
                ? ComplexOperations.map((Compound) each, leaf)
                : leaf.apply(each));
  }

  static List<PartialValue> floatsOf(PartialValue value) {
    List<PartialValue> floats = new ArrayList<>();
    map(
        value,
        leaf -> {
          if (isFloat(leaf)) {
            floats.add(leaf);
          }
          return leaf;
        });
    return floats;
  }

  /**
   * Gives {@code action} each real float of the value, with what {@code given} has in its place,
   * which may be none.
   */
  static void match(
      PartialValue value,
      PartialValue given,
      String what,
      BiConsumer<PartialValue, PartialValue> action) {
    boolean isNone = given.equals(PartialValue.Static.NONE);
    if (value instanceof Compound(PartialValue.Complex _, List<PartialValue> parts)) {
      match(parts.getFirst(), given, what, action);
      match(
          parts.getLast(),
          ComplexOperations.is(given)
              ? ((Compound) given).parts().getLast()
              : PartialValue.Static.NONE,
          what,
          action);
    } else if (value instanceof Compound(Object kind, List<PartialValue> parts)
        && (kind == PartialValue.Plain.TUPLE || kind instanceof PartialValue.Fields)) {
      List<PartialValue> others =
          isNone ? Collections.nCopies(parts.size(), given) : partsLike(kind, given);
      if (others == null || others.size() != parts.size()) {
        throw Leaves.mismatch(what, structure(value), structure(given));
      }
      IntStream.range(0, parts.size())
          .forEach(i -> match(parts.get(i), others.get(i), what, action));
    } else if (isFloat(value)) {
      PartialValue real =
          ComplexOperations.is(given) ? ((Compound) given).parts().getFirst() : given;
      boolean fits =
          value instanceof ArrayLike array
              ? real instanceof ArrayLike other
                  && other.rank() == array.rank()
                  && (other.staticShape() == null
                      || Arrays.equals(other.staticShape(), array.staticShape()))
              : real.operandType() != null || real instanceof PartialValue.Choice;
      if (!fits && !isNone) {
        throw Leaves.mismatch(what, structure(value), structure(given));
      }
      action.accept(value, real);
    }
  }

  /** What is no float must have none, or a literal 0. */
  static void refuseStrayTangents(PartialValue value, PartialValue tangent) {
    if (value instanceof Compound(Object kind, List<PartialValue> parts)
        && (kind == PartialValue.Plain.TUPLE || kind instanceof PartialValue.Fields)) {
      List<PartialValue> others = Objects.requireNonNullElse(partsLike(kind, tangent), List.of());
      IntStream.range(0, Math.min(parts.size(), others.size()))
          .forEach(i -> refuseStrayTangents(parts.get(i), others.get(i)));
    } else if (!hasDerivative(value)
        && !tangent.equals(PartialValue.Static.NONE)
        && !(tangent.withDefaultType().scalar() instanceof Constant known && known.bits() == 0)) {
      throw Derivatives.strayTangent(value.describe());
    }
  }

  private static @Nullable List<PartialValue> partsLike(Object kind, PartialValue given) {
    if (kind instanceof PartialValue.Fields fields
        && given instanceof Compound record
        && record.kind() instanceof PartialValue.Fields other) {
      return Set.copyOf(fields.names()).equals(Set.copyOf(other.names()))
          ? fields.names().stream().map(name -> RecordOperations.field(record, name)).toList()
          : null;
    }
    return given instanceof Compound other && other.kind().equals(kind) ? other.parts() : null;
  }

  private static String structure(PartialValue value) {
    return value instanceof ArrayLike array && array.staticShape() != null
        ? value.describe()
            + " of shape "
            + Wording.tuple(Objects.requireNonNull(array.staticShape()))
        : value instanceof Compound(PartialValue.Fields fields, var _)
            ? "a record with " + String.join(", ", fields.names())
            : value instanceof Compound(Object kind, List<PartialValue> parts)
                    && kind == PartialValue.Plain.TUPLE
                ? ValueKinds.tuple(parts.size())
                : value.describe();
  }
}
