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
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.coverage.FileCounts;
import dev.heddle.nodes.tree.index.ElementAccessNode;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import org.jspecify.annotations.Nullable;

/** {@code for} over a range, a tuple, or an array's first axis. */
public final class ForNode extends StatementNode {
  /** Hidden frame slots: the sequence, then the number of turns taken. */
  public static final int SLOTS = 2;

  private final int slot;
  @Child private ExpressionNode sequence;
  @Child private LoopNode loop;

  public ForNode(
      Span span,
      TargetNode variable,
      ExpressionNode sequence,
      StatementNode body,
      int slot,
      FileCounts.@Nullable Branch turns) {
    super(span);
    this.slot = slot;
    this.sequence = sequence;
    this.loop = Truffle.getRuntime().createLoopNode(new Turn(variable, body, slot, turns));
  }

  public int slot() {
    return slot;
  }

  public ExpressionNode sequence() {
    return sequence;
  }

  public TargetNode variable() {
    return ((Turn) loop.getRepeatingNode()).variable;
  }

  /** Null without coverage. */
  public FileCounts.@Nullable Branch turns() {
    return ((Turn) loop.getRepeatingNode()).turns;
  }

  public StatementNode body() {
    return ((Turn) loop.getRepeatingNode()).body();
  }

  @Override
  public void execute(VirtualFrame frame) {
    Object value = sequence.execute(frame);
    if (!(value instanceof RangeValue
        || value instanceof TupleValue
        || value instanceof ArrayValue)) {
      value = foreignItems(value);
    }
    frame.setObject(slot, value);
    frame.setLong(slot + 1, 0);
    try {
      loop.execute(frame);
    } catch (HeddleError error) {
      // The array has been freed, or its arena closed.
      throw fail(error.at(sequence.span()));
    }
    frame.setObject(slot, null);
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
    return ValueKinds.expected("what `for` runs over", "a range, a tuple or an array", found)
        .withHint(found.matches("[iu][0-9]+") ? "write `range(n)`" : null);
  }

  private static final class Turn extends IterationNode {
    private final int slot;
    private final FileCounts.@Nullable Branch turns;
    @Child private TargetNode variable;
    @Child private ItemNode item = ForNodeFactory.ItemNodeGen.create();

    Turn(TargetNode variable, StatementNode body, int slot, FileCounts.@Nullable Branch turns) {
      super(body);
      this.turns = turns;
      this.variable = variable;
      this.slot = slot;
    }

    @Override
    boolean advance(VirtualFrame frame) {
      long turn = frame.getLong(slot + 1);
      frame.setLong(slot + 1, turn + 1);
      boolean more = item.execute(frame, variable, frame.getObject(slot), turn);
      if (turns != null) {
        (more ? turns.taken() : turns.notTaken()).add(1);
      }
      return more;
    }
  }

  /** Assigns the sequence's item for a turn, if it has one. */
  @GenerateInline(false)
  abstract static class ItemNode extends Node {
    abstract boolean execute(VirtualFrame frame, TargetNode variable, Object sequence, long turn);

    @Specialization
    static boolean ofRange(VirtualFrame frame, TargetNode variable, RangeValue range, long turn) {
      if (turn == range.count()) {
        return false;
      }
      variable.executeAssign(frame, range.start() + turn * range.step());
      return true;
    }

    @Specialization
    static boolean ofTuple(VirtualFrame frame, TargetNode variable, TupleValue tuple, long turn) {
      if (turn == tuple.elements().length) {
        return false;
      }
      variable.executeAssign(frame, tuple.elements()[(int) turn]);
      return true;
    }

    @Specialization(guards = "array.data().type() == type", limit = "11")
    static boolean ofArray(
        VirtualFrame frame,
        TargetNode variable,
        ArrayValue array,
        long turn,
        @Cached("array.data().type()") ScalarType type,
        @Cached ElementAccessNode elements) {
      NdArray data = array.data();
      if (turn == data.length(0)) {
        return false;
      }
      variable.executeAssign(
          frame,
          data.rank() == 1
              ? Scalars.box(type, elements.load(data, type, data.offset() + turn * data.stride(0)))
              : array.with(data.select(0, turn)));
      return true;
    }
  }
}
