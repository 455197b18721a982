package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Holds a compiled backend to the interpreter's results. One thread uses it at a time. */
final class Comparison implements Trial {
  private final Runner reference = new Runner("interp", 1);
  private final List<Runner> candidates = new ArrayList<>();
  private final Optional<PtxDump> dump;

  Comparison(String backend, boolean ptx) {
    this(everyMode(backend), ptx);
  }

  /** Only optimized code, on two threads. */
  static Comparison quick(String backend, boolean ptx) {
    return new Comparison(List.of(new Runner(backend, 2)), ptx);
  }

  private static List<Runner> everyMode(String backend) {
    List<Runner> runners = new ArrayList<>(List.of(new Runner(backend, 1)));
    if (backend.equals("cpu")) {
      runners.add(new Runner(backend, 2));
    }
    runners.add(new Runner(backend, 2, Map.of("heddle.Debug", "true")));
    return runners;
  }

  private Comparison(List<Runner> runners, boolean ptx) {
    candidates.addAll(runners);
    dump = ptx ? Optional.of(new PtxDump()) : Optional.empty();
    dump.ifPresent(each -> candidates.add(each.runner()));
  }

  @Override
  public Verdict compare(long seed) {
    return compare(Generator.generate(seed), candidates);
  }

  private Verdict compare(Program program, List<Runner> runners) {
    String source = program.source();
    Outcome expected = reference.run(source);
    if (expected.kind() == Outcome.Kind.CRASHED) {
      return new Verdict(expected, Optional.of(Difference.crash(reference.toString(), expected)));
    }
    for (Runner candidate : runners) {
      Outcome actual =
          dump.filter(each -> each.runner().equals(candidate))
              .map(each -> each.run(source))
              .orElseGet(() -> candidate.run(source));
      if (!expected.agreesWith(actual)) {
        return new Verdict(
            expected,
            Optional.of(
                Difference.between(reference.toString(), expected, candidate.toString(), actual)));
      }
    }
    return new Verdict(expected, Optional.empty());
  }

  @Override
  public String explain(long seed, Difference difference) {
    // Compiling is what takes time, and a crash of the interpreter needs none.
    List<Runner> runners =
        candidates.stream().filter(each -> each.toString().equals(difference.culprit())).toList();
    Program small =
        Shrinker.shrink(
            Generator.generate(seed),
            candidate ->
                compare(candidate, runners)
                    .difference()
                    .filter(found -> found.symptom().equals(difference.symptom()))
                    .isPresent());
    // A failure that comes and goes may not show again.
    String details = compare(small, candidates).difference().orElse(difference).details();
    return "seed %d: %s\n%s\n\n%s".formatted(seed, difference.symptom(), details, small.source());
  }

  @Override
  public void close() {
    reference.close();
    candidates.forEach(Runner::close);
    dump.ifPresent(PtxDump::delete);
  }
}
