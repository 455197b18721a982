package dev.heddle.language.range;

import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Statement;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds which barriers may be the last before each access, with number 0 for the kernel's start. A
 * group's work-items pass the same barriers, so two accesses that have none of those in common are
 * ordered within a group.
 */
final class BarrierRounds {
  private final IdentityHashMap<Statement, Integer> numbers = new IdentityHashMap<>();
  private final IdentityHashMap<Statement, BitSet> latest = new IdentityHashMap<>();
  private final Map<Label, BitSet> atExits = new HashMap<>();
  private boolean grew = true;

  /** The kernel must have no counted loop left. */
  BarrierRounds(Kernel kernel) {
    while (grew) {
      grew = false;
      body(kernel.body(), only(0));
    }
  }

  BitSet before(Statement access) {
    return latest.computeIfAbsent(access, _ -> new BitSet());
  }

  private static BitSet only(int number) {
    BitSet set = new BitSet();
    set.set(number);
    return set;
  }

  private static BitSet union(BitSet a, BitSet b) {
    BitSet both = (BitSet) a.clone();
    both.or(b);
    return both;
  }

  private BitSet body(List<Statement> body, BitSet entry) {
    BitSet last = entry;
    for (Statement statement : body) {
      if (statement.touched() != null) {
        reach(statement, last);
      } else if (statement.awaited() == ExecutionScope.GROUP) {
        last = only(numbers.computeIfAbsent(statement, _ -> numbers.size() + 1));
      }
      switch (statement) {
        case Statement.If s -> last = union(body(s.then(), last), body(s.otherwise(), last));
        case Statement.Block s ->
            last = union(body(s.body(), last), atExits.getOrDefault(s.label(), new BitSet()));
        case Statement.Exit s -> atExits.merge(s.label(), last, BarrierRounds::union);
        case Statement.Loop s -> reach(s, body(s.body(), reach(s, last)));
        default -> {}
      }
      if (statement.endsPath()) {
        return new BitSet();
      }
    }
    return last;
  }

  private BitSet reach(Statement statement, BitSet last) {
    BitSet all = union(before(statement), last);
    grew |= !all.equals(latest.put(statement, all));
    return all;
  }
}
