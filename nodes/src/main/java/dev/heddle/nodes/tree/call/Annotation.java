package dev.heddle.nodes.tree.call;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code type[dims]} of a parameter, and the errors for arguments that do not fit it. Those
 * have no position until they reach the call.
 *
 * @param rank 0 for a scalar, and without a type for a record
 */
public record Annotation(
    String function, String parameter, @Nullable ScalarType type, boolean isComplex, int rank) {
  private String typeName() {
    return String.valueOf(isComplex && type != null ? ComplexType.of(type) : type);
  }

  public boolean fitsComplexArray(ScalarType part, int foundRank) {
    return foundRank > 0 && foundRank == rank && (type == null || (isComplex && part == type));
  }

  /** For a value or an annotation that is complex. */
  public HeddleError complexMisfit(String kind, int foundRank) {
    return rank == 0
        ? scalarMisfit(false, kind)
        : notArray(foundRank == 0 ? kind : kind + " of rank " + foundRank);
  }

  public boolean isRecord() {
    return type == null && rank == 0;
  }

  public boolean hasLengths() {
    return type == null || rank > 0;
  }

  public HeddleError notRecord(String kind) {
    return ValueKinds.expected(subject(), "a record or a table", kind);
  }

  public HeddleError lacks(String field, List<String> fields) {
    return ValueKinds.noMember(subject(), field, fields);
  }

  public HeddleError scalarMisfit(boolean isScalar, String kind) {
    return ValueKinds.expected(subject(), typeName(), kind)
        .withHint(isScalar ? "write the conversion: `" + type + "(...)`" : null);
  }

  public boolean fitsArray(ScalarType element, int foundRank) {
    return foundRank == rank && (type == null || (element == type && !isComplex));
  }

  public HeddleError arrayMisfit(ScalarType element, int foundRank) {
    return notArray(ValueKinds.array(element) + " of rank " + foundRank);
  }

  public HeddleError notArray(String kind) {
    return ValueKinds.expected(
        subject(),
        (type == null ? "an array" : "an array of " + typeName()) + " of rank " + rank,
        kind);
  }

  /** {@code written} is the length as the annotation has it: a number or a name. */
  public HeddleError wrongLength(int axis, long length, String written, long wanted) {
    String source = Character.isDigit(written.charAt(0)) ? "must have " : "`" + written + "` is ";
    return HeddleError.value(
        "axis " + axis + " of " + subject() + " has length " + length + ", but " + source + wanted);
  }

  private String subject() {
    return "the argument `" + parameter + "` of `" + function + "`";
  }
}
