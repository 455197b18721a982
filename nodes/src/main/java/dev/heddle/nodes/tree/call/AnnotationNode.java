package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.ActiveScalars;
import dev.heddle.nodes.library.array.ConcreteReals;
import dev.heddle.nodes.library.complex.ComplexMath;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.ElementParts;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Checks a value against the annotation of a parameter, or of a field of one. */
public final class AnnotationNode extends Node {
  private final Annotation annotation;

  // Per axis: the length it must have, or the local that it defines, or neither for `_`.
  @Children private final @Nullable ExpressionNode[] required;
  @Children private final @Nullable WriteLocalNode[] defined;

  private final List<String> fieldNames;
  @Children private final AnnotationNode[] fields;

  public AnnotationNode(
      Annotation annotation,
      @Nullable ExpressionNode[] required,
      @Nullable WriteLocalNode[] defined,
      SequencedMap<String, AnnotationNode> fields) {
    this.annotation = annotation;
    this.required = required;
    this.defined = defined;
    fieldNames = List.copyOf(fields.keySet());
    this.fields = fields.values().toArray(AnnotationNode[]::new);
  }

  public Annotation annotation() {
    return annotation;
  }

  public @Nullable ExpressionNode required(int axis) {
    return required[axis];
  }

  public @Nullable WriteLocalNode defined(int axis) {
    return defined[axis];
  }

  public List<String> fieldNames() {
    return fieldNames;
  }

  public AnnotationNode field(String name) {
    return fields[fieldNames.indexOf(name)];
  }

  /** The globals that it names. */
  List<Global> globalLengths() {
    return NodeUtil.findAllNodeInstances(this, ReadGlobalNode.class).stream()
        .map(ReadGlobalNode::global)
        .toList();
  }

  /** Checks all but the lengths, and converts scalars. */
  public Object conform(Object value, boolean isByElement) {
    ScalarType type = annotation.type();
    if (isByElement && value instanceof ElementParts parts) {
      conformParts(parts);
      return value;
    } else if (annotation.isRecord()) {
      return conformFields(value);
    } else if (value instanceof ComplexValue
        || (annotation.isComplex() && annotation.rank() == 0)) {
      return conformComplex(value);
    } else if (value instanceof ActiveScalar
        && annotation.rank() == 0
        && type != null
        && type.isFloat()) {
      return ActiveScalars.convert(NodeContext.of(this).fusion(), value, type);
    } else if (annotation.rank() == 0 && type != null) {
      ScalarType found = Scalars.typeOf(value);
      if (found != null && Conversions.isImplicit(found, type)) {
        return Scalars.box(type, Scalars.convert(value, type));
      }
    } else if (value instanceof ArrayValue array
        && annotation.fitsArray(array.data().type(), array.data().rank())) {
      return value;
    } else if (isByElement
        && value instanceof ElementArgument seen
        && annotation.fitsArray(seen.array().type(), seen.shape().length)) {
      return value;
    }
    CompilerDirectives.transferToInterpreter();
    throw new HeddleException(misfit(value, isByElement), this);
  }

  @TruffleBoundary
  private void conformParts(ElementParts parts) {
    conform(parts.outline(), false);
  }

  @TruffleBoundary
  private Object conformComplex(Object value) {
    ScalarType part = annotation.type();
    int rank = value instanceof ComplexValue complex ? complex.rank() : 0;
    if (value instanceof ComplexValue complex
        && annotation.fitsComplexArray(complex.type().part(), rank)) {
      return value;
    }
    boolean isNumber =
        value instanceof ComplexValue
            ? rank == 0
            : Scalars.typeOf(ActiveScalar.plain(value)) != null && !(value instanceof Boolean);
    if (part != null && annotation.isComplex() && annotation.rank() == 0 && isNumber) {
      return new ComplexMath<>(new ConcreteReals(NodeContext.of(this).fusion()))
          .convert(value, ComplexType.of(part));
    }
    throw new HeddleException(annotation.complexMisfit(ValueKinds.of(value), rank), this);
  }

  @TruffleBoundary
  private Object conformFields(Object value) {
    if (!(value instanceof RecordValue record)) {
      throw new HeddleException(annotation.notRecord(ValueKinds.of(value)), this);
    }
    Object[] values = record.values().clone();
    for (String name : fieldNames) {
      int position = record.names().indexOf(name);
      if (position < 0) {
        throw new HeddleException(annotation.lacks(name, record.names()), this);
      }
      values[position] = field(name).conform(values[position], false);
    }
    return record.with(values);
  }

  private HeddleError misfit(Object value, boolean isByElement) {
    if (isByElement && value instanceof ElementArgument seen) {
      ScalarType type = seen.array().type();
      return (annotation.rank() == 0
              ? annotation.scalarMisfit(false, ValueKinds.array(type))
              : annotation.arrayMisfit(type, seen.shape().length))
          .withHint(seen.explanation());
    }
    if (annotation.rank() == 0) {
      return annotation.scalarMisfit(
          Scalars.typeOf(ActiveScalar.plain(value)) != null, ValueKinds.of(value));
    }
    return value instanceof ArrayValue array
        ? annotation.arrayMisfit(array.data().type(), array.data().rank())
        : annotation.notArray(ValueKinds.of(value));
  }

  /** For a value that conforms. */
  @ExplodeLoop
  void checkLengths(VirtualFrame frame, Object value) {
    for (int i = 0; i < fields.length; i++) {
      fields[i].checkLengths(frame, fieldOf((RecordValue) value, i));
    }
    for (int axis = 0; axis < required.length; axis++) {
      long length =
          value instanceof ElementArgument seen
              ? seen.shape()[axis]
              : ((ArrayValue) (value instanceof ComplexValue complex ? complex.real() : value))
                  .data()
                  .length(axis);
      WriteLocalNode name = defined[axis];
      ExpressionNode wanted = required[axis];
      if (name != null) {
        name.executeAssign(frame, length);
      } else if (wanted != null) {
        checkLength(value, axis, length, wanted, wanted.execute(frame));
      }
    }
  }

  @TruffleBoundary
  private Object fieldOf(RecordValue record, int number) {
    return record.field(fieldNames.get(number));
  }

  private void checkLength(
      Object array, int axis, long length, ExpressionNode written, Object wanted) {
    try {
      long value = Scalars.integer(wanted, "a length");
      if (value != length) {
        CompilerDirectives.transferToInterpreter();
        throw annotation
            .wrongLength(axis, length, written.span().text(), value)
            .withHint(array instanceof ElementArgument seen ? seen.explanation() : null);
      }
    } catch (HeddleError error) {
      throw new HeddleException(error, this);
    }
  }
}
