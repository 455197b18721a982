package dev.heddle.language.pass;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Finds the stores that together fill a short row in each lane, where the rows follow each other.
 * Their values can be interleaved, and stored as one vector.
 */
public final class AdjacentStores {
  private final UniformityAnalysis lanes;
  private final IdentityHashMap<Statement, List<Statement.Store>> rows = new IdentityHashMap<>();

  public AdjacentStores(Kernel kernel, UniformityAnalysis lanes) {
    this.lanes = lanes;
    search(kernel.body());
  }

  /**
   * The stores of the row that this one is part of, in the order of memory and of the code; else
   * none.
   */
  public List<Statement.Store> rowOf(Statement.Store store) {
    return rows.getOrDefault(store, List.of());
  }

  private boolean isStrided(Statement statement) {
    return statement instanceof Statement.Store store
        && store.buffer().space() == Buffer.Space.ARGUMENT
        && !store.buffer().access().accumulates()
        && lanes.stride(store.offset()) > 1
        && lanes.stride(store.offset()) <= FixStrides.LONGEST;
  }

  private void search(List<Statement> body) {
    body.forEach(statement -> statement.bodies().forEach(this::search));
    if (body.stream().noneMatch(this::isStrided)) {
      return;
    }
    LinearForms forms = new LinearForms();
    List<Statement.Store> row = new ArrayList<>();
    for (Statement statement : body) {
      if (statement instanceof Statement.Store store && isStrided(store)) {
        if (!row.isEmpty()
            && !(store.buffer().equals(row.getLast().buffer())
                && forms.of(store.offset()).equals(forms.of(row.getLast().offset()).plus(1)))) {
          row.clear();
        }
        row.add(store);
        if (row.size() == lanes.stride(store.offset())) {
          List<Statement.Store> whole = List.copyOf(row);
          whole.forEach(each -> rows.put(each, whole));
          row.clear();
        }
      } else if (!canDelay(row, statement)) {
        row.clear();
      }
      forms.follow(statement);
    }
  }

  /**
   * Whether the stores may wait until after a statement: it cannot see them, nor change what they
   * store.
   */
  private static boolean canDelay(List<Statement.Store> row, Statement statement) {
    Buffer buffer = statement.touched();
    return statement instanceof Statement.Assign assign
        && !assign.value().hasEffect()
        && (buffer == null || buffer.space() != Buffer.Space.ARGUMENT)
        && row.stream().noneMatch(store -> store.operands().contains(assign.target()));
  }
}
