package dev.heddle.language.range;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a {@link Proof} for each launch of a kernel. The kernel must have no {@code For} left. Code
 * is compiled for a proof, so it keeps their number small, and remembers the numbers that it has
 * already seen.
 */
public final class Prover {
  private static final int REMEMBERED = 64;

  /** Past this many, a new proof is weakened by all before it, so that soon one serves always. */
  private static final int DISTINCT = 4;

  /** Once the numbers keep changing, only a launch this large pays for an analysis. */
  private static final long LARGE_LAUNCH = 1 << 20;

  private final Kernel kernel;
  private final Set<Operand> relevant = new HashSet<>();
  private final int[] words;
  private final Set<Variable> steps;
  private final Proof nothing;
  private final Proof givenUp;
  private final boolean provesNothing;
  private final boolean onlyChecks;
  private final Map<LongBuffer, Proof> seen = new HashMap<>();
  private final List<Proof> proofs = new ArrayList<>();
  private volatile @Nullable Answer latest;

  /** Most launches have the numbers of the one before. */
  private record Answer(long[] starts, long[] extents, long[] words, Proof proof) {}

  public static Prover ofEverything(Kernel kernel) {
    return new Prover(kernel, false);
  }

  /** For a target to which widths do not matter, and which so needs fewer versions of its code. */
  public static Prover ofChecks(Kernel kernel) {
    return new Prover(kernel, true);
  }

  private Prover(Kernel kernel, boolean onlyChecks) {
    this.kernel = kernel;
    this.onlyChecks = onlyChecks;
    List<Statement> all = Statement.all(kernel.body());
    findRelevant(all);
    words =
        all.stream()
            .flatMapToInt(statement ->
                statement
                            instanceof
                            Statement.Assign(Variable target, Expression.Input input, var _)
                        && input.source() == Expression.Input.Source.ARGUMENT
                        && matters(target)
                    ? IntStream.of(input.index())
                    : IntStream.empty())
            .toArray();
    BitSet doubts = new BitSet();
    for (Statement statement : all) {
      switch (statement) {
        case Statement.Assign s -> doubts.set(Proof.variableBit(s.target()));
        case Statement.Fallible s -> doubts.set(Proof.checkBit(s.fault()));
        default -> {}
      }
    }
    kernel.arrays().forEach(array -> doubts.set(Proof.sumBit(array)));
    steps = onlyChecks ? Set.of() : LoopCounters.steps(kernel);
    steps.forEach(step -> doubts.set(Proof.stepBit(step)));
    nothing = new Proof(doubts);
    BitSet ignored = (BitSet) doubts.clone();
    doubts.stream().filter(bit -> !onlyChecks || Proof.isCheckBit(bit)).forEach(ignored::clear);
    // A debugger may change any number.
    givenUp = kernel.debugging().showsLocals() ? nothing : new Proof(ignored);
    provesNothing = givenUp.equals(nothing);
  }

  /**
   * The integers behind addresses, conditions and sums. Others, such as a seed, may change freely.
   */
  private void findRelevant(List<Statement> all) {
    Map<Operand, List<Operand>> sources = new HashMap<>();
    Deque<Operand> wanted = new ArrayDeque<>();
    for (Statement statement : all) {
      if (statement instanceof Statement.Assign assign) {
        sources
            .computeIfAbsent(assign.target(), _ -> new ArrayList<>())
            .addAll(statement.operands());
      }
      switch (statement) {
        case Statement.Store s when s.buffer().access() == Access.INC ->
            wanted.addAll(s.operands());
        case Statement.CheckIndex s -> wanted.addAll(List.of(s.index(), s.length()));
        case Statement.Check s -> wanted.add(s.condition());
        case Statement.If s -> wanted.add(s.condition());
        default ->
            wanted.addAll(statement.operands().subList(0, statement.touched() == null ? 0 : 1));
      }
    }
    for (Operand next = wanted.poll(); next != null; next = wanted.poll()) {
      if (!next.type().isFloat() && relevant.add(next)) {
        wanted.addAll(sources.getOrDefault(next, List.of()));
      }
    }
  }

  /** The proof of nothing, which holds for every launch. */
  Proof nothing() {
    return nothing;
  }

  public Proof proofFor(Launch launch) {
    if (provesNothing) {
      return nothing;
    }
    Answer answer = latest;
    if (answer == null || !hasNumbers(launch, answer)) {
      answer =
          new Answer(
              launch.starts().clone(),
              launch.extents().clone(),
              launch.words().clone(),
              find(launch));
      latest = answer;
    }
    return answer.proof;
  }

  /** Whether {@link #proofFor} would, or else has given up on launches so small. */
  @SuppressWarnings("ReferenceEquality") // Each proof is given as one object.
  public boolean wouldGive(Proof proof, Launch launch) {
    return (proof == nothing && launch.items() < LARGE_LAUNCH) || proofFor(launch) == proof;
  }

  private boolean hasNumbers(Launch launch, Answer answer) {
    for (int d = 0; d < answer.extents.length; d++) {
      if (launch.starts()[d] != answer.starts[d] || launch.extents()[d] != answer.extents[d]) {
        return false;
      }
    }
    long[] given = launch.words();
    for (int word : words) {
      if (given[word] != answer.words[word]) {
        return false;
      }
    }
    return true;
  }

  /** All of a launch that an analysis depends on. */
  LongBuffer numbersOf(Launch launch) {
    LongBuffer numbers =
        LongBuffer.allocate(2 * kernel.rank() + words.length)
            .put(launch.starts())
            .put(launch.extents());
    for (int word : words) {
      numbers.put(launch.words()[word]);
    }
    return numbers.flip();
  }

  private synchronized Proof find(Launch launch) {
    LongBuffer numbers = numbersOf(launch);
    Proof proof = seen.get(numbers);
    if (proof == null) {
      boolean isFull = seen.size() == REMEMBERED;
      proof =
          isFull && Shapes.size(launch.extents()) < LARGE_LAUNCH
              ? nothing
              : reuse(new RangeAnalysis(this, launch).run().weakened(givenUp));
      if (!isFull) {
        seen.put(numbers, proof);
      }
    }
    return proof;
  }

  private Proof reuse(Proof found) {
    Optional<Proof> earlier =
        proofs.stream()
            .filter(proof -> proof.followsFrom(found))
            .min(Comparator.comparingInt(proof -> proof.doubts().cardinality()));
    if (earlier.isPresent()) {
      return earlier.get();
    }
    proofs.add(proofs.size() < DISTINCT ? found : proofs.stream().reduce(found, Proof::weakened));
    return proofs.getLast();
  }

  Kernel kernel() {
    return kernel;
  }

  boolean matters(Variable variable) {
    return relevant.contains(variable);
  }

  boolean isStep(Variable variable) {
    return steps.contains(variable);
  }

  /** If so, what is proved of an iteration must hold even if an earlier one would have failed. */
  boolean allowsRunningAhead() {
    return !onlyChecks;
  }
}
