package dev.heddle.tck.generated;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Compares the backends on a run of seeds, and counts what happened. */
public final class Campaign {
  private static final long STACK_BYTES = 256L << 20;

  /** Shrinking is slow, and one bug often shows in many programs. */
  private static final int SHRUNK_PER_SYMPTOM = 3;

  private final Consumer<String> log;
  private final boolean verbose;
  private final int progressInterval;
  private final Map<Outcome.Kind, Integer> counts = new EnumMap<>(Outcome.Kind.class);
  private final Map<String, Integer> symptoms = new HashMap<>();
  private int run;
  private int differing;

  Campaign(Consumer<String> log, boolean verbose) {
    this(log, verbose, 100);
  }

  public Campaign(Consumer<String> log, boolean verbose, int progressInterval) {
    this.progressInterval = progressInterval;
    this.log = log;
    this.verbose = verbose;
  }

  /** With {@code ptx}, each kernel must also compile to PTX, which needs no GPU. */
  void run(String backend, boolean ptx, long[] seeds, int jobs) {
    run(() -> new Comparison(backend, ptx), seeds, jobs);
  }

  public void run(Supplier<Trial> trials, long[] seeds, int jobs) {
    AtomicInteger next = new AtomicInteger();
    Runnable job =
        () -> {
          try (Trial trial = trials.get()) {
            for (int i = next.getAndIncrement(); i < seeds.length; i = next.getAndIncrement()) {
              check(seeds[i], trial);
            }
          }
        };
    Executor threads = task -> Thread.ofPlatform().daemon().stackSize(STACK_BYTES).start(task);
    Stream.generate(() -> CompletableFuture.runAsync(job, threads))
        .limit(jobs)
        .toList()
        .forEach(CompletableFuture::join);
  }

  public static long[] seeds(long first, int count) {
    return LongStream.range(first, first + count).toArray();
  }

  /** Counts only the programs with array expressions. */
  static long[] arraySeeds(long first, int count) {
    return LongStream.range(first, first + count).map(Generator::arraySeed).toArray();
  }

  private void check(long seed, Trial trial) {
    if (verbose) {
      log.accept("seed " + seed);
    }
    Trial.Verdict verdict = trial.compare(seed);
    if (verbose && verdict.expected().kind() != Outcome.Kind.FINISHED) {
      log.accept(verdict.expected().text().strip());
    }
    verdict
        .difference()
        .ifPresent(difference ->
            log.accept(
                countSymptom(difference.symptom()) <= SHRUNK_PER_SYMPTOM
                    ? trial.explain(seed, difference)
                    : "seed " + seed + ": " + difference.symptom()));
    countOutcome(verdict.expected().kind());
  }

  private synchronized int countSymptom(String symptom) {
    differing++;
    return symptoms.merge(symptom, 1, Integer::sum);
  }

  private synchronized void countOutcome(Outcome.Kind kind) {
    counts.merge(kind, 1, Integer::sum);
    if (++run % progressInterval == 0) {
      log.accept("... " + summary());
    }
  }

  /** The number of programs that ended this way on the interpreter. */
  public synchronized int count(Outcome.Kind kind) {
    return counts.getOrDefault(kind, 0);
  }

  public synchronized int differing() {
    return differing;
  }

  public synchronized String summary() {
    return "%d run, %d refused, %d faulted, %d differing"
        .formatted(run, count(Outcome.Kind.REFUSED), count(Outcome.Kind.FAULTED), differing);
  }
}
