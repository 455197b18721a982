package dev.heddle.language.pass;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Removes assignments and private stores that nothing reads, statements that nothing reaches, empty
 * branches, and exits and blocks that change no path.
 */
public final class RemoveDeadCode {
  private final Liveness liveness;
  private final Set<Label> exited = new HashSet<>();
  private final Set<Buffer> loaded = new HashSet<>();
  private boolean droppedRead;

  private RemoveDeadCode(
      List<Statement> body, List<Operand> results, Predicate<Buffer> isReadLater) {
    liveness = Liveness.of(body, results);
    for (Statement statement : Statement.all(body)) {
      if (!(statement instanceof Statement.Store store) || isReadLater.test(store.buffer())) {
        loaded.addAll(statement.buffers());
      }
    }
  }

  public static Kernel run(Kernel kernel) {
    return kernel.with(
        kernel.functions().stream().map(RemoveDeadCode::run).toList(),
        run(kernel.body(), List.of()));
  }

  static MathFunction run(MathFunction f) {
    return new MathFunction(
        f.operation(), f.parameters(), run(f.body(), List.of(f.result())), f.result());
  }

  /** For a body after which only {@code results} are read. */
  static List<Statement> run(List<Statement> input, List<Operand> results) {
    return run(input, results, _ -> false);
  }

  /** The same, where private buffers may be read afterwards too. */
  public static List<Statement> run(
      List<Statement> input, List<Operand> results, Predicate<Buffer> isReadLater) {
    List<Statement> body = input;
    RemoveDeadCode pass;
    do {
      pass = new RemoveDeadCode(body, results, isReadLater);
      body = pass.body(body, Set.of());
    } while (pass.droppedRead);
    return body;
  }

  /** {@code ending} holds the blocks that end where this body does. */
  private List<Statement> body(List<Statement> body, Set<Label> ending) {
    List<Statement> live = body.stream().filter(this::isNeeded).toList();
    List<Statement> kept = new ArrayList<>();
    for (int i = 0; i < live.size(); i++) {
      Statement statement = live.get(i);
      boolean last = i == live.size() - 1 || statement.endsPath();
      statement(statement, last ? ending : Set.of(), kept);
      if (last) {
        break;
      }
    }
    return kept;
  }

  private boolean isNeeded(Statement statement) {
    boolean unread =
        statement instanceof Statement.Store store
            && store.buffer().space() == Buffer.Space.PRIVATE
            && !loaded.contains(store.buffer());
    boolean dead = liveness.isDead(statement);
    droppedRead |= unread || (dead && statement.touched() != null);
    return !unread && !dead;
  }

  private void statement(Statement statement, Set<Label> ending, List<Statement> kept) {
    switch (statement) {
      case Statement.If s -> {
        Statement.If rest =
            new Statement.If(
                s.condition(), body(s.then(), ending), body(s.otherwise(), ending), s.site());
        if (rest.then().isEmpty() && rest.otherwise().isEmpty()) {
          droppedRead = true;
        } else {
          kept.add(rest);
        }
      }
      case Statement.Block s -> {
        Set<Label> inner = new HashSet<>(ending);
        inner.add(s.label());
        List<Statement> rest = body(s.body(), inner);
        kept.addAll(
            exited.contains(s.label())
                ? List.of(new Statement.Block(s.label(), rest, s.site()))
                : rest);
      }
      case Statement.Exit s -> {
        if (!ending.contains(s.label())) {
          exited.add(s.label());
          kept.add(s);
        }
      }
      default -> kept.add(statement.mapBodies(inner -> body(inner, Set.of())));
    }
  }
}
