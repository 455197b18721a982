package dev.heddle.language.derivative;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A normalized body that is to run again, without its effects. It says which stores that takes, and
 * how the iterations of each loop, run again from the last, find the memory that they saw.
 */
final class Replay {
  /** What the iterations of a loop do about a buffer on the way back. */
  enum Treatment {
    /** Each iteration fills it anew. */
    LOCAL,
    /** Nothing changes it from the loop's start on. */
    STABLE,
    /** It changes only after the loop, and is copied before that. */
    COPIED,
    /** The tape has its contents at the start of each iteration. */
    SAVED,
    /** The tape has every value that was loaded from it. */
    LOGGED
  }

  private final List<Statement> body;
  private final Nesting nesting;
  private final Predicate<Buffer> isExternal;
  private final Predicate<Buffer> changesLater;
  private final Function<Buffer, Object> memory;
  private final Map<Object, List<Statement>> loads = new HashMap<>();
  private final Map<Object, List<Statement>> stores = new HashMap<>();
  private final Set<Object> rewritten = new HashSet<>();
  private final Map<Operand, Statement> definitions = new HashMap<>();
  private final Map<List<Object>, Treatment> treatments = new HashMap<>();

  /**
   * @param isExternal says which buffers outlast the body
   * @param changesLater says which of those other code may change before the way back
   * @param memory gives equal keys for buffers that may overlap
   */
  Replay(
      EmitContext context,
      List<Statement> original,
      Predicate<Buffer> isExternal,
      Predicate<Buffer> changesLater,
      Function<Buffer, Object> memory) {
    this.isExternal = isExternal;
    this.changesLater = changesLater;
    this.memory = memory;
    body = Normalization.run(context, original, isExternal, memory);
    nesting = new Nesting(body, false);
    for (Statement statement : nesting.all()) {
      statement.defined().stream()
          .filter(Normalization::isTemporary)
          .forEach(variable -> definitions.put(variable, statement));
      loaded(statement)
          .forEach(buffer ->
              loads.computeIfAbsent(memory.apply(buffer), _ -> new ArrayList<>()).add(statement));
      if (changes(statement)) {
        stores
            .computeIfAbsent(
                memory.apply(Objects.requireNonNull(statement.touched())), _ -> new ArrayList<>())
            .add(statement);
      }
    }
    stores.forEach((key, changes) -> {
      if (changes.stream()
          .anyMatch(store ->
              loads.getOrDefault(key, List.of()).stream()
                  .anyMatch(load -> mayBeSeen(store, load)))) {
        rewritten.add(key);
      }
    });
  }

  /** Past a barrier, another work-item's store counts as this one's. */
  private boolean mayBeSeen(Statement store, Statement load) {
    return nesting.mayFollow(store, load)
        || (nesting.first(store) < nesting.first(load)
            && nesting.all().stream().anyMatch(Replay::waits));
  }

  static boolean changes(Statement statement) {
    return statement instanceof Statement.Store
        || statement instanceof Statement.Assign(var _, Expression.Atomic _, var _);
  }

  static boolean waits(Statement statement) {
    return statement.awaited() != null;
  }

  /** Those that a load or a reduction reads. */
  static List<Buffer> loaded(Statement statement) {
    if (statement instanceof Statement.Reduce reduce) {
      return Statement.all(reduce.body()).stream()
          .flatMap(inner -> inner.buffers().stream())
          .distinct()
          .toList();
    }
    return statement instanceof Statement.Assign(var _, Expression.Load load, var _)
        ? List.of(load.buffer())
        : List.of();
  }

  List<Statement> body() {
    return body;
  }

  Nesting nesting() {
    return nesting;
  }

  Object memoryOf(Buffer buffer) {
    return memory.apply(buffer);
  }

  boolean isExternal(Buffer buffer) {
    return isExternal.test(buffer);
  }

  /** Null for what is no temporary of this body. */
  @Nullable Statement definitionOf(Operand operand) {
    return definitions.get(operand);
  }

  /** Those of the buffer and of all that may overlap it. */
  List<Statement> storesTo(Buffer buffer) {
    return stores.getOrDefault(memoryOf(buffer), List.of());
  }

  /** Whether the body reads what it has stored there, so that it must store it again. */
  boolean isRewritten(Buffer buffer) {
    return rewritten.contains(memoryOf(buffer));
  }

  /** A store that nothing would read. */
  boolean isDropped(Statement statement) {
    return changes(statement) && !isRewritten(Objects.requireNonNull(statement.touched()));
  }

  /**
   * The loop that keeps each result of this statement on a tape; null if it can be computed again.
   */
  @Nullable Statement loggingLoop(Statement statement) {
    List<Buffer> read = loaded(statement);
    boolean isCollective =
        statement instanceof Statement.Assign(var _, Expression.Collective _, var _);
    return read.isEmpty() && !isCollective
        ? null
        : nesting.loopsAround(statement).stream()
            .filter(loop ->
                isCollective
                    || read.stream()
                        .anyMatch(buffer -> treatment(buffer, loop) == Treatment.LOGGED))
            .findFirst()
            .orElse(null);
  }

  Treatment treatment(Buffer buffer, Statement loop) {
    return treatments.computeIfAbsent(
        List.of(buffer, nesting.first(loop)), _ -> decide(buffer, loop));
  }

  private Treatment decide(Buffer buffer, Statement loop) {
    List<Statement> changes = isRewritten(buffer) ? storesTo(buffer) : List.of();
    List<Statement> inside =
        changes.stream().filter(store -> nesting.contains(loop, store)).toList();
    boolean changesAfter =
        changes.stream()
            .anyMatch(store ->
                nesting.first(store) > nesting.last(loop)
                    && nesting.contains(nesting.scope(loop), store));
    if (isExternal(buffer) || buffer.space() != Buffer.Space.PRIVATE) {
      return inside.isEmpty() && !changesAfter && !changesLater.test(buffer)
          ? Treatment.STABLE
          : Treatment.LOGGED;
    }
    if (inside.isEmpty()) {
      return changesAfter ? Treatment.COPIED : Treatment.STABLE;
    }
    // An array is filled where it is made, and the evaluator gives one that a loop carries a store
    // before that loop.
    if (inside.size() == changes.size()
        && loads.getOrDefault(memoryOf(buffer), List.of()).stream()
            .allMatch(load -> nesting.contains(loop, load))) {
      return Treatment.LOCAL;
    }
    double perIteration =
        inside.stream()
            .mapToDouble(store ->
                nesting.loopsAround(store).stream()
                    .filter(inner -> nesting.first(inner) > nesting.first(loop))
                    .mapToDouble(Replay::mostIterations)
                    .reduce(1, (a, b) -> a * b))
            .sum();
    return perIteration >= buffer.size() ? Treatment.SAVED : Treatment.LOGGED;
  }

  static double mostIterations(Statement loop) {
    return (double)
        (loop instanceof Statement.For counted ? counted.mostIterations() : Long.MAX_VALUE);
  }

  /** The variables, temporaries aside, that an iteration may read before it assigns them. */
  Set<Variable> readFirst(Statement loop) {
    Set<Variable> found = new LinkedHashSet<>();
    readFirst(Nesting.bodyOf(loop), new HashSet<>(loop.defined()), new HashMap<>(), found);
    return found;
  }

  /** Gives the variables that are sure to be assigned at the end; null if no path gets there. */
  private static @Nullable Set<Variable> readFirst(
      List<Statement> body,
      Set<Variable> before,
      Map<Label, Set<Variable>> atExits,
      Set<Variable> found) {
    Set<Variable> assigned = new HashSet<>(before);
    for (Statement statement : body) {
      for (Operand operand : statement.operands()) {
        if (operand instanceof Variable variable
            && !Normalization.isTemporary(variable)
            && !assigned.contains(variable)) {
          found.add(variable);
        }
      }
      statement.defined().stream()
          .filter(variable -> !Normalization.isTemporary(variable))
          .forEach(assigned::add);
      Set<Variable> after =
          statement.bodies().isEmpty() || statement instanceof Statement.Reduce ? assigned : null;
      for (List<Statement> inner : statement.bodies()) {
        after = common(after, readFirst(inner, assigned, atExits, found));
      }
      if (statement instanceof Statement.Block block) {
        after = common(after, atExits.get(block.label()));
      }
      if (statement instanceof Statement.Exit exit) {
        atExits.put(
            exit.label(), Objects.requireNonNull(common(assigned, atExits.get(exit.label()))));
      }
      if (after == null || statement.endsPath()) {
        return null;
      }
      assigned = after;
    }
    return assigned;
  }

  private static @Nullable Set<Variable> common(
      @Nullable Set<Variable> a, @Nullable Set<Variable> b) {
    return a == null
        ? b
        : b == null
            ? a
            : a.stream().filter(b::contains).collect(Collectors.toCollection(HashSet::new));
  }
}
