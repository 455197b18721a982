package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.tree.coverage.Counter;
import dev.heddle.nodes.tree.coverage.FileCounts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Emits the coverage counts of a kernel, and numbers the counters that it uses. */
class CoverageEmitter {
  private final IrBuilder ir;
  private final boolean on;
  private final Map<Counter, Integer> numbers = new LinkedHashMap<>();

  CoverageEmitter(IrBuilder ir, boolean on) {
    this.ir = ir;
    this.on = on;
  }

  void count(Counter counter) {
    count(counter, Constant.TRUE);
  }

  /** Without a branch of its own, which would cost the code around it its full mask. */
  void count(FileCounts.Branch branch, Operand taken) {
    if (on) {
      count(branch.taken(), taken);
      count(branch.notTaken(), ir.apply(Op.INVERT, taken));
    }
  }

  private void count(Counter counter, Operand when) {
    if (on && !when.equals(Constant.FALSE)) {
      emit(numbers.computeIfAbsent(counter, _ -> numbers.size()), when);
    }
  }

  void emit(int number, Operand when) {
    ir.emit(new Statement.Count(number, when, ir.site()));
  }

  List<Counter> used() {
    return List.copyOf(numbers.keySet());
  }
}
