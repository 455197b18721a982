package dev.heddle.language.ir;

import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Which variables a work-item may still read, as sets of ids, at the points where paths part. */
public final class Liveness {
  private final IdentityHashMap<Statement, BitSet> after = new IdentityHashMap<>();
  private final IdentityHashMap<Statement, BitSet> inside = new IdentityHashMap<>();
  private final Map<Label, BitSet> afterBlock = new HashMap<>();
  private final Set<Statement> dead = Collections.newSetFromMap(new IdentityHashMap<>());
  private BitSet atEntry = new BitSet();
  private boolean grew;

  private Liveness() {}

  /** A read by an assignment that is itself dead does not count. */
  public static Liveness of(Kernel kernel) {
    return of(kernel.body(), List.of());
  }

  /** For a body after which only {@code results} are read. */
  public static Liveness of(List<Statement> body, List<Operand> results) {
    Liveness liveness = new Liveness();
    do {
      liveness.grew = false;
      liveness.dead.clear();
      liveness.atEntry = liveness.before(body, read(results, new BitSet()));
    } while (liveness.grew);
    return liveness;
  }

  public BitSet atEntry() {
    return atEntry;
  }

  /** Live after an {@code if}, a block or a barrier. */
  public BitSet after(Statement statement) {
    return Objects.requireNonNull(after.get(statement));
  }

  public BitSet atElse(Statement.If branch) {
    return Objects.requireNonNull(inside.get(branch));
  }

  /** Live at the start of each iteration of either kind of loop. */
  public BitSet atTop(Statement loop) {
    return Objects.requireNonNull(inside.get(loop));
  }

  public boolean isDead(Statement statement) {
    return dead.contains(statement);
  }

  private BitSet before(List<Statement> body, BitSet liveAfter) {
    BitSet live = (BitSet) liveAfter.clone();
    for (Statement statement : body.reversed()) {
      if (statement instanceof Statement.Assign assign
          && !live.get(assign.target().id())
          && !assign.value().hasEffect()) {
        dead.add(assign);
        continue;
      }
      live = step(statement, statement.endsPath() ? new BitSet() : live);
      read(statement.operands(), live);
    }
    return live;
  }

  private static BitSet read(List<Operand> operands, BitSet live) {
    for (Operand operand : operands) {
      if (operand instanceof Variable variable) {
        live.set(variable.id());
      }
    }
    return live;
  }

  private BitSet step(Statement statement, BitSet live) {
    switch (statement) {
      case Statement.Assign s -> live.clear(s.target().id());
      case Statement.Barrier s -> after.put(s, (BitSet) live.clone());
      case Statement.Exit s -> live.or(Objects.requireNonNull(afterBlock.get(s.label())));
      case Statement.If s -> {
        after.put(s, live);
        inside.put(s, before(s.otherwise(), live));
        BitSet either = before(s.then(), live);
        either.or(atElse(s));
        return either;
      }
      case Statement.Block s -> {
        after.put(s, live);
        afterBlock.put(s.label(), live);
        return before(s.body(), live);
      }
      case Statement.For s -> {
        BitSet atTest = read(List.of(s.counter(), s.end()), before(s.finish(), live));
        BitSet entry = loop(s, s.body(), atTest);
        entry.clear(s.counter().id());
        return entry;
      }
      case Statement.Reduce s -> {
        live.or(before(s.body(), read(List.of(s.element()), new BitSet())));
        s.defined().forEach(variable -> live.clear(variable.id()));
      }
      case Statement.Each s -> {
        live.or(before(s.body(), live));
        s.indices().forEach(index -> live.clear(index.id()));
      }
      case Statement.Call s -> s.results().forEach(result -> live.clear(result.id()));
      case Statement.Loop s -> {
        return loop(s, s.body(), live);
      }
      default -> {}
    }
    return live;
  }

  /** One visit per round, rather than a fixed point per loop, keeps deep nests cheap. */
  private BitSet loop(Statement loop, List<Statement> body, BitSet always) {
    BitSet assumed = inside.getOrDefault(loop, always);
    BitSet top = before(body, assumed);
    top.or(always);
    grew |= !top.equals(assumed);
    inside.put(loop, top);
    return (BitSet) top.clone();
  }
}
