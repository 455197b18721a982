package dev.heddle.backend.emit;

import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.AdjacentLoads;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves {@link AdjacentLoads} with one load for each lane, and a transposition. */
final class TransposedLoads {
  /** In bytes. For less, several prefetches would name each cache line. */
  private static final int SHORTEST_FETCHED = 32;

  private final LlvmBuilder code;
  private final Target target;
  private final StridedAccess strided;
  private final AdjacentLoads adjacent;
  private final IdentityHashMap<Statement, List<Value>> columns = new IdentityHashMap<>();

  TransposedLoads(LlvmBuilder code, Target target, StridedAccess strided, AdjacentLoads adjacent) {
    this.code = code;
    this.target = target;
    this.strided = strided;
    this.adjacent = adjacent;
  }

  /** Null unless the statement is one of those loads. */
  @SuppressWarnings("ReferenceEquality") // Equal statements may stand in several places.
  @Nullable Value load(Statement.Assign assign, Supplier<Value> mask) {
    AdjacentLoads.Member member = adjacent.find(assign);
    if (member == null) {
      return null;
    }
    Expression.Load load = (Expression.Load) assign.value();
    if (member.leader() == assign) {
      columns.put(assign, new Shuffles(code).transpose(rows(load, member, mask.get())));
    }
    return new Arithmetic(code)
        .convert(
            Objects.requireNonNull(columns.get(member.leader())).get(member.place()), load.type());
  }

  /** A lane that is off reads the row of one that is on. */
  private List<Value> rows(Expression.Load load, AdjacentLoads.Member member, Value mask) {
    ScalarType type = Value.stored(load.type());
    String base = code.element(target.base(load.buffer()), type, Value.i64(-member.place()));
    Value spare = mask.isAllTrue() ? Value.i64(0) : code.firstLane(code.bits(mask));
    Value ahead =
        member.length() * type.bytes() >= SHORTEST_FETCHED
            ? strided.bytesAhead(load.buffer(), load.offset(), mask.lanes())
            : null;
    List<Value> rows = new ArrayList<>();
    for (int number = 0; number < mask.lanes(); number++) {
      Value lane = Value.i64(number);
      Value active = mask.isAllTrue() ? lane : code.select(code.lane(mask, lane), lane, spare);
      String row = code.element(base, type, strided.inLane(load.offset(), active));
      if (ahead != null) {
        code.prefetch(row, ahead);
      }
      rows.add(code.load(type, member.length(), row));
    }
    return rows;
  }
}
