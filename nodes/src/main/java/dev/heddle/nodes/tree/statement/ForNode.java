package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.Truffle;
import com.oracle.truffle.api.dsl.Cached;
import com.oracle.truffle.api.dsl.GenerateInline;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.LoopNode;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.runtime.CountedSlots;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeatNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.coverage.FileCounts;
import dev.heddle.nodes.tree.index.ElementAccessNode;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.Sequences;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import org.jspecify.annotations.Nullable;

/** {@code for} over one of the {@link Sequences}. */
public final class ForNode extends StatementNode {
  /** Hidden frame slots: the sequence, then the number of iterations taken. */
  public static final int SLOTS = 2;

  private final CountedSlots slots;
  private final int slot;
  @Child private ExpressionNode sequence;
  @Child private LoopNode loop;

  public ForNode(
      Span span,
      TargetNode variable,
      ExpressionNode sequence,
      StatementNode body,
      CountedSlots slots,
      HeatNode heat,
      int slot,
      FileCounts.@Nullable Branch iterations) {
    super(span);
    this.slots = slots;
    this.slot = slot;
    this.sequence = sequence;
    this.loop =
        Truffle.getRuntime()
            .createLoopNode(
                new Iteration(variable, body, slots.references(), heat, slot, iterations));
  }

  public int slot() {
    return slot;
  }

  public ExpressionNode sequence() {
    return sequence;
  }

  public TargetNode variable() {
    return ((Iteration) loop.getRepeatingNode()).variable;
  }

  /** Null without coverage. */
  public FileCounts.@Nullable Branch iterations() {
    return ((Iteration) loop.getRepeatingNode()).iterations;
  }

  public StatementNode body() {
    return ((Iteration) loop.getRepeatingNode()).body();
  }

  @Override
  public void execute(VirtualFrame frame) {
    Object items = items(sequence.execute(frame));
    slots.writeObject(frame, slot, items);
    frame.setLong(slot + 1, 0);
    try {
      ((Iteration) loop.getRepeatingNode()).run(this, loop, frame, items);
    } catch (HeddleError error) {
      // The array has been freed, or its arena closed.
      throw fail(error.at(sequence.span()));
    }
    slots.writeObject(frame, slot, null);
  }

  /** What the loop runs over, given the value of its sequence. */
  public Object items(Object value) {
    return value instanceof ListValue list
        ? list.frozen()
        : Sequences.is(value) ? value : foreignItems(value);
  }

  @TruffleBoundary
  private TupleValue foreignItems(Object value) {
    try {
      if (!Foreign.hasItems(value)) {
        throw notSequence(ValueKinds.of(value));
      }
      return context().foreign().items(value);
    } catch (HeddleError error) {
      throw fail(error.at(sequence.span()));
    }
  }

  public static HeddleError notSequence(String found) {
    return ValueKinds.expected(
            "what `for` runs over", "a range, a tuple, a list, a table or an array", found)
        .withHint(found.matches("[iu][0-9]+") ? "write `range(n)`" : null);
  }

  private static final class Iteration extends IterationNode {
    private final int slot;
    private final FileCounts.@Nullable Branch iterations;
    @Child private TargetNode variable;
    @Child private ItemNode item = ForNodeFactory.ItemNodeGen.create();

    Iteration(
        TargetNode variable,
        StatementNode body,
        References references,
        HeatNode heat,
        int slot,
        FileCounts.@Nullable Branch iterations) {
      super(body, references, heat);
      this.iterations = iterations;
      this.variable = variable;
      this.slot = slot;
    }

    @Override
    boolean advance(VirtualFrame frame) {
      long iteration = frame.getLong(slot + 1);
      frame.setLong(slot + 1, iteration + 1);
      boolean more = item.execute(frame, variable, frame.getObject(slot), iteration);
      if (iterations != null) {
        (more ? iterations.taken() : iterations.notTaken()).add(1);
      }
      return more;
    }
  }

  /** Assigns the sequence's item for an iteration, if it has one. */
  @GenerateInline(false)
  abstract static class ItemNode extends Node {
    abstract boolean execute(
        VirtualFrame frame, TargetNode variable, Object sequence, long iteration);

    @Specialization
    static boolean ofRange(
        VirtualFrame frame, TargetNode variable, RangeValue range, long iteration) {
      if (iteration == range.count()) {
        return false;
      }
      variable.executeAssign(frame, range.start() + iteration * range.step());
      return true;
    }

    @Specialization
    static boolean ofTuple(
        VirtualFrame frame, TargetNode variable, TupleValue tuple, long iteration) {
      if (iteration == tuple.elements().length) {
        return false;
      }
      variable.executeAssign(frame, tuple.elements()[(int) iteration]);
      return true;
    }

    static boolean hasParts(Object sequence) {
      return sequence instanceof RecordValue || sequence instanceof ComplexValue;
    }

    @Specialization(guards = "hasParts(sequence)")
    static boolean ofParts(
        VirtualFrame frame, TargetNode variable, Object sequence, long iteration) {
      if (iteration == Sequences.count(sequence)) {
        return false;
      }
      variable.executeAssign(frame, Sequences.item(sequence, iteration));
      return true;
    }

    @Specialization(guards = "array.data().type() == type", limit = "13")
    static boolean ofArray(
        VirtualFrame frame,
        TargetNode variable,
        ArrayValue array,
        long iteration,
        @Cached("array.data().type()") ScalarType type,
        @Cached ElementAccessNode elements) {
      NdArray data = array.data();
      if (iteration == data.length(0)) {
        return false;
      }
      variable.executeAssign(
          frame,
          data.storage().isTraced()
              ? Sequences.item(array, iteration)
              : data.rank() == 1
                  ? Scalars.box(
                      type, elements.load(data, type, data.offset() + iteration * data.stride(0)))
                  : array.with(data.select(0, iteration)));
      return true;
    }
  }
}
