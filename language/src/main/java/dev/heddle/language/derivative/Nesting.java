package dev.heddle.language.derivative;

import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where each statement of a body stands. A reduction counts as one statement, unless {@code
 * entersReductions}.
 */
final class Nesting {
  private final List<Statement> all = new ArrayList<>();
  private final IdentityHashMap<Statement, Position> positions = new IdentityHashMap<>();
  private final Map<Label, Statement> blocks = new HashMap<>();
  private final boolean entersReductions;

  /**
   * The numbers of a statement and of the last one inside it; {@code arm} says which of its
   * parent's bodies has it.
   */
  private record Position(int first, int last, @Nullable Statement parent, int arm) {}

  Nesting(List<Statement> body, boolean entersReductions) {
    this.entersReductions = entersReductions;
    add(body, null, 0);
  }

  private void add(List<Statement> body, @Nullable Statement parent, int arm) {
    for (Statement statement : body) {
      int first = all.size();
      all.add(statement);
      if (statement instanceof Statement.Block block) {
        blocks.put(block.label(), block);
      }
      List<List<Statement>> bodies =
          statement instanceof Statement.Reduce && !entersReductions
              ? List.of()
              : statement.bodies();
      for (int i = 0; i < bodies.size(); i++) {
        add(bodies.get(i), statement, i);
      }
      positions.put(statement, new Position(first, all.size() - 1, parent, arm));
    }
  }

  /** Each before those inside it. */
  List<Statement> all() {
    return all;
  }

  /** The statement itself, and all inside it. */
  List<Statement> within(Statement outer) {
    return all.subList(first(outer), last(outer) + 1);
  }

  int first(Statement statement) {
    return position(statement).first;
  }

  int last(Statement statement) {
    return position(statement).last;
  }

  @Nullable Statement parent(Statement statement) {
    return position(statement).parent;
  }

  /** The block that an exit leaves. */
  Statement target(Statement.Exit exit) {
    return Objects.requireNonNull(blocks.get(exit.label()));
  }

  /** Null stands for the whole body. */
  boolean contains(@Nullable Statement outer, Statement inner) {
    return outer == null || (first(outer) <= first(inner) && first(inner) <= last(outer));
  }

  /** Outermost first. */
  List<Statement> loopsAround(Statement statement) {
    List<Statement> loops = new ArrayList<>();
    for (Statement outer = parent(statement); outer != null; outer = parent(outer)) {
      if (outer.isLoop()) {
        loops.addFirst(outer);
      }
    }
    return loops;
  }

  /** The innermost loop or reduction around it, if there is one. */
  @Nullable Statement scope(Statement statement) {
    Statement outer = parent(statement);
    return outer == null || outer.isLoop() || outer instanceof Statement.Reduce
        ? outer
        : scope(outer);
  }

  /** Whether a work-item that has run {@code earlier} may come to {@code later}. */
  boolean mayFollow(Statement earlier, Statement later) {
    List<Statement> loops = loopsAround(earlier);
    if (!loops.isEmpty() && contains(loops.getFirst(), later)) {
      return true;
    }
    Statement inner = earlier;
    for (Statement outer = parent(inner);
        outer != null && !contains(outer, later);
        outer = parent(outer)) {
      if (outer.bodies().get(position(inner).arm).getLast() instanceof Statement.Exit exit
          && contains(target(exit), later)
          && !skips(inner, outer)) {
        return false;
      }
      inner = outer;
    }
    return first(earlier) < first(later)
        && !(parent(inner) instanceof Statement.If branch
            && armOf(later, branch) != position(inner).arm);
  }

  /**
   * Whether another exit may leave the arm of {@code outer} that has {@code inner}, before its last
   * statement.
   */
  private boolean skips(Statement inner, Statement outer) {
    List<Statement> arm = outer.bodies().get(position(inner).arm);
    return arm.subList(0, arm.size() - 1).stream().anyMatch(this::mayExit);
  }

  private int armOf(Statement inner, Statement.If branch) {
    return !branch.then().isEmpty() && first(inner) <= last(branch.then().getLast()) ? 0 : 1;
  }

  /** Whether the work-item may leave it for somewhere other than the next statement. */
  boolean mayExit(Statement statement) {
    for (Statement inner : within(statement)) {
      if (inner instanceof Statement.Exit exit && first(target(exit)) < first(statement)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it is a counted loop that always runs to its end. */
  boolean runsToEnd(Statement loop) {
    return loop instanceof Statement.For counted
        && counted.body().stream()
            .flatMap(statement -> within(statement).stream())
            .noneMatch(
                inner -> inner instanceof Statement.Exit exit && first(target(exit)) < first(loop));
  }

  /** Identity matters here, since equal statements may stand in several places. */
  @SuppressWarnings("ReferenceEquality")
  static boolean isSame(@Nullable Statement a, @Nullable Statement b) {
    return a == b;
  }

  static List<Statement> bodyOf(Statement loop) {
    return loop.bodies().getLast();
  }

  private Position position(Statement statement) {
    return Objects.requireNonNull(positions.get(statement));
  }
}
