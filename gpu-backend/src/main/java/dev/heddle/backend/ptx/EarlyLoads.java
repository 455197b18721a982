package dev.heddle.backend.ptx;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Emits several iterations of a loop, with their loads and index checks ahead of the rest. Those
 * must follow from the counter and from memory that does not change.
 */
final class EarlyLoads {
  private final List<Statement> iteration;
  private final Variable counter;

  /**
   * For each statement that could run ahead, the places of the statements whose values it reads.
   */
  private final Map<Integer, List<Integer>> sources = new HashMap<>();

  /** The places of the checks and of all that they need. */
  private final BitSet checking = new BitSet();

  /** Those, and the places of the loads and of all that they need. */
  private final BitSet ahead = new BitSet();

  EarlyLoads(List<Statement> iteration, Variable counter, Predicate<Buffer> steady) {
    this.iteration = iteration;
    this.counter = counter;
    // After a break, the next iteration's index may be anything.
    if (Statement.all(iteration).stream().noneMatch(Statement.Exit.class::isInstance)) {
      find(steady);
    }
  }

  private void find(Predicate<Buffer> steady) {
    Set<Operand> changing = new HashSet<>(Statement.assigned(iteration));
    Map<Operand, Integer> known = new HashMap<>();
    for (int at = 0; at < iteration.size(); at++) {
      Statement statement = iteration.get(at);
      List<Operand> read =
          statement instanceof Statement.CheckIndex check
              ? List.of(check.index(), check.length())
              : statement.operands();
      Buffer buffer = statement.touched();
      boolean canRun =
          (statement instanceof Statement.Assign || statement instanceof Statement.CheckIndex)
              && (buffer == null || steady.test(buffer))
              && read.stream()
                  .allMatch(each -> known.containsKey(each) || !changing.contains(each));
      if (canRun) {
        sources.put(at, read.stream().filter(known::containsKey).map(known::get).toList());
      }
      Statement.assigned(List.of(statement)).forEach(known::remove);
      if (canRun && statement instanceof Statement.Assign assign) {
        known.put(assign.target(), at);
        if (buffer != null) {
          mark(at, ahead);
        }
      } else if (canRun) {
        mark(at, checking);
      }
    }
    ahead.or(checking);
  }

  private void mark(int at, BitSet places) {
    if (!places.get(at)) {
      places.set(at);
      Objects.requireNonNull(sources.get(at)).forEach(source -> mark(source, places));
    }
  }

  /** If not, a load could run ahead of the check that guards it. */
  boolean takesEveryCheck() {
    return Statement.all(iteration).stream().filter(Statement.Fallible.class::isInstance).count()
        == checking.stream().filter(at -> iteration.get(at) instanceof Statement.Fallible).count();
  }

  /**
   * @param copied is told of each variable and of what stands for it in an iteration
   * @param leave emits what happens if an index is out of bounds
   */
  void emit(
      IrBuilder ir, List<Operand> counters, BiConsumer<Operand, Operand> copied, Runnable leave) {
    List<Copy> copies = counters.stream().map(value -> new Copy(value, new HashMap<>())).toList();
    IntStream.concat(checking.stream(), ahead.stream().filter(at -> !checking.get(at)))
        .forEachOrdered(at -> {
          ir.moveTo(iteration.get(at).site());
          if (iteration.get(at) instanceof Statement.Assign assign) {
            for (Copy copy : copies) {
              Operand value = ir.temporary(assign.value().map(each -> read(copy, at, each)));
              copy.values.put(at, value);
              copied.accept(assign.target(), value);
            }
          } else {
            ir.branch(areInBounds(ir, at, copies), () -> {}, leave);
          }
        });
    for (Copy copy : copies) {
      ir.assign(counter, copy.counter);
      for (int at = 0; at < iteration.size(); at++) {
        Operand value = copy.values.get(at);
        if (value != null) {
          ir.assign(iteration.get(at).defined().getFirst(), value);
        } else if (!ahead.get(at)) {
          ir.emit(iteration.get(at));
        }
      }
    }
  }

  /** One iteration, with the values of its statements that have run ahead. */
  private record Copy(Operand counter, Map<Integer, Operand> values) {}

  private Operand read(Copy copy, int at, Operand operand) {
    for (int source : Objects.requireNonNull(sources.get(at))) {
      if (operand.equals(iteration.get(source).defined().getFirst())) {
        return Objects.requireNonNull(copy.values.get(source));
      }
    }
    return operand.equals(counter) ? copy.counter : operand;
  }

  /** As unsigned numbers, only the greatest index needs a comparison. */
  private Operand areInBounds(IrBuilder ir, int at, List<Copy> copies) {
    Statement.CheckIndex check = (Statement.CheckIndex) iteration.get(at);
    Operand greatest = new Constant(ScalarType.U64, 0);
    Operand least = new Constant(ScalarType.U64, -1);
    for (Copy copy : copies) {
      Operand length = ir.convert(read(copy, at, check.length()), ScalarType.U64);
      least = copy.equals(copies.getFirst()) ? length : ir.apply(Op.MIN, least, length);
      greatest =
          ir.apply(Op.MAX, greatest, ir.convert(read(copy, at, check.index()), ScalarType.U64));
    }
    return ir.apply(Op.LT, greatest, least);
  }
}
