package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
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

  /**
   * A kernel whose work-item stands for its own and those in the rows below.
   *
   * @param rowOfCheck how far below each check belongs, unless all rows share it
   */
  public record Blocked(Kernel kernel, IdentityHashMap<Statement, Integer> rowOfCheck) {}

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
              || switch (statement) {
                case Statement.Assign s -> perRow.contains(s.target());
                case Statement.Block s -> parting.contains(s.label());
                case Statement.Store _, Statement.Count _ -> true;
                default -> false;
              };
      if (differs) {
        changed |= repeated.add(statement);
        changed |= statement instanceof Statement.Assign s && perRow.add(s.target());
        changed |= statement instanceof Statement.Exit s && parting.add(s.label());
      }
      statement.mapBodies(inner -> {
        mark(inner, differs);
        return inner;
      });
    }
  }

  /** Whether all rows run it together. */
  public boolean isShared(Statement statement) {
    return !repeated.contains(statement);
  }

  public boolean differsByRow(Variable variable) {
    return perRow.contains(variable);
  }

  public Blocked of(int rows) {
    IrBuilder ir =
        new IrBuilder(new Site(kernel.definition(), null, false), kernel.variableLimit());
    IdentityHashMap<Statement, Integer> rowOfCheck = new IdentityHashMap<>();
    List<Row> copies =
        IntStream.range(0, rows).mapToObj(row -> new Row(ir, row, rowOfCheck)).toList();
    return new Blocked(kernel.withBody(together(kernel.body(), ir, copies)), rowOfCheck);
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
  private final class Row {
    private final IrBuilder ir;
    private final int row;
    private final IdentityHashMap<Statement, Integer> rowOfCheck;
    private final Map<Variable, Variable> names = new HashMap<>();
    private final Map<Label, Label> labels = new HashMap<>();

    Row(IrBuilder ir, int row, IdentityHashMap<Statement, Integer> rowOfCheck) {
      this.ir = ir;
      this.row = row;
      this.rowOfCheck = rowOfCheck;
    }

    private Variable own(Variable variable) {
      return names.computeIfAbsent(
          variable, _ -> ir.variable("", variable.type(), variable.role()));
    }

    private Operand name(Operand operand) {
      return perRow.contains(operand) ? own((Variable) operand) : operand;
    }

    private Label label(Label shared) {
      return labels.computeIfAbsent(shared, _ -> new Label(shared.kind()));
    }

    private List<Statement> copy(List<Statement> body) {
      return ir.capture(() -> body.forEach(this::emit));
    }

    void emit(Statement statement) {
      ir.moveTo(statement.site());
      Statement copy =
          switch (statement) {
            case Statement.Assign s when isRow(s) ->
                new Statement.Assign(
                    own(s.target()),
                    new Expression.Copy(
                        ir.apply(Op.ADD, ir.temporary(s.value()), Constant.i64(row))),
                    s.site());
            case Statement.Assign s ->
                new Statement.Assign(own(s.target()), s.value().map(this::name), s.site());
            case Statement.Block s ->
                new Statement.Block(label(s.label()), copy(s.body()), s.site());
            case Statement.Exit s -> new Statement.Exit(label(s.label()), s.site());
            default -> statement.map(this::name).mapBodies(this::copy);
          };
      if (copy instanceof Statement.Check || copy instanceof Statement.CheckIndex) {
        rowOfCheck.put(copy, row);
      }
      ir.emit(copy);
    }
  }
}
