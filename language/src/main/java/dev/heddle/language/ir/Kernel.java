package dev.heddle.language.ir;

import dev.heddle.language.diagnostic.Span;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A kernel for one signature.
 *
 * @param rank the number of indices
 * @param group the group's size in each dimension; empty if the kernel does not use groups
 * @param words how many 64-bit words a launch passes
 * @param arrays the buffers that a launch passes, in order
 * @param ofElements whether it was generated for an element kernel
 * @param lanes how many work-items a CPU should put in a vector; 0 leaves that to the target
 * @param functions define the math operations in the body, until those are expanded
 * @param unexpanded the kernel before its reductions were expanded, for a target that does so its
 *     own way
 */
public record Kernel(
    String name,
    Span definition,
    int rank,
    List<Integer> group,
    int words,
    List<Buffer> arrays,
    boolean ofElements,
    int lanes,
    boolean fastMath,
    DebugLevel debugging,
    List<MathFunction> functions,
    List<Statement> body,
    @Nullable Kernel unexpanded) {
  public Kernel(
      String name,
      Span definition,
      int rank,
      List<Integer> group,
      int words,
      List<Buffer> arrays,
      boolean ofElements,
      int lanes,
      boolean fastMath,
      DebugLevel debugging,
      List<MathFunction> functions,
      List<Statement> body) {
    this(
        name,
        definition,
        rank,
        group,
        words,
        arrays,
        ofElements,
        lanes,
        fastMath,
        debugging,
        functions,
        body,
        null);
  }

  /** The same kernel, which remembers what it was expanded from until it is changed. */
  public Kernel expandedFrom(Kernel source) {
    return changed(arrays, functions, body, source);
  }

  public Kernel withArrays(List<Buffer> passed) {
    return changed(passed, functions, body, null);
  }

  public Kernel withBody(List<Statement> statements) {
    return with(functions, statements);
  }

  public Kernel with(List<MathFunction> definitions, List<Statement> statements) {
    return changed(arrays, definitions, statements, null);
  }

  private Kernel changed(
      List<Buffer> passed,
      List<MathFunction> definitions,
      List<Statement> statements,
      @Nullable Kernel source) {
    return new Kernel(
        name,
        definition,
        rank,
        group,
        words,
        passed,
        ofElements,
        lanes,
        fastMath,
        debugging,
        definitions,
        statements,
        source);
  }

  public int groupItems() {
    return group.stream().reduce(1, (a, b) -> a * b);
  }

  /** The buffers of one space that the body uses, in order of first use. */
  public List<Buffer> buffers(Buffer.Space space) {
    return Statement.all(body).stream()
        .flatMap(statement -> statement.buffers().stream())
        .filter(buffer -> buffer.space() == space)
        .distinct()
        .toList();
  }

  /** The buffers whose elements the body may change. */
  public Set<Buffer> changed() {
    return Statement.all(body).stream()
        .filter(statement ->
            statement instanceof Statement.Store
                || statement instanceof Statement.Assign(var _, Expression.Atomic _, var _))
        .flatMap(statement -> statement.buffers().stream())
        .collect(Collectors.toUnmodifiableSet());
  }

  public boolean hasLoops() {
    return Statement.all(body).stream().anyMatch(s -> s.isLoop() || s instanceof Statement.Reduce);
  }

  public boolean hasCollectives(ExecutionScope scope) {
    return Statement.all(body).stream()
        .anyMatch(
            statement -> statement instanceof Statement.Assign && statement.awaited() == scope);
  }

  /** Whether it has a barrier or a collective of this scope. */
  public boolean awaits(ExecutionScope scope) {
    return Statement.all(body).stream().anyMatch(statement -> statement.awaited() == scope);
  }

  /** The variables that the body assigns, in order of first assignment. */
  public List<Variable> variables() {
    return List.copyOf(new LinkedHashSet<>(Statement.assigned(body)));
  }

  /** One more than the highest number of a coverage counter. */
  public int counters() {
    return Statement.all(body).stream()
        .mapToInt(statement -> statement instanceof Statement.Count count ? count.counter() + 1 : 0)
        .max()
        .orElse(0);
  }

  /** One more than the highest id of a variable. */
  public int variableLimit() {
    return variables().stream().mapToInt(Variable::id).max().orElse(-1) + 1;
  }
}
