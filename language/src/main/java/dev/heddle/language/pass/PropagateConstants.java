package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Replaces variables by the constants they hold, and folds what follows from that.
 *
 * <p>It also peels the first iteration off a loop if that makes a discriminant constant. In {@code
 * s = 0; for ... { s += x[k] }} only that iteration sees an integer, so the rest of the loop needs
 * no test.
 */
final class PropagateConstants {
  private static final int LARGEST_PEELED_BODY = 400;

  private final IrBuilder ir;
  private final Map<Label, Target> targets = new HashMap<>();
  private int peelingBudget = 4 * LARGEST_PEELED_BODY;

  /** The constants at the current point; null where nothing reaches it. */
  private @Nullable Map<Variable, Constant> known = new HashMap<>();

  /** A block being rewritten. It gets a new label, since peeling copies blocks. */
  private static final class Target {
    private final Label label;
    private @Nullable Map<Variable, Constant> known;

    Target(Label old) {
      label = new Label(old.kind());
    }
  }

  private PropagateConstants(IrBuilder ir) {
    this.ir = ir;
  }

  static Kernel run(Kernel kernel) {
    return kernel.withBody(run(new IrBuilder(kernel), kernel.body()));
  }

  static List<Statement> run(IrBuilder ir, List<Statement> body) {
    return new PropagateConstants(ir).body(body);
  }

  private List<Statement> body(List<Statement> body) {
    List<Statement> out = new ArrayList<>();
    for (Statement statement : body) {
      Map<Variable, Constant> here = known;
      if (here == null) {
        break;
      }
      statement(
          statement.map(operand -> Objects.requireNonNullElse(here.get(operand), operand)),
          here,
          out);
    }
    return out;
  }

  private void statement(Statement statement, Map<Variable, Constant> here, List<Statement> out) {
    switch (statement) {
      case Statement.Assign s -> {
        Constant value = constant(s.value());
        here.compute(s.target(), (_, _) -> value);
        out.add(
            value == null
                ? s
                : new Statement.Assign(s.target(), new Expression.Copy(value), s.site()));
      }
      case Statement.If s when s.condition() instanceof Constant condition ->
          out.addAll(body(condition.bits() != 0 ? s.then() : s.otherwise()));
      case Statement.If s -> {
        known = new HashMap<>(here);
        List<Statement> then = body(s.then());
        Map<Variable, Constant> afterThen = known;
        known = here;
        out.add(new Statement.If(s.condition(), then, body(s.otherwise()), s.site()));
        known = meet(afterThen, known);
      }
      case Statement.Block s -> {
        Target target = new Target(s.label());
        targets.put(s.label(), target);
        out.add(new Statement.Block(target.label, body(s.body()), s.site()));
        known = meet(target.known, known);
      }
      case Statement.Exit s -> {
        Target target = Objects.requireNonNull(targets.get(s.label()));
        target.known = meet(target.known, here);
        out.add(new Statement.Exit(target.label, s.site()));
      }
      case Statement.For _, Statement.Loop _ -> loop(statement, out);
      case Statement.Check s when s.condition().equals(Constant.TRUE) -> {}
      case Statement.Each _, Statement.Reduce _ -> {
        statement.defined().forEach(here::remove);
        out.add(
            statement.mapBodies(inner -> {
              known = new HashMap<>(here);
              known.keySet().removeAll(Set.copyOf(Statement.assigned(inner)));
              return body(inner);
            }));
        Statement.assigned(List.of(statement)).forEach(here::remove);
        known = here;
      }
      default -> {
        statement.defined().forEach(here::remove);
        out.add(statement);
      }
    }
    if (statement.endsPath()) {
      known = null;
    }
  }

  private void loop(Statement loop, List<Statement> out) {
    Map<Variable, Optional<Constant>> assigned = new HashMap<>();
    for (Statement statement : Statement.all(List.of(loop))) {
      Optional<Constant> value =
          Optional.ofNullable(statement instanceof Statement.Assign s ? constant(s.value()) : null);
      for (Variable target : statement.defined()) {
        assigned.merge(target, value, (a, b) -> a.equals(b) ? a : Optional.empty());
      }
    }
    Statement rest = fixesDiscriminant(loop.bodies().getLast(), assigned) ? peel(loop, out) : loop;
    Map<Variable, Constant> atTop = known;
    if (atTop != null) {
      atTop
          .entrySet()
          .removeIf(entry ->
              assigned.containsKey(entry.getKey())
                  && !Optional.of(entry.getValue()).equals(assigned.get(entry.getKey())));
      out.add(
          rest.mapBodies(inner -> {
            known = new HashMap<>(atTop);
            return body(inner);
          }));
    }
  }

  /** Whether the body reads a discriminant, and always gives it one value that it lacks now. */
  private boolean fixesDiscriminant(
      List<Statement> body, Map<Variable, Optional<Constant>> assigned) {
    Set<Operand> read = new HashSet<>();
    addReads(body, read);
    for (Statement statement : body) {
      if (statement instanceof Statement.Assign(Variable target, var _, var _)
          && target.role() == Variable.Role.DISCRIMINANT
          && read.contains(target)) {
        Optional<Constant> always = assigned.getOrDefault(target, Optional.empty());
        if (always.isPresent() && known != null && !always.get().equals(known.get(target))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Leaves out the paths that end a unit, which run once at most. */
  private static void addReads(List<Statement> body, Set<Operand> read) {
    if (!body.isEmpty() && body.getLast() instanceof Statement.Call call && call.endsPath()) {
      return;
    }
    for (Statement statement : body) {
      read.addAll(statement.operands());
      statement.bodies().forEach(inner -> addReads(inner, read));
    }
  }

  /**
   * Adds the first iteration to {@code out} if it is small enough, and gives the loop for the rest.
   */
  private Statement peel(Statement loop, List<Statement> out) {
    int size = LowerLoops.size(loop);
    if (size > Math.min(LARGEST_PEELED_BODY, peelingBudget)) {
      return loop;
    }
    peelingBudget -= size;
    if (!(loop instanceof Statement.For s)) {
      out.addAll(body(loop.bodies().getLast()));
      return loop;
    }
    LowerLoops lowering = new LowerLoops(ir);
    out.addAll(
        body(
            ir.capture(() -> {
              lowering.start(s);
              lowering.iterate(s);
            })));
    Operand next =
        Objects.requireNonNullElse(known == null ? null : known.get(s.counter()), s.counter());
    return new Statement.For(s.counter(), next, s.end(), s.finish(), s.body(), s.site());
  }

  private static @Nullable Constant constant(Expression value) {
    return switch (value) {
      case Expression.Copy(Constant constant) -> constant;
      case Expression.Apply apply -> apply.fold();
      default -> null;
    };
  }

  private static @Nullable Map<Variable, Constant> meet(
      @Nullable Map<Variable, Constant> a, @Nullable Map<Variable, Constant> b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    a.entrySet().retainAll(b.entrySet());
    return a;
  }
}
