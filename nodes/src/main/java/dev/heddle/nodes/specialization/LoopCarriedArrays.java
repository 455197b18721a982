package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps private arrays fresh in loops. An expression fills the same buffer in every iteration, so
 * at the end of an iteration each variable's array moves to a carrier buffer of its own.
 *
 * <p>Two variables that held one array then hold two. That shows only if the kernel writes through
 * one and reads through the other, and such a kernel is refused.
 */
final class LoopCarriedArrays {
  private final IrBuilder ir;
  private final MemoryOperations memory;
  private final Map<Buffer, Set<Buffer>> movesTo = new HashMap<>();
  private final List<Alias> aliases = new ArrayList<>();

  /**
   * The arrays that one carrier takes: those of a type and size in a variable, or a part of one.
   */
  private record Carried(String path, ScalarType type, int size) {}

  private record Move(String variable, Buffer from, Buffer to, Operand when) {}

  private record Alias(Move first, Move second, Site site) {}

  LoopCarriedArrays(IrBuilder ir, MemoryOperations memory) {
    this.ir = ir;
    this.memory = memory;
  }

  /**
   * {@code before} is a place before the loop, for code that is to be differentiated; else null.
   */
  Loop enterLoop(@Nullable List<Statement> before) {
    return new Loop(before);
  }

  /** Whether two variables may have held one array, of which each now has a copy. */
  boolean hasSplitArrays() {
    return !aliases.isEmpty();
  }

  /** The carriers of one loop. */
  final class Loop {
    private final int firstInside = memory.nextId();
    private final Map<Carried, Buffer> carriers = new HashMap<>();

    private final @Nullable List<Statement> before;

    private Loop(@Nullable List<Statement> before) {
      this.before = before;
    }

    /** Emits the moves at the end of an iteration. */
    void carry(Activation frame) {
      List<Move> moves = new ArrayList<>();
      for (int slot = 0; slot < frame.size(); slot++) {
        if (holdsInside(frame.peek(slot))) {
          frame.set(slot, relocate(frame.code().locals().get(slot), frame.get(slot), moves));
        }
      }
      List<Move> staged = new ArrayList<>();
      for (Move move : moves) {
        moves.stream()
            .filter(other -> other.from.equals(move.from) && !other.to.equals(move.to))
            .forEach(other -> aliases.add(new Alias(move, other, ir.site())));
        movesTo.computeIfAbsent(move.from, _ -> new HashSet<>()).add(move.to);
        if (!move.from.equals(move.to)) {
          staged.add(carriers.containsValue(move.from) ? stage(move) : move);
        }
      }
      staged.forEach(LoopCarriedArrays.this::copy);
    }

    /** This loop's carrier for one of an earlier visit to it; any other buffer itself. */
    Buffer counterpart(Loop earlier, Buffer buffer) {
      return earlier.carriers.entrySet().stream()
          .filter(entry -> entry.getValue().equals(buffer))
          .findFirst()
          .map(entry -> carrier(entry.getKey()))
          .orElse(buffer);
    }

    private Buffer carrier(Carried carried) {
      return carriers.computeIfAbsent(
          carried,
          _ -> {
            Buffer carrier = memory.allocate(carried.type, Buffer.Space.PRIVATE, carried.size);
            // Reverse mode takes an array that only one loop uses to be new in each iteration.
            if (before != null) {
              before.add(
                  new Statement.Store(
                      carrier,
                      Constant.i64(0),
                      List.of(),
                      new Constant(carried.type, 0),
                      ir.site()));
            }
            return carrier;
          });
    }

    private boolean holdsInside(PartialValue value) {
      return switch (value) {
        case View view -> view.buffers().stream().anyMatch(this::isInside);
        case PartialValue.Compound compound ->
            compound.parts().stream().anyMatch(this::holdsInside);
        case PartialValue.Choice choice ->
            choice.cases().values().stream().anyMatch(this::holdsInside);
        default -> false;
      };
    }

    private boolean isInside(Buffer buffer) {
      return buffer.space() == Buffer.Space.PRIVATE && buffer.id() >= firstInside;
    }

    private PartialValue relocate(String path, PartialValue value, List<Move> moves) {
      return switch (value) {
        case View view -> relocate(path, view, moves);
        case PartialValue.Compound(Object kind, List<PartialValue> parts) ->
            new PartialValue.Compound(
                kind,
                IntStream.range(0, parts.size())
                    .mapToObj(i -> relocate(path + "." + i, parts.get(i), moves))
                    .toList());
        case PartialValue.Choice choice ->
            new PartialValue.Choice(
                choice.tag(), VariableSlots.mapCases(choice, each -> relocate(path, each, moves)));
        default -> value;
      };
    }

    private View relocate(String path, View view, List<Move> moves) {
      Set<Buffer> buffers = new LinkedHashSet<>();
      Operand which = view.which();
      for (Buffer from : view.buffers()) {
        Buffer to = from;
        if (isInside(from)) {
          to = carrier(new Carried(path, from.type(), from.size()));
          Operand when =
              view.buffers().size() == 1
                  ? Constant.TRUE
                  : ir.apply(Op.EQ, view.which(), Constant.i64(from.id()));
          moves.add(new Move(path.split("\\.", -1)[0], from, to, when));
          which = ir.select(when, Constant.i64(to.id()), which);
        }
        buffers.add(to);
      }
      return new View(
          List.copyOf(buffers),
          buffers.size() == 1 ? Constant.i64(buffers.iterator().next().id()) : which,
          view.offset(),
          view.shape(),
          view.strides());
    }
  }

  /** Reads a carrier before another move overwrites it. */
  private Move stage(Move move) {
    Buffer stage = memory.allocate(move.from.type(), Buffer.Space.PRIVATE, move.from.size());
    copy(new Move(move.variable, move.from, stage, move.when));
    return new Move(move.variable, stage, move.to, move.when);
  }

  private void copy(Move move) {
    ir.when(
        move.when,
        () ->
            ir.forEach(
                List.of(Constant.i64(move.from.size())),
                at -> ir.store(move.to, at.getFirst(), ir.load(move.from, at.getFirst()))));
  }

  void checkAliases() {
    for (Alias alias : aliases) {
      if (anyOnward(alias.first.to, memory::wasWritten, new HashSet<>())
          && anyOnward(alias.second.to, memory::wasRead, new HashSet<>())) {
        throw alias.site.locate(
            HeddleError.rule(
                    "`"
                        + alias.first.variable
                        + "` and `"
                        + alias.second.variable
                        + "` may hold one private array from an earlier iteration of this loop, and it is changed through the first")
                .withHint("give one of them a `copy`"));
      }
    }
  }

  /** Whether {@code test} holds for the buffer or any that its contents move on to. */
  private boolean anyOnward(Buffer buffer, Predicate<Buffer> test, Set<Buffer> seen) {
    return seen.add(buffer)
        && (test.test(buffer)
            || movesTo.getOrDefault(buffer, Set.of()).stream()
                .anyMatch(next -> anyOnward(next, test, seen)));
  }
}
