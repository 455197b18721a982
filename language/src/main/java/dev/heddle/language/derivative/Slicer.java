package dev.heddle.language.derivative;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.pass.RemoveDeadCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Keeps only what some buffers' final contents depend on. Unlike {@link RemoveDeadCode} it drops
 * whole loops with their checks, which is right for code that repeats what has already succeeded.
 */
final class Slicer {
  private final Nesting nesting;
  private final BitSet live = new BitSet();
  private final Map<Operand, List<Statement>> definitions = new HashMap<>();
  private final Map<Object, List<Statement>> stores = new HashMap<>();
  private final Set<Object> needed = new HashSet<>();
  private final Deque<Statement> pending = new ArrayDeque<>();
  private final Function<Buffer, Object> memory;

  private Slicer(List<Statement> body, Function<Buffer, Object> memory) {
    this.memory = memory;
    nesting = new Nesting(body, true);
    for (Statement statement : nesting.all()) {
      statement
          .defined()
          .forEach(variable ->
              definitions.computeIfAbsent(variable, _ -> new ArrayList<>()).add(statement));
      if (Replay.changes(statement)) {
        stores
            .computeIfAbsent(
                memory.apply(Objects.requireNonNull(statement.touched())), _ -> new ArrayList<>())
            .add(statement);
      }
    }
  }

  /** {@code memory} gives equal keys for buffers that may overlap. */
  static List<Statement> run(
      List<Statement> body, Predicate<Buffer> isOutput, Function<Buffer, Object> memory) {
    // Each finds what the other cannot: one follows paths, and one sees through loops.
    List<Statement> shorter = RemoveDeadCode.run(body, List.of(), isOutput);
    Slicer slicer = new Slicer(shorter, memory);
    slicer.markFrom(isOutput);
    return RemoveDeadCode.run(slicer.kept(shorter), List.of(), isOutput);
  }

  private void markFrom(Predicate<Buffer> isOutput) {
    for (Statement statement : nesting.all()) {
      if (Replay.changes(statement) && isOutput.test(Objects.requireNonNull(statement.touched()))) {
        mark(statement);
      }
      if (Replay.waits(statement)) {
        markAround(statement);
      }
    }
    do {
      while (!pending.isEmpty()) {
        follow(pending.pop());
      }
      nesting.all().stream()
          .filter(statement -> !isLive(statement) && guardsLiveCode(statement))
          .forEach(this::mark);
    } while (!pending.isEmpty());
  }

  /** A collective whose result is not needed stays as a barrier. */
  private void markAround(Statement barrier) {
    Statement parent = nesting.parent(barrier);
    if (parent != null) {
      mark(parent);
    }
  }

  private void mark(Statement statement) {
    if (!isLive(statement)) {
      live.set(nesting.first(statement));
      pending.push(statement);
    }
  }

  private boolean isLive(Statement statement) {
    return live.get(nesting.first(statement));
  }

  private void follow(Statement statement) {
    markAround(statement);
    statement.operands().forEach(this::need);
    if (statement instanceof Statement.Reduce reduce) {
      need(reduce.element());
    }
    Buffer buffer = statement.touched();
    if (buffer != null
        && !(statement instanceof Statement.Store)
        && needed.add(memory.apply(buffer))) {
      stores.getOrDefault(memory.apply(buffer), List.of()).forEach(this::mark);
    }
  }

  private void need(Operand operand) {
    if (operand instanceof Variable && needed.add(operand)) {
      definitions.getOrDefault(operand, List.of()).forEach(this::mark);
    }
  }

  private boolean guardsLiveCode(Statement statement) {
    if (statement instanceof Statement.Exit exit) {
      Statement block = nesting.target(exit);
      return nesting.all().subList(nesting.first(exit), nesting.last(block) + 1).stream()
              .anyMatch(later -> isLive(later) || Replay.waits(later))
          || nesting.loopsAround(exit).stream()
              .anyMatch(loop -> isLive(loop) && nesting.contains(block, loop));
    }
    // A race could lead the second run elsewhere than the first, so what is accessed is checked
    // again.
    Statement scope = statement instanceof Statement.Fallible ? nesting.scope(statement) : null;
    return statement instanceof Statement.Fallible
        && (scope == null || isLive(scope))
        && !(statement instanceof Statement.CheckIndex check
            && check.index() instanceof Variable
            && !needed.contains(check.index()));
  }

  private List<Statement> kept(List<Statement> body) {
    List<Statement> kept = new ArrayList<>();
    for (Statement statement : body) {
      ExecutionScope scope = statement.awaited();
      if (isLive(statement)) {
        kept.add(statement.mapBodies(this::kept));
      } else if (scope != null) {
        kept.add(new Statement.Barrier(scope, statement.site()));
      }
    }
    return kept;
  }
}
