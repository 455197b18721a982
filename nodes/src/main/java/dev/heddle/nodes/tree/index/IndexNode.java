package dev.heddle.nodes.tree.index;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.dsl.Cached;
import com.oracle.truffle.api.dsl.GenerateInline;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.array.Selection;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code target[subscripts]}, to read. {@link WriteIndexNode} assigns through one. */
public final class IndexNode extends ExpressionNode {
  @Child private ExpressionNode target;
  @Child private SubscriptsNode subscripts;
  @Child private @Nullable ExpressionNode group;
  @Child private @Nullable KernelRangeNode range;
  @Child private ReadNode read = IndexNodeFactory.ReadNodeGen.create();

  @CompilationFinal private @Nullable String field;

  public IndexNode(
      Span span, ExpressionNode target, SubscriptsNode subscripts, @Nullable ExpressionNode group) {
    super(span);
    this.target = target;
    this.subscripts = subscripts;
    this.group = group;
  }

  /** Only while the tree is built, for {@code target[subscripts].name}. */
  public void useOnly(String name) {
    field = name;
  }

  /** The one member that is used of the result, if any. A table's other columns are not touched. */
  public @Nullable String field() {
    return field;
  }

  public ExpressionNode target() {
    return target;
  }

  public SubscriptsNode subscripts() {
    return subscripts;
  }

  public @Nullable ExpressionNode group() {
    return group;
  }

  public boolean hasGroup() {
    return group != null;
  }

  public static HeddleError strayGroup() {
    return HeddleError.type("only a kernel's range takes `group=`");
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return read(frame, target.execute(frame));
  }

  /** Evaluates the subscripts, and reads from a target that is already evaluated. */
  public Object read(VirtualFrame frame, Object container) {
    if (group == null && container instanceof KernelValue kernel) {
      return withRange(frame, kernel);
    }
    @Nullable Object[] values = subscripts.evaluate(frame);
    return group == null
        ? read(container, values)
        : withGroup(container, values, group.execute(frame));
  }

  /** For operands that are all evaluated. */
  public Object apply(Object container, @Nullable Object[] values, @Nullable Object groupSize) {
    if (groupSize != null) {
      return withGroup(container, values, groupSize);
    }
    return container instanceof KernelValue kernel
        ? range().apply(kernel, subscripts, values)
        : read(container, values);
  }

  private KernelRangeNode range() {
    if (range == null) {
      CompilerDirectives.transferToInterpreterAndInvalidate();
      range = insert(new KernelRangeNode());
    }
    return range;
  }

  private KernelValue withRange(VirtualFrame frame, KernelValue kernel) {
    try {
      return range().execute(frame, kernel, subscripts);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  Object read(Object container, @Nullable Object[] values) {
    try {
      if (ContainerIndexing.takes(container)) {
        return new ContainerIndexing(this, values).read(container);
      }
      if (container instanceof ArrayValue array && subscripts.mixesArrays(values)) {
        return MixedIndexing.of(this, array, values).read();
      }
      Selection selection = selection(container, values);
      return selection != null ? selection.read() : read.execute(subscripts, container, values);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  /** Null unless an array is indexed with a mask or with indices. */
  @Nullable Selection selection(Object container, @Nullable Object[] values) {
    NdArray selector = subscripts.selector(values);
    return selector != null && group == null && container instanceof ArrayValue array
        ? new Selection(context().fusion(), array.data(), selector, subscripts.subject())
        : null;
  }

  @TruffleBoundary
  private Object withGroup(Object container, @Nullable Object[] values, Object size) {
    try {
      if (!(container instanceof KernelValue kernel)) {
        throw strayGroup();
      }
      return LaunchRange.apply(kernel, subscripts.count(), subscripts::isSlice, values, size);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  /** The selected memory rather than its value: a view, of rank 0 for one element. */
  public ArrayValue place(VirtualFrame frame, Object container) {
    return place(container, subscripts.evaluate(frame));
  }

  @TruffleBoundary
  ArrayValue place(Object container, @Nullable Object[] values) {
    try {
      if (!(container instanceof ArrayValue array)) {
        throw notAssignable(ValueKinds.of(container));
      }
      if (group != null) {
        throw strayGroup();
      }
      return array.with(subscripts.view(array.data(), values));
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  public static HeddleError notAssignable(String found) {
    return HeddleError.type(
        "only the elements of an array or a list can be changed, and this is " + found);
  }

  /** Reads by the kind of the target. */
  @GenerateInline(false)
  abstract static class ReadNode extends Node {
    abstract Object execute(SubscriptsNode subscripts, Object container, @Nullable Object[] values);

    @Specialization(
        guards = {"subscripts.selectsElement(array.data().rank())", "array.data().type() == type"},
        limit = "13")
    static Object element(
        SubscriptsNode subscripts,
        ArrayValue array,
        @Nullable Object[] values,
        @Cached("array.data().type()") ScalarType type,
        @Cached ElementAccessNode elements) {
      if (array.data().storage().isTraced()) {
        return view(subscripts, array, values);
      }
      return Scalars.box(
          type, elements.load(array.data(), type, subscripts.elementOffset(array.data(), values)));
    }

    @Specialization(guards = "!subscripts.selectsElement(array.data().rank())")
    static Object view(SubscriptsNode subscripts, ArrayValue array, @Nullable Object[] values) {
      NdArray view = subscripts.view(array.data(), values);
      return view.rank() == 0 ? ArrayValue.orElement(view) : array.with(view);
    }

    @Specialization(guards = "subscripts.selectsElement(1)")
    static Object ofTuple(SubscriptsNode subscripts, TupleValue tuple, @Nullable Object[] values) {
      return tuple
          .elements()[
          subscripts.tuplePosition(Objects.requireNonNull(values[0]), tuple.elements().length)];
    }

    static boolean isOther(SubscriptsNode subscripts, Object container) {
      return !(container instanceof ArrayValue
          || (container instanceof TupleValue && subscripts.selectsElement(1)));
    }

    @Specialization(guards = "isOther(subscripts, container)")
    @TruffleBoundary
    static Object other(SubscriptsNode subscripts, Object container, @Nullable Object[] values) {

      if (Foreign.is(container)) {
        return NodeContext.of(subscripts)
            .foreign()
            .read(container, subscripts.foreignKey(values), subscripts.countsFromEnd(0));
      }
      if (!(container instanceof TupleValue tuple)) {
        throw ValueKinds.cannotBe(ValueKinds.of(container), "indexed");
      }
      if (subscripts.count() > 1) {
        throw Shapes.tooManyIndices(subscripts.count(), "a tuple", 1);
      }
      return new TupleValue(subscripts.tupleSlice(List.of(tuple.elements()), values).toArray());
    }
  }
}
