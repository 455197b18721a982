package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.nodes.specialization.PartialValue.Choice;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.base.StatementNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * Remembers where the inner loops of a nest have reached their fixed points. Each round of a loop
 * evaluates those inside it again; if they started afresh, each level would double the work.
 *
 * <p>The less is known before a loop, the less is known at its top. So a loop that is entered with
 * no more knowledge than on an earlier visit may start from the top of that visit, and converges
 * where it would have anyway. Each fact is then lost once, and the rounds of a nest add up.
 */
final class LoopFixedPoints {
  private final Map<Place, List<Visit>> visits = new HashMap<>();

  /** A loop in one chain of inlined calls. */
  record Place(StatementNode loop, List<Span> calls) {
    Place(StatementNode loop, Site site) {
      this(loop, site.spans());
    }
  }

  /** What a loop runs over, and the locals before it. Nothing else decides its fixed point. */
  record Entry(PartialValue sequence, List<PartialValue> locals) {}

  private record Visit(Entry entry, List<PartialValue> top, LoopCarriedArrays.Loop carriers) {}

  void add(Place place, Entry entry, List<PartialValue> top, LoopCarriedArrays.Loop carriers) {
    visits.computeIfAbsent(place, _ -> new ArrayList<>()).add(new Visit(entry, top, carriers));
  }

  void clear() {
    visits.clear();
  }

  /**
   * States of the locals that the loop is known to reach. They are only for joining with the entry,
   * which replaces the earlier visits' variables.
   */
  List<PartialValue[]> reached(Place place, Entry entry, LoopCarriedArrays.Loop carriers) {
    List<PartialValue[]> states = new ArrayList<>();
    for (Visit earlier : visits.getOrDefault(place, List.of())) {
      Match match = new Match(earlier.carriers, carriers);
      List<PartialValue> before = earlier.entry.locals;
      if (match.covers(entry.sequence, earlier.entry.sequence)
          && pairwise(entry.locals, before, match::covers)) {
        states.add(match.changed(entry.locals, before, earlier.top).toArray(PartialValue[]::new));
      }
    }
    return states;
  }

  private static <T> boolean pairwise(List<T> a, List<T> b, BiPredicate<T, T> test) {
    return a.size() == b.size()
        && IntStream.range(0, a.size()).allMatch(i -> test.test(a.get(i), b.get(i)));
  }

  /** Relates this visit to an earlier one, which had variables and private arrays of its own. */
  private static final class Match {
    private final LoopCarriedArrays.Loop earlierCarriers;
    private final LoopCarriedArrays.Loop carriers;
    private final Map<Operand, Operand> earlierOperands = new HashMap<>();
    private final Map<Buffer, Buffer> laterBuffers = new HashMap<>();

    Match(LoopCarriedArrays.Loop earlierCarriers, LoopCarriedArrays.Loop carriers) {
      this.earlierCarriers = earlierCarriers;
      this.carriers = carriers;
    }

    /** Whether all that is known of {@code now} was known of {@code earlier}. */
    boolean covers(PartialValue now, PartialValue earlier) {
      Operand scalar = now.scalar();
      Operand earlierScalar = earlier.scalar();
      if (scalar != null && earlierScalar != null) {
        return covers(scalar, earlierScalar);
      }
      return switch (now) {
        case PartialValue.Conflict _ -> true;
        case Choice choice when earlier instanceof Choice other ->
            other.cases().values().stream().allMatch(each -> covers(choice, each));
        case Choice choice ->
            choice.cases().values().stream().anyMatch(each -> covers(each, earlier));
        case Compound a when earlier instanceof Compound b ->
            a.kind().equals(b.kind()) && pairwise(a.parts(), b.parts(), this::covers);
        case View a when earlier instanceof View b ->
            b.buffers().stream().allMatch(buffer -> covers(a.buffers(), buffer))
                && covers(a.offset(), b.offset())
                && pairwise(a.shape(), b.shape(), this::covers)
                && pairwise(a.strides(), b.strides(), this::covers);
        default -> now.equals(earlier);
      };
    }

    /** That two values are one variable is knowledge too. */
    private boolean covers(Operand now, Operand earlier) {
      return now instanceof Constant
          ? now.equals(earlier)
          : now.type() == earlier.type()
              && earlierOperands.computeIfAbsent(now, _ -> earlier).equals(earlier);
    }

    /** A private buffer stands for the first one of its type and size that is not yet taken. */
    private boolean covers(List<Buffer> now, Buffer earlier) {
      if (now.contains(earlier) || earlier.space() != Buffer.Space.PRIVATE) {
        laterBuffers.putIfAbsent(earlier, earlier);
      }
      for (Buffer buffer : now) {
        if (buffer.space() == earlier.space()
            && buffer.type() == earlier.type()
            && buffer.size() == earlier.size()
            && !laterBuffers.containsValue(buffer)) {
          laterBuffers.putIfAbsent(earlier, buffer);
        }
      }
      return laterBuffers.containsKey(earlier) && now.contains(laterBuffers.get(earlier));
    }

    /** Takes from {@code top} what differs from {@code before}, and the rest from {@code now}. */
    List<PartialValue> changed(
        List<PartialValue> now, List<PartialValue> before, List<PartialValue> top) {
      return IntStream.range(0, now.size())
          .mapToObj(i -> changed(now.get(i), before.get(i), top.get(i)))
          .toList();
    }

    private PartialValue changed(PartialValue now, PartialValue before, PartialValue top) {
      if (before.equals(top)) {
        return now;
      }
      if (now instanceof Compound a && before instanceof Compound b && top instanceof Compound c) {
        return new Compound(a.kind(), changed(a.parts(), b.parts(), c.parts()));
      }
      if (now instanceof View a && before instanceof View b && top instanceof View c) {
        View moved = c.which().equals(b.which()) && c.buffers().equals(b.buffers()) ? a : moved(c);
        return moved.with(
            b.offset().equals(c.offset()) ? a.offset() : c.offset(),
            changedOperands(a.shape(), b.shape(), c.shape()),
            changedOperands(a.strides(), b.strides(), c.strides()));
      }
      return moved(top);
    }

    private static List<Operand> changedOperands(
        List<Operand> now, List<Operand> before, List<Operand> top) {
      return IntStream.range(0, now.size())
          .mapToObj(i -> (before.get(i).equals(top.get(i)) ? now : top).get(i))
          .toList();
    }

    /** The value in this visit's buffers. */
    private PartialValue moved(PartialValue value) {
      return switch (value) {
        case View view -> moved(view);
        case Compound(Object kind, List<PartialValue> parts) ->
            new Compound(kind, parts.stream().map(this::moved).toList());
        case Choice choice -> new Choice(choice.tag(), VariableSlots.mapCases(choice, this::moved));
        default -> value;
      };
    }

    private View moved(View view) {
      List<Buffer> buffers =
          view.buffers().stream()
              .map(each -> laterBuffers.getOrDefault(each, each))
              .map(each -> carriers.counterpart(earlierCarriers, each))
              .distinct()
              .toList();
      return new View(
          buffers,
          buffers.size() == 1 && buffers.getFirst().space() != Buffer.Space.HEAP
              ? Constant.i64(buffers.getFirst().id())
              : view.which(),
          view.offset(),
          view.shape(),
          view.strides());
    }
  }
}
