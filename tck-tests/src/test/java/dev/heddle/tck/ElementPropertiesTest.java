package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded element launches against naive loops. {@code -Dheddle.elementSeeds=N} runs more. */
class ElementPropertiesTest {
  private static final List<String> MAP_TYPES =
      List.of("i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64");
  private static final List<String> ACCESSES =
      List.of("inc", "inc", "min", "inc", "rw", "inc", "max", "write");

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("heddle.elementSeeds", 16));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void updatesThroughAMapAreThoseOfASerialLoop(int seed) {
    Case launch = new Case(seed);
    checkEverywhere(launch.program(), launch.expected());
  }

  /** More elements than runs, so that every level of the sum has several terms. */
  @ParameterizedTest
  @ValueSource(ints = {1, 300})
  void aSumIntoAWholeArrayHasTheDocumentedOrder(int size) {
    int count = 70_001;
    int length = Math.ceilDiv(count, Math.min(count / size, 65_536));
    float[][] runs = new float[Math.ceilDiv(count, length)][size];
    SplittableRandom random = new SplittableRandom(5);
    for (int e = 0; e < count; e++) {
      runs[e / length][e % size] += (float) random.nextDouble();
    }
    double[] sums = new double[size];
    for (int i = 0; i < size; i++) {
      float total = 1;
      for (int first = 0; first < Math.min(256, runs.length); first++) {
        float folded = 0;
        for (int run = first; run < runs.length; run += 256) {
          folded += runs[run][i];
        }
        total += folded;
      }
      sums[i] = total;
    }
    checkEverywhere(
        """
        kernel add(read e, inc bins) { bins[e[0] %% len(bins)] += random(5, e[0]) }
        bins = ones(%d, f32)[::-1]
        add(arange(%d), whole(bins))
        print(bitcast(f64(bins), i64))
        """
            .formatted(size, count),
        bits(Arrays.stream(sums)));
  }

  private static void checkEverywhere(String program, String expected) {
    List<String> ways =
        new ArrayList<>(List.of("interp --threads=1", "cpu --threads=1", "cpu --threads=3"));
    if (Gpu.IS_PRESENT) {
      ways.add("cuda --threads=1");
    }
    for (String way : ways) {
      String[] words = way.split(" ", -1);
      assertEquals(
          new Run(0, expected + "\n", ""),
          Run.heddle("--backend", words[0], words[1], "-e", program),
          () -> way + "\n" + program);
    }
  }

  private static String bits(DoubleStream values) {
    return Arrays.toString(values.mapToLong(Double::doubleToLongBits).toArray());
  }

  /** One launch, in which each element updates most values of its rows. */
  private static final class Case {
    private final SplittableRandom random;
    private final String access;
    private final String type;
    private final int count;
    private final int rows;
    private final int slots;
    private final int width;
    private final int[] map;
    private final int[] weights;

    Case(int seed) {
      random = new SplittableRandom(seed);
      access = ACCESSES.get(seed % ACCESSES.size());
      type = pick("f32", "f32", "f64", "i32");
      slots = pick(1, 1, 2, 3, 4, 17);
      width = pick(1, 1, 2, 3, 5);
      rows = random.nextInt(slots, 128);
      boolean isDistinct = access.equals("rw") || access.equals("write");
      count = isDistinct ? rows / slots : random.nextInt(1, 1500 / slots);
      map = isDistinct ? distinctRows() : sharedRows();
      weights = random.ints(count, 1, 100_000).toArray();
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
      return choices[random.nextInt(choices.length)];
    }

    private int[] distinctRows() {
      List<Integer> all = new ArrayList<>(IntStream.range(0, rows).boxed().toList());
      Collections.shuffle(all, random);
      return all.stream().limit((long) count * slots).mapToInt(row -> row).toArray();
    }

    /** A band as in a mesh, no order at all, or a band with one row that many name. */
    private int[] sharedRows() {
      int reach = pick(3, 3, rows);
      double hub = pick(0.0, 0.3);
      return IntStream.range(0, count * slots)
          .map(i ->
              random.nextDouble() < hub
                  ? rows / 2
                  : (i / slots * rows / count + random.nextInt(reach)) % rows)
          .toArray();
    }

    String program() {
      boolean gathers = slots > 1 || random.nextBoolean();
      boolean hasColumns = width > 1 || random.nextBoolean();
      String element = gathers && hasColumns ? "a[k, c]" : hasColumns ? "a[c]" : "a[k]";
      String update =
          switch (access) {
            case "inc", "rw" -> element + " += v";
            case "write" -> element + " = v";
            default -> "%1$s = %2$s(%1$s, v)".formatted(element, access);
          };
      return """
      kernel update(%s a, read w) {
          for k in range(%d) {
              for c in range(%d) {
                  v = a.dtype((w[0] + 1000 * k + c) / 7)
                  if (w[0] + k + c) %% 5 != 0 { %s }
              }
          }
      }
      a, map = %s, %s
      a[:] = 5000
      map[:] = reshape(%s, map.shape)
      for turn in range(2) { update(via(a, map), %s) }
      print(bitcast(f64(reshape(a, a.size)), i64))
      """
          .formatted(
              access.equals("rw") && random.nextBoolean() ? "" : access,
              slots,
              width,
              update,
              array(type, rows, hasColumns ? width : 0),
              array(MAP_TYPES.get(random.nextInt(MAP_TYPES.size())), count, gathers ? slots : 0),
              Arrays.toString(map),
              Arrays.toString(weights));
    }

    /** Dense or strided; a vector if it has no columns. */
    private String array(String dtype, int length, int columns) {
      String layout =
          columns == 0
              ? pick("zeros(%2$d, %1$s)", "zeros((%2$d, 2), %1$s)[::-1, 1]")
              : pick(
                  "zeros((%2$d, %3$d), %1$s)",
                  "zeros((%3$d, %2$d), %1$s).T", "zeros((%2$d, 2 * %3$d), %1$s)[::-1, ::-2]");
      return layout.formatted(dtype, length, columns);
    }

    String expected() {
      double[] a = new double[rows * width];
      Arrays.fill(a, 5000);
      for (int i = 0; i < 2 * map.length; i++) {
        int w = weights[i / slots % count];
        int k = i % slots;
        for (int c = 0; c < width; c++) {
          int at = map[i % map.length] * width + c;
          if ((w + k + c) % 5 != 0) {
            a[at] = updated(a[at], rounded((w + 1000 * k + c) / 7.0));
          }
        }
      }
      return bits(Arrays.stream(a));
    }

    private double updated(double old, double v) {
      return switch (access) {
        case "min" -> Math.min(old, v);
        case "max" -> Math.max(old, v);
        case "write" -> v;
        default -> rounded(old + v);
      };
    }

    /** Rounding a double sum of two floats gives their float sum. */
    private double rounded(double value) {
      return switch (type) {
        case "f32" -> (float) value;
        case "i32" -> (int) value;
        default -> value;
      };
    }
  }
}
