package dev.heddle.language.pass;

import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.ir.Variable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives each access one offset, computed from its indices and their strides. */
final class FlattenIndices {
  private final IrBuilder ir;

  /** The latest address, so that an update such as {@code x[i, j] += v} computes it once. */
  private @Nullable Address latest;

  private record Address(Operand offset, List<Subscript> subscripts, Operand flat) {}

  private FlattenIndices(Kernel kernel) {
    ir = new IrBuilder(kernel);
  }

  static Kernel run(Kernel kernel) {
    return kernel.withBody(new FlattenIndices(kernel).body(kernel.body()));
  }

  private List<Statement> body(List<Statement> body) {
    latest = null;
    List<Statement> flat = ir.capture(() -> body.forEach(this::statement));
    latest = null;
    return flat;
  }

  private void statement(Statement statement) {
    ir.moveTo(statement.site());
    ir.emit(
        switch (statement) {
          case Statement.Assign(Variable target, Expression.Load load, Site site) ->
              new Statement.Assign(
                  target,
                  new Expression.Load(
                      load.buffer(), flatten(load.offset(), load.subscripts()), List.of()),
                  site);
          case Statement.Store s ->
              new Statement.Store(
                  s.buffer(), flatten(s.offset(), s.subscripts()), List.of(), s.value(), s.site());
          default -> statement.mapBodies(this::body);
        });
    // A barrier would have to save the offset.
    if (statement instanceof Statement.Barrier
        || statement.defined().stream().anyMatch(this::isInLatest)) {
      latest = null;
    }
  }

  private boolean isInLatest(Variable variable) {
    return latest != null
        && (variable.equals(latest.offset)
            || latest.subscripts.stream()
                .anyMatch(s -> variable.equals(s.index()) || variable.equals(s.stride())));
  }

  private Operand flatten(Operand offset, List<Subscript> subscripts) {
    if (latest == null || !latest.offset.equals(offset) || !latest.subscripts.equals(subscripts)) {
      latest = new Address(offset, subscripts, ir.flatten(offset, subscripts));
    }
    return latest.flat;
  }
}
