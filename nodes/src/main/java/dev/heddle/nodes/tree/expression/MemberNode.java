package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.dsl.Cached;
import com.oracle.truffle.api.dsl.Fallback;
import com.oracle.truffle.api.dsl.Idempotent;
import com.oracle.truffle.api.dsl.NodeChild;
import com.oracle.truffle.api.dsl.Specialization;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.builtin.Interpretation;
import dev.heddle.nodes.library.builtin.LibraryForms;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;

/** {@code a.shape} or {@code r.dt}. */
@NodeChild(value = "target", type = ExpressionNode.class)
public abstract class MemberNode extends ExpressionNode {
  public static final List<String> ARRAY_MEMBERS = List.of("shape", "rank", "size", "dtype", "T");

  private static final int TRANSPOSE = ARRAY_MEMBERS.indexOf("T");

  private final String name;
  final int arrayMember;

  MemberNode(Span span, String name) {
    super(span);
    this.name = name;
    this.arrayMember = ARRAY_MEMBERS.indexOf(name);
  }

  public abstract ExpressionNode getTarget();

  /** Of a target that is already evaluated. */
  public abstract Object executeOn(Object target);

  public final String name() {
    return name;
  }

  @Specialization(
      guards = {"!isTranspose()", "record.names() == names"},
      limit = "3")
  static Object knownField(
      RecordValue record,
      @Cached("record.names()") List<String> names,
      @Cached("indexIn(record)") int index) {
    return record.values()[index];
  }

  @Specialization(replaces = "knownField")
  final Object field(RecordValue record) {
    return isTranspose() ? transposed(record) : record.values()[indexIn(record)];
  }

  @Idempotent
  final boolean isTranspose() {
    return arrayMember == TRANSPOSE;
  }

  @TruffleBoundary
  private Object transposed(RecordValue record) {
    Object sparse =
        new LibraryForms<>(new Interpretation(context().fusion(), this))
            .member(record, record.names(), name);
    return sparse != null ? sparse : record.values()[indexIn(record)];
  }

  @TruffleBoundary
  final int indexIn(RecordValue record) {
    int index = record.names().indexOf(name);
    if (index < 0) {
      throw fail(ValueKinds.noMember(ValueKinds.of(record), name, record.names()));
    }
    return index;
  }

  @Specialization(guards = "arrayMember >= 0")
  final Object ofArray(ArrayValue array) {
    NdArray data = array.data();
    return switch (arrayMember) {
      case 0 -> TupleValue.ofLongs(data.shape());
      case 1 -> Long.valueOf(data.rank());
      case 2 -> Long.valueOf(data.size());
      case 3 -> new TypeValue(data.type());
      default -> array.with(data.transposed());
    };
  }

  @Specialization
  @TruffleBoundary
  final Object ofComplex(ComplexValue value) {
    if (ComplexValue.MEMBERS.contains(name)) {
      return value.parts()[ComplexValue.MEMBERS.indexOf(name)];
    }
    if (arrayMember < 0 || !(value.real() instanceof ArrayValue real)) {
      return other(value);
    }
    return switch (name) {
      case "dtype" -> value.type();
      case "T" -> value.map(part -> ofArray((ArrayValue) part));
      default -> ofArray(real);
    };
  }

  @Fallback
  @TruffleBoundary
  final Object other(Object value) {
    try {
      return lookUp(context(), value, name);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  /** For any member but an array's own. */
  public static Object lookUp(NodeContext context, Object value, String name) {
    if (value instanceof RecordValue record) {
      return record.field(name);
    }
    if (Foreign.is(value)) {
      return context.foreign().member(value, name);
    }
    throw ValueKinds.noMember(
        ValueKinds.of(value), name, value instanceof ArrayValue ? ARRAY_MEMBERS : List.of());
  }
}
