package dev.heddle.nodes.tree.index;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.dsl.Cached;
import com.oracle.truffle.api.dsl.GenerateInline;
import com.oracle.truffle.api.dsl.ImportStatic;
import com.oracle.truffle.api.dsl.ReportPolymorphism;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.array.ComplexArrays;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.array.Selection;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.operator.OperationNode;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@code target[subscripts] = value}, and the updates such as {@code +=}; also with a member after
 * the subscripts.
 */
public final class WriteIndexNode extends TargetNode {
  @Child private ExpressionNode index;
  @Child private StoreNode store = WriteIndexNodeFactory.StoreNodeGen.create();

  public WriteIndexNode(IndexNode index) {
    super(index.span());
    this.index = index;
  }

  public IndexNode index() {
    return (IndexNode) unwrap(index);
  }

  @Override
  protected boolean mayWrite(Set<FunctionCode> seen) {
    return true;
  }

  @Override
  public void executeAssign(VirtualFrame frame, Object value) {
    write(index().target().execute(frame), index().subscripts().evaluate(frame), value);
  }

  /** Evaluates the target and subscripts once. */
  public void update(VirtualFrame frame, OperationNode operation, Object value) {
    update(index().target().execute(frame), index().subscripts().evaluate(frame), operation, value);
  }

  public void update(
      Object container, @Nullable Object[] values, OperationNode operation, Object value) {
    Object column =
        index().field() == null ? null : new ContainerIndexing(index(), values).column(container);
    if (column != null) {
      updateElements(column, values, operation, value);
    } else if (index().field() != null
        || (ContainerIndexing.takes(container) && !ComplexValue.isArray(container))
        || container instanceof TupleValue) {
      updatePart(container, values, operation, value);
    } else {
      updateElements(container, values, operation, value);
    }
  }

  private void updateElements(
      Object container, @Nullable Object[] values, OperationNode operation, Object value) {
    if (ComplexValue.isArray(container) && operation.isAdditive()) {
      ComplexArrays.eachPart(
          context().fusion(),
          (ComplexValue) container,
          value,
          (part, operand) -> updateElements(part, values, operation, operand));
    } else if (Foreign.is(container)
        || ComplexValue.isArray(container)
        || (container instanceof ArrayValue array
            && array.accumulation() == null
            && (index().subscripts().selectsElement(array.data().rank())
                || index().subscripts().selector(values) != null
                || index().subscripts().mixesArrays(values)))) {
      store(container, values, operation.checked(index().read(container, values), value));
    } else {
      operation.update(index().place(container, values), value);
    }
  }

  /** An array in a container is updated in place. */
  @TruffleBoundary
  private void updatePart(
      Object container, @Nullable Object[] values, OperationNode operation, Object value) {
    Object old = index().read(container, values);
    String field = index().field();
    if (field != null && old instanceof RecordValue record) {
      old = record.field(field);
    } else if (field != null) {
      throw ValueKinds.immutable(field);
    }
    if (OperationNode.updatesInPlace(old)) {
      operation.update(old, value);
    } else {
      write(container, values, operation.checked(old, value));
    }
  }

  public void write(Object container, @Nullable Object[] values, Object value) {
    if (index().field() == null
        && (!ContainerIndexing.takes(container) || container instanceof ComplexValue)) {
      store(container, values, value);
    } else {
      writePart(container, values, value);
    }
  }

  @TruffleBoundary
  private void writePart(Object container, @Nullable Object[] values, Object value) {
    try {
      ContainerIndexing parts = new ContainerIndexing(index(), values);
      String field = index().field();
      Object column = parts.column(container);
      if (column != null) {
        store(column, values, value);
      } else if (field != null) {
        throw ValueKinds.immutable(field);
      } else if (index().hasGroup()) {
        throw IndexNode.strayGroup();
      } else {
        parts.write(container, value, (each, cell) -> store(each, values, cell));
      }
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  private void store(Object container, @Nullable Object[] values, Object value) {
    try {
      if (ComplexValue.isArray(container)) {
        ComplexArrays.eachPart(
            context().fusion(),
            (ComplexValue) container,
            value,
            (part, each) -> store(part, values, each));
        return;
      }
      Selection selection = index().selection(container, values);
      if (selection != null) {
        selection.write(value);
      } else if (container instanceof ArrayValue array
          && index().subscripts().mixesArrays(values)) {
        MixedIndexing.of(index(), array, values).write(value);
      } else {
        store.execute(index(), container, values, value);
      }
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  /** Stores a scalar in an element directly, and anything else through a view. */
  @GenerateInline(false)
  @ImportStatic({Scalars.class, Conversions.class})
  abstract static class StoreNode extends Node {
    abstract void execute(
        IndexNode index, Object container, @Nullable Object[] values, Object value);

    @Specialization(
        guards = {
          "!index.hasGroup()",
          "index.subscripts().selectsElement(array.data().rank())",
          "fits",
          "is(value, from)",
          "array.data().type() == to"
        },
        limit = "4")
    static void element(
        IndexNode index,
        ArrayValue array,
        @Nullable Object[] values,
        Object value,
        @Cached("typeOf(value)") ScalarType from,
        @Cached("array.data().type()") ScalarType to,
        @Cached("fits(from, to)") boolean fits,
        @Cached ElementAccessNode elements) {
      if (array.data().storage().isTraced()) {
        anything(index, array, values, value);
        return;
      }
      long offset = index.subscripts().elementOffset(array.data(), values);
      elements.store(
          array.data(), to, offset, Conversions.convert(from, to, Scalars.bits(value, from)));
    }

    static boolean fits(@Nullable ScalarType from, ScalarType to) {
      return from != null && Conversions.isImplicit(from, to);
    }

    @Specialization(replaces = "element")
    @ReportPolymorphism.Megamorphic
    static void anything(
        IndexNode index, Object container, @Nullable Object[] values, Object value) {
      if (Foreign.is(container) && !index.hasGroup()) {
        Object key = index.subscripts().foreignKey(values);
        NodeContext context = index.context();
        context
            .foreign()
            .write(
                container, key, index.subscripts().countsFromEnd(0), context.fusion().force(value));
      } else {
        Elementwise.assign(index.context().fusion(), index.place(container, values).data(), value);
      }
    }
  }
}
