package dev.heddle.language.pass;

import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Gives unrelated uses of one variable a variable each, and numbers them all from 0. A target can
 * then class each variable once: a counter that two loops share may be uniform in only one.
 *
 * <p>Dead assignments are dropped, because only live variables are followed past a point where
 * paths meet, and a dead assignment may read others.
 */
final class SplitVariables {
  private final Liveness liveness;

  /** Union-find over the new variables: those that reach a common read become one. */
  private final Map<Variable, Variable> parents = new HashMap<>();

  private final Map<Label, Statement.Block> blocks = new HashMap<>();
  private final Map<Label, Map<Integer, Variable>> exits = new HashMap<>();
  private final Map<Variable, Variable> numbered = new HashMap<>();

  /** The latest assignment to each old id; null where nothing reaches. */
  private @Nullable Map<Integer, Variable> current = new HashMap<>();

  private SplitVariables(Kernel kernel) {
    liveness = Liveness.of(kernel);
  }

  static Kernel run(Kernel kernel) {
    SplitVariables pass = new SplitVariables(kernel);
    return kernel.withBody(pass.rename(pass.split(kernel.body())));
  }

  private List<Statement> split(List<Statement> body) {
    List<Statement> out = new ArrayList<>();
    for (Statement statement : body) {
      if (current == null) {
        break;
      }
      if (liveness.isDead(statement)) {
        continue;
      }
      out.add(split(statement, current));
      if (statement.endsPath()) {
        current = null;
      }
    }
    return out;
  }

  private Statement split(Statement original, Map<Integer, Variable> here) {
    Statement reading =
        original.map(operand ->
            operand instanceof Variable v ? Objects.requireNonNull(here.get(v.id())) : operand);
    return switch (original) {
      case Statement.Assign s -> {
        Variable fresh = s.target().withId(s.target().id());
        here.put(fresh.id(), fresh);
        yield new Statement.Assign(fresh, ((Statement.Assign) reading).value(), s.site());
      }
      case Statement.If s -> {
        Map<Integer, Variable> atElse = merge(null, here, liveness.atElse(s));
        List<Statement> then = split(s.then());
        Map<Integer, Variable> afterThen = merge(null, current, liveness.after(s));
        current = atElse;
        List<Statement> otherwise = split(s.otherwise());
        current = merge(afterThen, current, liveness.after(s));
        yield new Statement.If(reading.operands().getFirst(), then, otherwise, s.site());
      }
      case Statement.Block s -> {
        blocks.put(s.label(), s);
        Statement block = s.mapBodies(this::split);
        current = merge(exits.get(s.label()), current, liveness.after(s));
        yield block;
      }
      case Statement.Exit s -> {
        BitSet live = liveness.after(Objects.requireNonNull(blocks.get(s.label())));
        exits.compute(s.label(), (_, earlier) -> merge(earlier, here, live));
        yield s;
      }
      case Statement.For s -> {
        Variable counter = s.counter().withId(s.counter().id());
        here.put(counter.id(), counter);
        Map<Integer, Variable> atTop = merge(null, here, liveness.atTop(s));
        Statement loop =
            reading
                .map(operand -> operand, _ -> counter, s.site())
                .mapBodies(inner -> {
                  current = merge(null, atTop, liveness.atTop(s));
                  return split(inner);
                });
        merge(atTop, current, liveness.atTop(s));
        yield loop;
      }
      case Statement.Loop s -> {
        Map<Integer, Variable> atTop = merge(null, here, liveness.atTop(s));
        Statement loop = s.mapBodies(this::split);
        merge(atTop, current, liveness.atTop(s));
        yield loop;
      }
      case Statement.Reduce s -> splitReduction((Statement.Reduce) reading, s, here);
      default -> reading;
    };
  }

  private Statement splitReduction(
      Statement.Reduce reading, Statement.Reduce original, Map<Integer, Variable> here) {
    List<Variable> indices = original.indices().stream().map(v -> v.withId(v.id())).toList();
    Map<Integer, Variable> inside = new HashMap<>(here);
    indices.forEach(index -> inside.put(index.id(), index));
    current = inside;
    List<Statement> body = split(original.body());
    Variable element =
        Objects.requireNonNull(Objects.requireNonNull(current).get(original.element().id()));
    Variable target = original.target().withId(original.target().id());
    here.put(target.id(), target);
    current = here;
    return new Statement.Reduce(
        target,
        original.reduction(),
        original.extent(),
        indices,
        reading.shape(),
        body,
        element,
        original.site());
  }

  /** Adds a path's live variables to those of the paths that already met at a point. */
  private @Nullable Map<Integer, Variable> merge(
      @Nullable Map<Integer, Variable> met, @Nullable Map<Integer, Variable> path, BitSet live) {
    if (path == null) {
      return met;
    }
    Map<Integer, Variable> result = met == null ? new HashMap<>() : met;
    for (int id = live.nextSetBit(0); id >= 0; id = live.nextSetBit(id + 1)) {
      Variable arriving = find(Objects.requireNonNull(path.get(id)));
      Variable present = find(result.computeIfAbsent(id, _ -> arriving));
      if (!present.equals(arriving)) {
        parents.put(arriving, present);
      }
    }
    return result;
  }

  private Variable find(Variable variable) {
    Variable root = variable;
    for (Variable parent = parents.get(root); parent != null; parent = parents.get(root)) {
      root = parent;
    }
    return root;
  }

  private List<Statement> rename(List<Statement> body) {
    UnaryOperator<Operand> reads = operand -> operand instanceof Variable v ? number(v) : operand;
    return body.stream()
        .map(s -> s.map(reads, this::number, s.site()).mapBodies(this::rename))
        .toList();
  }

  private Variable number(Variable variable) {
    return numbered.computeIfAbsent(find(variable), root -> root.withId(numbered.size()));
  }
}
