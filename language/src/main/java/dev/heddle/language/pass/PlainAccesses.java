package dev.heddle.language.pass;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.range.RaceProver;
import java.util.List;

/**
 * Gives a kernel the form that a {@link RaceProver} takes. It is not for running: a reduction only
 * visits its elements, since the order of a sum would hide how simple their offsets are. Dead loads
 * stay, since the interpreter makes them.
 */
public final class PlainAccesses {
  private final IrBuilder ir;

  private PlainAccesses(Kernel kernel) {
    ir = new IrBuilder(kernel);
  }

  public static Kernel of(Kernel kernel) {
    return LowerLoops.run(
        FlattenIndices.run(kernel.withBody(new PlainAccesses(kernel).body(kernel.body()))));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    if (!(statement instanceof Statement.Reduce reduce)) {
      ir.emit(statement.mapBodies(this::body));
      return;
    }
    List<Statement> nest = body(reduce.body());
    for (int axis = reduce.indices().size() - 1; axis >= 0; axis--) {
      int outer = axis;
      List<Statement> inner = nest;
      nest =
          ir.capture(() ->
              ir.repeat(
                  reduce.indices().get(outer), Constant.i64(0), reduce.shape().get(outer), inner));
    }
    nest.forEach(ir::emit);
    Buffer unknown =
        new Buffer(-1, "result", reduce.target().type(), Buffer.Space.PRIVATE, 1, Access.READ);
    ir.assign(reduce.target(), ir.load(unknown, Constant.i64(0)));
  }
}
