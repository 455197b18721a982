package dev.heddle.language.pass;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.Consumer;

/**
 * Turns each collective of one scope into shared memory and barriers. The work-items that are still
 * running post their values, and one of them combines those in the order of {@link GroupScan}.
 */
final class LowerCollectives {
  private final Kernel kernel;
  private final IrBuilder ir;
  private final ExecutionScope scope;

  /** The most work-items in the scope. */
  private final int size;

  // Negative ids keep clear of the kernel's own buffers. One set serves every type.
  private final Buffer values;
  private final Buffer posted;
  private final Buffer leader;

  private LowerCollectives(Kernel kernel, ExecutionScope scope) {
    this.kernel = kernel;
    this.scope = scope;
    ir = new IrBuilder(kernel);
    size = scope == ExecutionScope.GROUP ? kernel.groupItems() : ExecutionScope.LANES;
    int parts = Math.ceilDiv(kernel.groupItems(), size);
    int id = -3 * scope.ordinal();
    values =
        new Buffer(id - 1, "values", ScalarType.I64, Buffer.Space.SHARED, parts * size, Access.RW);
    posted =
        new Buffer(id - 2, "posted", ScalarType.BOOL, Buffer.Space.SHARED, parts * size, Access.RW);
    leader = new Buffer(id - 3, "leader", ScalarType.I64, Buffer.Space.SHARED, parts, Access.RW);
  }

  static Kernel run(Kernel kernel, ExecutionScope scope) {
    return kernel.withBody(new LowerCollectives(kernel, scope).body(kernel.body()));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> {
      for (Statement statement : body) {
        if (statement
                instanceof
                Statement.Assign(Variable target, Expression.Collective collective, Site site)
            && collective.scope() == scope) {
          ir.moveTo(new Site(site.span(), site.within(), true));
          ir.assign(target, lower(collective));
        } else {
          ir.emit(statement.mapBodies(this::body));
        }
      }
    });
  }

  private Operand lower(Expression.Collective collective) {
    return switch (collective) {
      case Expression.Combine combine -> lower(combine);
      case Expression.Shuffle shuffle -> lower(shuffle);
      case Expression.Ballot(Operand vote) -> {
        Operand bit =
            ir.apply(
                Op.SHL,
                ir.convert(vote, ScalarType.U32),
                ir.convert(ir.lane(kernel.group()), ScalarType.U32));
        yield lower(new Expression.Combine(scope, Op.ADD, false, bit));
      }
    };
  }

  private Operand lower(Expression.Shuffle shuffle) {
    ir.store(values, ir.placeInGroup(kernel.group()), pack(shuffle.value()));
    barrier();
    Operand result = ir.load(values, after(start(), shuffle.lane()));
    barrier();
    return unpack(result, shuffle.type());
  }

  private Operand lower(Expression.Combine collective) {
    Operand me = ir.placeInGroup(kernel.group());
    ir.store(values, me, pack(collective.value()));
    ir.store(posted, me, Constant.TRUE);
    // Any work-item may have returned, so whichever store wins elects the leader.
    ir.store(leader, part(), me);
    barrier();
    ir.when(ir.apply(Op.EQ, ir.load(leader, part()), me), () -> combine(collective, start()));
    barrier();
    Operand result =
        ir.load(values, collective.isScan() ? me : after(start(), Constant.i64(size - 1L)));
    barrier();
    return unpack(result, collective.type());
  }

  private void barrier() {
    ir.emit(new Statement.Barrier(scope, ir.site()));
  }

  /** Each subgroup has its own part of the buffers. */
  private Operand part() {
    return scope == ExecutionScope.GROUP
        ? Constant.i64(0)
        : ir.input(Expression.Input.Source.SUBGROUP_ID, 0);
  }

  private Operand start() {
    return ir.apply(Op.MUL, part(), Constant.i64(size));
  }

  private Operand after(Operand start, Operand offset) {
    return start instanceof Constant ? offset : ir.apply(Op.ADD, start, offset);
  }

  /** Leaves at each place the combination of all values up to it, or just the last of those. */
  private void combine(Expression.Combine collective, Operand start) {
    ScalarType type = collective.type();
    Constant identity = new Constant(type, GroupScan.identity(collective.op(), type));
    ir.repeat(
        Constant.i64(size),
        place -> {
          Operand item = after(start, place);
          ir.store(
              values,
              item,
              ir.select(ir.load(posted, item), ir.load(values, item), pack(identity)));
          ir.store(posted, item, Constant.FALSE);
        });
    // Only a float sum depends on the order; for the others, each run is one work-item.
    int run = type.isFloat() && collective.op() == Op.ADD ? GroupScan.RUN : 1;
    for (int span = 1; span <= run && span < size; span *= 2) {
      takeInLower(collective, start, span, span == run);
    }
  }

  /**
   * Every second span takes in the total of the one before it; with {@code chained}, every span
   * does. Unless it is a scan, only a span's last place matters.
   */
  private void takeInLower(
      Expression.Combine collective, Operand start, int span, boolean chained) {
    ScalarType type = collective.type();
    int period = chained ? span : 2 * span;
    ir.repeat(
        Constant.i64(Math.ceilDiv(size - span, period)),
        pair -> {
          Operand first =
              ir.apply(Op.ADD, ir.apply(Op.MUL, pair, Constant.i64(period)), Constant.i64(span));
          Operand lower =
              unpack(ir.load(values, after(start, ir.apply(Op.SUB, first, Constant.i64(1)))), type);
          Operand length =
              ir.apply(Op.MIN, Constant.i64(span), ir.apply(Op.SUB, Constant.i64(size), first));
          Consumer<Operand> update =
              offset -> {
                Operand at = after(start, ir.apply(Op.ADD, first, offset));
                ir.store(
                    values,
                    at,
                    pack(ir.apply(collective.op(), lower, unpack(ir.load(values, at), type))));
              };
          if (collective.isScan() && span > 1) {
            ir.repeat(length, update::accept);
          } else {
            update.accept(ir.apply(Op.SUB, length, Constant.i64(1)));
          }
        });
  }

  private Operand pack(Operand value) {
    ScalarType type = value.type();
    return ir.convert(
        type == ScalarType.BOOL
            ? value
            : ir.apply(Operation.bitcast(type, ScalarType.signed(type.bytes())), value),
        ScalarType.I64);
  }

  private Operand unpack(Operand word, ScalarType type) {
    ScalarType bits = ScalarType.signed(type.bytes());
    return type == ScalarType.BOOL
        ? ir.convert(word, type)
        : ir.apply(Operation.bitcast(bits, type), ir.convert(word, bits));
  }
}
