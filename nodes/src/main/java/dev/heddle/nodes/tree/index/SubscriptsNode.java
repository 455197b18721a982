package dev.heddle.nodes.tree.index;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Slice;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.syntax.Expr;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.LaunchRange;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What stands in {@code [ ]}. Each subscript has three parts: low or index, high, and step. */
public final class SubscriptsNode extends Node {
  public static final int PARTS = LaunchRange.PARTS;

  private final String subject;
  private final boolean hasSlice;

  @CompilationFinal(dimensions = 1)
  private final Expr.Form[] forms;

  @CompilationFinal(dimensions = 1)
  private final boolean[] fromEnd;

  @Children private final @Nullable ExpressionNode[] parts;

  /** {@code subject} names the indexed value in errors; {@code fromEnd} has a flag per part. */
  public SubscriptsNode(
      String subject, Expr.Form[] forms, boolean[] fromEnd, @Nullable ExpressionNode[] parts) {
    this.subject = subject;
    this.forms = forms;
    this.fromEnd = fromEnd;
    this.parts = parts;
    this.hasSlice = Stream.of(forms).anyMatch(form -> form != Expr.Form.INDEX);
  }

  public String subject() {
    return subject;
  }

  public int count() {
    return forms.length;
  }

  /** {@code none} and {@code ...} count as slices without bounds. */
  public boolean isSlice(int subscript) {
    return forms[subscript] != Expr.Form.INDEX;
  }

  public Expr.Form form(int subscript) {
    return forms[subscript];
  }

  /** For a tuple, a list or a table. */
  public void refuseAxisChanges() {
    if (Stream.of(forms)
        .anyMatch(form -> form == Expr.Form.NEW_AXIS || form == Expr.Form.ELLIPSIS)) {
      throw HeddleError.type("only an array takes `none` or `...` in `[ ]`");
    }
  }

  /** Whether an array is among several subscripts. */
  @ExplodeLoop
  boolean mixesArrays(@Nullable Object[] values) {
    boolean found = false;
    for (int i = 0; forms.length > 1 && i < forms.length; i++) {
      found |= forms[i] == Expr.Form.INDEX && values[PARTS * i] instanceof ArrayValue;
    }
    return found;
  }

  public boolean countsFromEnd(int part) {
    return fromEnd[part];
  }

  public @Nullable ExpressionNode part(int part) {
    return parts[part];
  }

  @Nullable Object[] newValues() {
    return new Object[parts.length];
  }

  @Nullable Object[] evaluate(VirtualFrame frame) {
    return evaluate(frame, newValues());
  }

  @ExplodeLoop
  @Nullable Object[] evaluate(VirtualFrame frame, @Nullable Object[] values) {
    for (int i = 0; i < parts.length; i++) {
      ExpressionNode part = parts[i];
      values[i] = part == null ? null : part.execute(frame);
    }
    return values;
  }

  /** The mask or the indices, if the subscript is one array. */
  @Nullable NdArray selector(@Nullable Object[] values) {
    return selectsElement(1) && values[0] instanceof ArrayValue array ? array.data() : null;
  }

  boolean selectsElement(int rank) {
    return !hasSlice && rank == forms.length;
  }

  @ExplodeLoop
  long elementOffset(NdArray array, @Nullable Object[] values) {
    long offset = array.offset();
    for (int axis = 0; axis < forms.length; axis++) {
      offset += position(array, axis, axis, values) * array.stride(axis);
    }
    return offset;
  }

  private long position(NdArray array, int subscript, int axis, @Nullable Object[] values) {
    Object value = Objects.requireNonNull(values[PARTS * subscript]);
    if (value instanceof ArrayValue) {
      CompilerDirectives.transferToInterpreter();
      throw strayArray();
    }
    long index = Scalars.integer(value, "an index");
    long position = fromEnd[PARTS * subscript] && index < 0 ? index + array.length(axis) : index;
    if (position < 0 || position >= array.length(axis)) {
      CompilerDirectives.transferToInterpreter();
      throw Shapes.outOfBounds(
          Display.text(value), fromEnd[PARTS * subscript], axis, subject, array.shape());
    }
    return position;
  }

  public static HeddleError strayArray() {
    return HeddleError.type("an array cannot be an index here, where one element is needed");
  }

  /** The selected view, which has rank 0 for one element. */
  @TruffleBoundary
  NdArray view(NdArray array, @Nullable Object[] values) {
    return view(array, values, IndexPlan.of(this, array.rank(), _ -> IndexPlan.NO_ARRAY));
  }

  /** The axes that arrays pick from stay whole. */
  NdArray view(NdArray array, @Nullable Object[] values, IndexPlan plan) {
    NdArray view = array;
    for (IndexPlan.Step step : plan.steps()) {
      int at = step.subscript();
      view =
          switch (forms[at]) {
            case INDEX -> view.select(step.place(), position(array, at, step.axis(), values));
            case SLICE -> view.slice(step.place(), slice(at, values, array.length(step.axis())));
            case NEW_AXIS -> view.withNewAxis(step.place());
            case ELLIPSIS -> view;
          };
    }
    return view;
  }

  public Slice slice(int subscript, @Nullable Object[] values, long size) {
    Long low = bound(PARTS * subscript, values);
    Long high = bound(PARTS * subscript + 1, values);
    Object step = values[PARTS * subscript + 2];
    return Slice.of(low, high, step == null ? 1 : Scalars.integer(step, "a step"), size);
  }

  private @Nullable Long bound(int part, @Nullable Object[] values) {
    Object value = values[part];
    if (value == null) {
      return null;
    }
    long bound = Scalars.integer(value, "a slice bound");
    if (bound < 0 && !fromEnd[part]) {
      throw Slice.negativeBound(bound);
    }
    return bound;
  }

  /** Which element of a tuple the one subscript names. */
  public int tuplePosition(Object value, int length) {
    long index = Scalars.integer(value, "an index");
    long position = fromEnd[0] && index < 0 ? index + length : index;
    if (position < 0 || position >= length) {
      CompilerDirectives.transferToInterpreter();
      throw ValueKinds.outsideTuple(index, length);
    }
    return (int) position;
  }

  /** The elements that the one subscript, a slice, selects from a tuple. */
  public <T> List<T> tupleSlice(List<T> elements, @Nullable Object[] values) {
    refuseAxisChanges();
    Slice slice = slice(0, values, elements.size());
    return LongStream.range(0, slice.length())
        .mapToObj(k -> elements.get((int) (slice.start() + k * slice.step())))
        .toList();
  }

  /** The one index that a foreign object takes. */
  @TruffleBoundary
  Object foreignKey(@Nullable Object[] values) {
    if (!selectsElement(1)) {
      throw HeddleError.type("a foreign object takes one index, and no slice")
          .withHint("`asarray` makes an array of it");
    }
    return Objects.requireNonNull(values[0]);
  }
}
