package dev.heddle.nodes.library.element;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.NumberText;
import java.util.Arrays;
import java.util.LinkedHashMap;

/** What has been worked out about one map. It does not hold the map, so as not to keep it alive. */
final class MapFacts {
  /** Enough for the CPU and a GPU, each with and without a sum into a whole array. */
  private static final int MAX_PLANS = 6;

  private final LinkedHashMap<ScatterPlan.Cut, ScatterPlan> plans =
      new LinkedHashMap<>(16, 0.75f, true);
  private long lowest;
  private long highest = -1;
  private boolean isKnownDistinct;

  MapFacts(NdArray map) {
    IntegerTables.forEach(
        map,
        (_, entry) -> {
          lowest = Math.min(lowest, entry);
          highest = Math.max(highest, entry);
        });
  }

  void check(ElementBinding binding, boolean isWritten) {
    // A u64 of 2 ** 63 or more reads as negative.
    if (lowest < 0 || highest >= binding.array().length(0)) {
      throwFirstOutside(binding);
    }
    if (isWritten && !isKnownDistinct) {
      checkDistinct(binding);
      isKnownDistinct = true;
    }
  }

  private static void throwFirstOutside(ElementBinding binding) {
    NdArray map = binding.argument().requireMap();
    long rows = binding.array().length(0);
    IntegerTables.forEach(
        map,
        (index, entry) -> {
          if (entry < 0 || entry >= rows) {
            throw HeddleError.value(
                "the map of `%s` names row %s at %s, but the array has %s"
                    .formatted(
                        binding.name(),
                        NumberText.format(map.type(), entry),
                        position(map, index),
                        Wording.count(rows, "row")));
          }
        });
  }

  private void checkDistinct(ElementBinding binding) {
    long[] seen = new long[Math.toIntExact(highest / Long.SIZE + 1)];
    IntegerTables.forEach(
        binding.argument().requireMap(),
        (index, row) -> {
          int word = (int) (row / Long.SIZE);
          if ((seen[word] & (1L << row)) != 0) {
            throwRepeated(binding, row, index);
          }
          seen[word] |= 1L << row;
        });
  }

  private static void throwRepeated(ElementBinding binding, long row, long second) {
    NdArray map = binding.argument().requireMap();
    IntegerTables.forEach(
        map,
        (first, entry) -> {
          if (entry == row) {
            throw HeddleError.value(
                    "`%s` is written through a map that names row %d twice, at %s and at %s"
                        .formatted(
                            binding.name(), row, position(map, first), position(map, second)))
                .withHint("to combine what the elements give, declare it `inc`, `min` or `max`");
          }
        });
  }

  private static String position(NdArray map, long index) {
    return Arrays.toString(Shapes.unravel(index, map.shape()));
  }

  /** For a binding that has been checked. */
  ScatterPlan plan(ElementBinding binding, ScatterPlan.Cut cut) {
    if (Math.max(highest, binding.argument().requireMap().size()) >= ScatterPlan.MAX_ENTRIES) {
      throw HeddleError.value(
              "floats are added to `%s` through a map, which can then have at most %d entries and name as many rows"
                  .formatted(binding.name(), ScatterPlan.MAX_ENTRIES))
          .withHint("launch the kernel over parts of the map");
    }
    ScatterPlan plan =
        plans.computeIfAbsent(cut, _ -> ScatterPlan.of(binding.argument(), (int) highest + 1, cut));
    if (plans.size() > MAX_PLANS) {
      plans.pollFirstEntry();
    }
    return plan;
  }
}
