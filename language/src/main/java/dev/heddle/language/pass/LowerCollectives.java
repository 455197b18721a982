package dev.heddle.language.pass;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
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
 * Turns each collective into shared memory and barriers. The work-items that are still running post
 * their values, and one of them combines those in the order of {@link GroupScan}.
 */
final class LowerCollectives {
  private final Kernel kernel;
  private final IrBuilder ir;

  // Negative ids keep clear of the kernel's own buffers. One set serves every type.
  private final Buffer values;
  private final Buffer posted;
  private final Buffer leader;

  private LowerCollectives(Kernel kernel) {
    this.kernel = kernel;
    ir = new IrBuilder(kernel);
    values =
        new Buffer(
            -1, "values", ScalarType.I64, Buffer.Space.SHARED, kernel.groupItems(), Access.RW);
    posted =
        new Buffer(
            -2, "posted", ScalarType.BOOL, Buffer.Space.SHARED, kernel.groupItems(), Access.RW);
    leader = new Buffer(-3, "leader", ScalarType.I64, Buffer.Space.SHARED, 1, Access.RW);
  }

  static Kernel run(Kernel kernel) {
    return kernel.withBody(new LowerCollectives(kernel).body(kernel.body()));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> {
      for (Statement statement : body) {
        if (statement
            instanceof
            Statement.Assign(Variable target, Expression.Collective collective, Site site)) {
          ir.moveTo(new Site(site.span(), site.within(), true));
          ir.assign(target, lower(collective));
        } else {
          ir.emit(statement.mapBodies(this::body));
        }
      }
    });
  }

  private Operand lower(Expression.Collective collective) {
    Operand me = ir.placeInGroup(kernel.group());
    ir.store(values, me, pack(collective.value()));
    ir.store(posted, me, Constant.TRUE);
    // Any work-item may have returned, so whichever store wins elects the leader.
    ir.store(leader, Constant.i64(0), me);
    ir.emit(new Statement.Barrier(ir.site()));
    ir.when(ir.apply(Op.EQ, ir.load(leader, Constant.i64(0)), me), () -> combine(collective));
    ir.emit(new Statement.Barrier(ir.site()));
    Operand result = ir.load(values, collective.isScan() ? me : Constant.i64(values.size() - 1L));
    ir.emit(new Statement.Barrier(ir.site()));
    return unpack(result, collective.type());
  }

  /** Leaves at each place the combination of all values up to it, or just the last of those. */
  private void combine(Expression.Collective collective) {
    ScalarType type = collective.type();
    Constant identity = new Constant(type, GroupScan.identity(collective.op(), type));
    Constant size = Constant.i64(values.size());
    ir.repeat(
        size,
        item -> {
          ir.store(
              values,
              item,
              ir.select(ir.load(posted, item), ir.load(values, item), pack(identity)));
          ir.store(posted, item, Constant.FALSE);
        });
    // Only a float sum depends on the order; for the others, each run is one work-item.
    int run = type.isFloat() && collective.op() == Op.ADD ? GroupScan.RUN : 1;
    for (int span = 1; span <= run && span < values.size(); span *= 2) {
      takeInLower(collective, span, span == run);
    }
  }

  /**
   * Every second span takes in the total of the one before it; with {@code chained}, every span
   * does. Unless it is a scan, only a span's last place matters.
   */
  private void takeInLower(Expression.Collective collective, int span, boolean chained) {
    ScalarType type = collective.type();
    int period = chained ? span : 2 * span;
    ir.repeat(
        Constant.i64(Math.ceilDiv(values.size() - span, period)),
        pair -> {
          Operand first =
              ir.apply(Op.ADD, ir.apply(Op.MUL, pair, Constant.i64(period)), Constant.i64(span));
          Operand lower = unpack(ir.load(values, ir.apply(Op.SUB, first, Constant.i64(1))), type);
          Operand length =
              ir.apply(
                  Op.MIN, Constant.i64(span), ir.apply(Op.SUB, Constant.i64(values.size()), first));
          Consumer<Operand> update =
              offset -> {
                Operand at = ir.apply(Op.ADD, first, offset);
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
        ir.apply(Operation.bitcast(type, ScalarType.signed(type.bytes())), value), ScalarType.I64);
  }

  private Operand unpack(Operand word, ScalarType type) {
    ScalarType bits = ScalarType.signed(type.bytes());
    return ir.apply(Operation.bitcast(bits, type), ir.convert(word, bits));
  }
}
