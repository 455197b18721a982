package dev.heddle.language.names;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.Stmt;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A kernel as two functions.
 *
 * @param binder has the kernel's parameters with their defaults and annotations, runs once per
 *     launch, and returns them with the named lengths
 * @param body takes the indices and then those values, unchecked
 * @param rank the number of indices, which is 1 for an element kernel
 */
public record KernelParts(Definition binder, Definition body, int rank) {
  static KernelParts of(Definition kernel, List<Expr.Name> indices, Collection<Expr.Name> lengths) {
    Set<String> constLengths = new HashSet<>();
    for (Definition.Parameter parameter : kernel.parameters()) {
      for (Definition.Dimension dimension : parameter.dimensions()) {
        if (dimension.isConst() && dimension.length() instanceof Expr.Name name) {
          constLengths.add(name.name());
        }
      }
    }
    Span span = kernel.span();
    List<Definition.Parameter> all = new ArrayList<>();
    for (Expr.Name index : indices.isEmpty() ? List.of(elementIndex(span)) : indices) {
      all.add(plain(index, false));
    }
    int rank = all.size();
    List<Expr> results = new ArrayList<>();
    for (Definition.Parameter parameter : kernel.parameters()) {
      Expr.Name name = parameter.name();
      all.add(plain(name, parameter.isConst() || constLengths.contains(name.name())));
      results.add(name);
    }
    for (Expr.Name name : lengths) {
      all.add(plain(name, constLengths.contains(name.name())));
      results.add(name);
    }
    List<Stmt> result = List.of(new Stmt.Result(new Expr.TupleOf(results, span), span));
    return new KernelParts(
        new Definition(kernel.name(), kernel.parameters(), result, null, span),
        new Definition(kernel.name(), all, kernel.body(), null, span),
        rank);
  }

  /** The body's parameters that take the binder's results. */
  public List<Definition.Parameter> passed() {
    return body.parameters().subList(rank, body.parameters().size());
  }

  /** An element's number is a local for debuggers alone: its name is one that the kernel lacks. */
  private static Expr.Name elementIndex(Span kernel) {
    String name = "element_id";
    while (kernel.text().contains(name)) {
      name += "_";
    }
    return new Expr.Name(name, kernel);
  }

  private static Definition.Parameter plain(Expr.Name name, boolean isConst) {
    return new Definition.Parameter(name, isConst, null, null, null);
  }
}
