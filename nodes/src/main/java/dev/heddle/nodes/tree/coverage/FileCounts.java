package dev.heddle.nodes.tree.coverage;

import dev.heddle.language.diagnostic.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The counters of one file. A file that is parsed again gets the same ones. */
public final class FileCounts {
  private final SortedMap<Position, Function> functions = new TreeMap<>();
  private final SortedMap<Position, Statement> statements = new TreeMap<>();
  private final SortedMap<Position, Branch> branches = new TreeMap<>();

  /** The two ways on from a condition; for a {@code for}, another iteration or none. */
  public record Branch(Counter taken, Counter notTaken) {}

  private record Function(String name, Counter calls) {}

  /** {@code owner} is where its function starts. */
  private record Statement(Position owner, Counter starts) {}

  /** The length tells apart the conditions {@code a} and {@code a and b}. */
  private record Position(int line, int column, int length) implements Comparable<Position> {
    private static final Comparator<Position> ORDER =
        Comparator.comparingInt(Position::line)
            .thenComparingInt(Position::column)
            .thenComparingInt(Position::length);

    Position(Span span) {
      this(span.line(), span.column(), span.end() - span.start());
    }

    @Override
    public int compareTo(Position other) {
      return ORDER.compare(this, other);
    }
  }

  FileCounts() {}

  /** Its calls are also the count of its signature's line. */
  public Counter function(String name, Span definition) {
    return functions.computeIfAbsent(
            new Position(definition), _ -> new Function(name, statement(definition, definition)))
        .calls;
  }

  /** For a statement that is the first on its line to run. */
  public Counter statement(Span statement, @Nullable Span function) {
    Position owner = function == null ? new Position(0, 0, 0) : new Position(function);
    return statements.computeIfAbsent(
            new Position(statement), _ -> new Statement(owner, new Counter()))
        .starts;
  }

  public Branch branch(Span condition) {
    return branches.computeIfAbsent(
        new Position(condition), _ -> new Branch(new Counter(), new Counter()));
  }

  /** The file's part of an LCOV report, after its name. */
  String lcov() {
    StringBuilder out = new StringBuilder();
    writeFunctions(out);
    writeBranches(out);
    SortedMap<Integer, Long> lines = lines();
    lines.forEach((line, count) -> out.append("DA:" + line + "," + count + "\n"));
    return out + totals("L", List.copyOf(lines.values())) + "end_of_record\n";
  }

  /** LCOV knows a function by its name alone, so one that is not unique gets its position. */
  private void writeFunctions(StringBuilder out) {
    Map<String, Long> uses =
        functions.values().stream()
            .collect(Collectors.groupingBy(Function::name, Collectors.counting()));
    StringBuilder counts = new StringBuilder();
    functions.forEach((at, function) -> {
      String name =
          function.name
              + (uses.getOrDefault(function.name, 0L) > 1 ? "@" + at.line + ":" + at.column : "");
      out.append("FN:" + at.line + "," + name + "\n");
      counts.append("FNDA:" + function.calls.count() + "," + name + "\n");
    });
    out.append(counts)
        .append(
            totals(
                "FN",
                functions.values().stream().map(function -> function.calls.count()).toList()));
  }

  private void writeBranches(StringBuilder out) {
    List<Long> counts = new ArrayList<>();
    Map<Integer, Integer> onLine = new HashMap<>();
    branches.forEach((at, branch) -> {
      int block = onLine.merge(at.line, 1, Integer::sum) - 1;
      for (Counter way : List.of(branch.taken, branch.notTaken)) {
        out.append(
            "BRDA:" + at.line + "," + block + "," + counts.size() % 2 + "," + way.count() + "\n");
        counts.add(way.count());
      }
    });
    out.append(totals("BR", counts));
  }

  /**
   * A line that several functions share, as a lambda shares its caller's, has the count of the
   * busiest. One that only continues a statement is listed if it has a branch, as LCOV requires.
   */
  private SortedMap<Integer, Long> lines() {
    Map<Integer, Map<Position, Long>> byOwner = new HashMap<>();
    statements.forEach((at, statement) ->
        byOwner
            .computeIfAbsent(at.line, _ -> new HashMap<>())
            .merge(statement.owner, statement.starts.count(), Long::sum));
    SortedMap<Integer, Long> lines = new TreeMap<>();
    byOwner.forEach((line, counts) -> lines.put(line, Collections.max(counts.values())));
    branches.forEach(
        (at, branch) -> lines.putIfAbsent(at.line, branch.taken.count() + branch.notTaken.count()));
    return lines;
  }

  private static String totals(String prefix, List<Long> counts) {
    return prefix
        + "F:"
        + counts.size()
        + "\n"
        + prefix
        + "H:"
        + counts.stream().filter(count -> count > 0).count()
        + "\n";
  }
}
