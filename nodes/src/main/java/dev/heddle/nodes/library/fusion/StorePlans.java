package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.runtime.PlannedLaunch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the passes of large array statements and of derivatives, which have no call site to keep a
 * plan at. One that has been launched gets a plan when its pattern comes again.
 */
final class StorePlans {
  private static final int CAPACITY = 1024;

  private final Fusion fusion;

  /** By a hash of the pattern. */
  private final Map<Long, Plan> plans = new HashMap<>();

  StorePlans(Fusion fusion) {
    this.fusion = fusion;
  }

  /** All arrays of the terms have the targets' shape. */
  void store(List<NdArray> targets, List<Term> terms) {
    List<Term> parts = new ArrayList<>(terms);
    targets.forEach(target -> parts.add(new Term.Elements(target)));
    long key = 0;
    for (Term part : parts) {
      key = hash(part, key);
    }
    Plan plan = fusion.kernels().canPlan() ? plans.get(key) : null;
    boolean fits = plan != null && plan.admits(parts, targets);
    if (plan != null && fits && plan.run(targets, terms)) {
      fusion.kernels().countLargeLaunch();
      return;
    }
    if (fusion.pass(targets, terms)
        && fusion.kernels().canPlan()
        && !(plan != null && fits && plan.launch == null)) {
      if (plans.size() == CAPACITY) {
        plans.clear();
      }
      plans.put(key, new Plan(parts, targets));
    }
  }

  /** It has no switch over types, which is slow until the JVM has compiled it. */
  private static long hash(Term term, long before) {
    long hash = before * 1_000_003;
    if (term instanceof Term.Apply apply) {
      hash += apply.operation().op().ordinal() * 31L + apply.type().ordinal();
      List<Term> operands = apply.operands();
      for (int k = 0; k < operands.size(); k++) {
        hash = hash(operands.get(k), hash);
      }
    } else if (term instanceof Term.Elements elements) {
      hash += elements.array().layoutHash();
    } else {
      Term.Scalar scalar = (Term.Scalar) term;
      hash += (scalar.isStatic() ? scalar.bits() : -1) * 31 + scalar.type().ordinal();
    }
    return hash;
  }

  private final class Plan {
    private final TermPattern[] patterns;
    private final @Nullable NdArray[] arrays;
    private final long[] scalars;

    private final int targetCount;

    private @Nullable PlannedLaunch launch;
    private boolean isRecorded;

    /** Another thread then goes without it. */
    private boolean isRunning;

    Plan(List<Term> parts, List<NdArray> targets) {
      TermPattern.Builder builder = new TermPattern.Builder(targets.getFirst().shape());
      patterns = parts.stream().map(builder::of).toArray(TermPattern[]::new);
      arrays = new NdArray[builder.arrays()];
      scalars = new long[builder.scalars()];
      targetCount = targets.size();
    }

    /** Takes the operands if they fit, and then must {@link #run}. */
    boolean admits(List<Term> parts, List<NdArray> targets) {
      if (isRunning || parts.size() != patterns.length || targets.size() != targetCount) {
        return false;
      }
      boolean fits = true;
      for (int i = 0; fits && i < patterns.length; i++) {
        fits = patterns[i].matches(parts.get(i), arrays, scalars);
      }
      if (!fits || !areApart(targets)) {
        Arrays.fill(arrays, null);
        return false;
      }
      return true;
    }

    /** Whether each target is the only operand in its storage, as compiled code may assume. */
    private boolean areApart(List<NdArray> targets) {
      int found = 0;
      for (NdArray target : targets) {
        for (NdArray array : arrays) {
          found += Objects.requireNonNull(array).storage().equals(target.storage()) ? 1 : 0;
        }
      }
      return found == targets.size();
    }

    /** False if nothing has been stored. */
    boolean run(List<NdArray> targets, List<Term> terms) {
      isRunning = true;
      try {
        if (!isRecorded) {
          return record(targets, terms);
        }
        if (launch == null) {
          return false;
        }
        for (int i = 0; i < arrays.length; i++) {
          launch.setArray(i, Objects.requireNonNull(arrays[i]));
        }
        for (int i = 0; i < scalars.length; i++) {
          launch.setScalar(i, scalars[i]);
        }
        return launch.run();
      } finally {
        isRunning = false;
        Arrays.fill(arrays, null);
      }
    }

    /** Where two operands are one array, the formula has fewer than the pattern. */
    private boolean record(List<NdArray> targets, List<Term> terms) {
      for (int i = 0; i < arrays.length; i++) {
        for (int earlier = 0; earlier < i; earlier++) {
          if (Objects.requireNonNull(arrays[i])
              .isSameView(Objects.requireNonNull(arrays[earlier]))) {
            return false;
          }
        }
      }
      isRecorded = true;
      return Fusion.launch(
          fusion
              .kernels()
              .planned("expression", "fused.hed", "assign", (planned, _) -> launch = planned),
          targets,
          terms);
    }
  }
}
