package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Runs the work-items of several neighbouring rows in step, so that what they have in common is
 * done once: in a matrix product, each load from the right matrix then serves them all. Every
 * work-item still does its own operations in its own order.
 *
 * <p>A statement that depends on the row is repeated for each. If it is a branch, that goes for all
 * inside it, and for any block that it leaves.
 */
public final class RowBlock {
  private final Kernel kernel;
  private final Set<Operand> perRow = new HashSet<>();
  private final Set<Statement> repeated = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Label> parting = new HashSet<>();
  private boolean changed;

  /** For a kernel of rank 2 or more, without groups, private arrays, atomics or prints. */
  public RowBlock(Kernel kernel) {
    this.kernel = kernel;
    do {
      changed = false;
      mark(kernel.body(), false);
    } while (changed);
  }

  private boolean isRow(Statement statement) {
    return statement instanceof Statement.Assign(var _, Expression.Input input, var _)
        && input.source() == Expression.Input.Source.INDEX
        && input.index() == kernel.rank() - 2;
  }

  private void mark(List<Statement> body, boolean insideRepeated) {
    for (Statement statement : body) {
      boolean differs =
          insideRepeated
              || isRow(statement)
              || statement.operands().stream().anyMatch(perRow::contains)
              || statement.defined().stream().anyMatch(perRow::contains)
              || switch (statement) {
                case Statement.Block s -> parting.contains(s.label());
                case Statement.Store _, Statement.Count _ -> true;
                default -> false;
              };
      if (differs) {
        changed |= repeated.add(statement);
        changed |= perRow.addAll(statement.defined());
        changed |= statement instanceof Statement.Exit s && parting.add(s.label());
      }
      statement.bodies().forEach(inner -> mark(inner, differs));
    }
  }

  /** Whether all rows run it together. */
  public boolean isShared(Statement statement) {
    return !repeated.contains(statement);
  }

  public boolean differsByRow(Variable variable) {
    return perRow.contains(variable);
  }

  /** Gives a kernel whose work-item stands for its own and for those in the rows below. */
  static Kernel run(Kernel kernel, int rows) {
    RowBlock block = new RowBlock(kernel);
    IrBuilder ir = new IrBuilder(kernel);
    List<Row> copies = IntStream.range(0, rows).mapToObj(row -> block.new Row(ir, row)).toList();
    return kernel.withBody(block.together(kernel.body(), ir, copies));
  }

  private List<Statement> together(List<Statement> body, IrBuilder ir, List<Row> rows) {
    return ir.capture(() -> {
      for (Statement statement : body) {
        if (isShared(statement)) {
          ir.emit(statement.mapBodies(inner -> together(inner, ir, rows)));
        } else {
          rows.forEach(row -> row.emit(statement));
        }
      }
    });
  }

  /** The copies of the statements for one row. */
  private final class Row extends Cloner {
    private final IrBuilder ir;
    private final int row;

    Row(IrBuilder ir, int row) {
      super(ir, perRow);
      this.ir = ir;
      this.row = row;
    }

    @Override
    void emit(Statement original) {
      ir.moveTo(original.site());
      switch (copyOf(original, original.site())) {
        case Statement.Assign s when isRow(s) ->
            ir.assign(s.target(), ir.apply(Op.ADD, ir.temporary(s.value()), Constant.i64(row)));
        case Statement.Check s ->
            ir.emit(new Statement.Check(s.condition(), s.fault(), s.values(), row, s.site()));
        case Statement.CheckIndex s ->
            ir.emit(
                new Statement.CheckIndex(
                    s.index(), s.length(), s.fault(), s.values(), row, s.site()));
        case Statement s -> ir.emit(s);
      }
    }
  }
}
