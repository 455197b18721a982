package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.UnitPipeline;
import dev.heddle.nodes.specialization.Representation;
import dev.heddle.nodes.specialization.Request;
import dev.heddle.nodes.specialization.UnitResidual;
import dev.heddle.nodes.specialization.ValueCodec;
import java.nio.LongBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The native code of a function or loop, for one set of layouts. */
final class CompiledUnit {
  /** So many results must have been boxed before better code is worth a compilation. */
  private static final int BOXES_TO_RECOMPILE = 256;

  /** An operation that gives more kinds of value than this is left to give boxes. */
  private static final int MOST_CASES = 4;

  private final UnitResidual residual;
  private final MachineCode machine;
  private final Map<Object, Representation> seen;
  private final BitSet taken = new BitSet();
  private final long[] served;
  private final int[] countingWords;
  private long budget = 2;
  private long boxed;
  private long runs;
  private final Map<Site, Long> allocations = new HashMap<>();
  private @Nullable String lesson;
  private @Nullable String staleBecause;

  /**
   * What the compiler thread gives.
   *
   * @param checks the requests by which its checks fail. LLVM may have removed some
   */
  record MachineCode(UnitBackend backend, UnitBackend.Code code, Set<Integer> checks) {
    static MachineCode of(UnitBackend backend, UnitResidual residual) {
      NativeUnit unit = UnitPipeline.run(residual.unit());
      Set<Integer> checks = new HashSet<>();
      for (Routine routine : unit.routines()) {
        for (Statement statement : Statement.all(routine.body())) {
          if (statement instanceof Statement.Call call
              && call.callee() instanceof Callee.Host(int request, boolean returns)
              && !returns
              && !(residual.requests().get(request) instanceof Request.Exit)) {
            checks.add(request);
          }
        }
      }
      return new MachineCode(backend, backend.compile(unit), checks);
    }
  }

  /** {@code seen} is that of its {@link Region}. */
  CompiledUnit(UnitResidual residual, MachineCode machine, Map<Object, Representation> seen) {
    this.residual = residual;
    this.machine = machine;
    this.seen = seen;
    served = new long[residual.requests().size()];
    countingWords =
        Stream.concat(
                residual.counters().values().stream(), residual.allocations().keySet().stream())
            .mapToInt(Integer::intValue)
            .toArray();
    residual.inputs().stream()
        .map(UnitResidual.Input::slot)
        .filter(residual.outputs()::contains)
        .forEach(taken::set);
  }

  UnitResidual residual() {
    return residual;
  }

  MachineCode machine() {
    return machine;
  }

  boolean takes(int slot) {
    return taken.get(slot);
  }

  /** The first input or global whose value it is not made for; null if there is none. */
  @Nullable Object misfit(@Nullable Object[] locals, Predicate<NdArray> reaches) {
    return misfit(residual, locals, reaches);
  }

  static @Nullable Object misfit(
      UnitResidual residual, @Nullable Object[] locals, Predicate<NdArray> reaches) {
    for (UnitResidual.Input input : residual.inputs()) {
      if (!ValueCodec.holds(input.layout(), locals[input.slot()], reaches)) {
        return input;
      }
    }
    for (UnitResidual.Home home : residual.homes()) {
      if (!ValueCodec.holds(home.layout(), home.global().get(), reaches)
          || (home.isAssigned() && home.global().isConst())) {
        return home;
      }
    }
    return null;
  }

  /** The iterations between two checkpoints. */
  long budget() {
    return budget;
  }

  void setBudget(long iterations) {
    budget = iterations;
  }

  void resetCounts(LongBuffer words) {
    for (int word : countingWords) {
      words.put(word, 0);
    }
  }

  /** Takes in what a run has counted in its words. */
  void countRun(LongBuffer words) {
    runs++;
    if (countingWords.length == 0) {
      return;
    }
    residual.counters().forEach((counter, word) -> counter.add(words.get(word)));
    residual
        .allocations()
        .forEach((word, site) -> {
          if (words.get(word) > 0) {
            allocations.merge(site, words.get(word), Long::sum);
          }
        });
  }

  long runs() {
    return runs;
  }

  Map<Site, Long> allocations() {
    return allocations;
  }

  void countRequest(int number) {
    served[number]++;
  }

  long served(int request) {
    return served[request];
  }

  /**
   * Notes a result that the code had no case for. Now and then it looks at what would have fitted.
   */
  void learn(Request.Callback callback, int number, Object result, Predicate<NdArray> reaches) {
    if (Long.bitCount(served[number]) == 1 || ++boxed % 61 == 0) {
      Representation found = ValueCodec.of(result, reaches);
      Representation before = seen.getOrDefault(callback.key(), Representation.NEVER);
      Representation after = before.join(found);
      if (!callback.result().join(after).equals(callback.result())
          && !after.has(layout -> layout.cases().size() > MOST_CASES)) {
        seen.put(callback.key(), after);
        lesson =
            callback.label()
                + " on line "
                + callback.site().span().line()
                + " gave "
                + found.describe();
      }
    }
    if (lesson != null && boxed >= BOXES_TO_RECOMPILE) {
      retire(lesson);
    }
  }

  /** It is not entered again, and a running loop goes back to the interpreter. */
  void retire(String reason) {
    staleBecause = Objects.requireNonNullElse(staleBecause, reason);
  }

  /** Null while it is in use. */
  @Nullable String staleBecause() {
    return staleBecause;
  }
}
