import dev.heddle.Heddle;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;

/**
 * Heddle as a server calls it, beside plain Java. Arguments: server.hed, and the seconds of a long
 * run, if any.
 */
public class Server {
  static final int ROWS = 200_000;
  static final int COLUMNS = 128;
  static final int THREADS = 8;
  static final VectorSpecies<Float> LANES = FloatVector.SPECIES_PREFERRED;
  static final Random RANDOM = new Random(1);

  static volatile Object sink;

  record Hits(long[] rows, float[] scores) {}

  interface Model {
    Hits top(float[] query, int k);

    float[] twice(float[] x);

    float[] rmsnorm(float[] x, float[] weights);

    void attend(Object cache, float[] weights, float[] out);
  }

  public static void main(String[] args) throws Exception {
    try (Context context = Heddle.contextBuilder().build()) {
      context.eval(Source.newBuilder("heddle", Path.of(args[0]).toFile()).build());
      Model model = Heddle.bind(Model.class, context);
      MemorySegment rows = offHeap(floats(ROWS * COLUMNS));
      context
          .getBindings("heddle")
          .putMember("rows", context.eval("heddle", "load_rows").execute(rows, ROWS, COLUMNS));
      if (args.length > 1) {
        longRun(model, Integer.parseInt(args[1]));
      } else {
        rmsnorm(model);
        twice(model);
        attention(model);
        search(model, rows);
        newContexts();
      }
    }
  }

  static float[] floats(int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = RANDOM.nextFloat() - 0.5f;
    }
    return values;
  }

  static MemorySegment offHeap(float[] values) {
    return Arena.global().allocateFrom(ValueLayout.JAVA_FLOAT, values);
  }

  /** The median time of so many calls, in microseconds. */
  static double median(int calls, Runnable call) {
    double[] times = new double[calls];
    for (int i = 0; i < calls; i++) {
      long start = System.nanoTime();
      call.run();
      times[i] = (System.nanoTime() - start) / 1e3;
    }
    Arrays.sort(times);
    return times[calls / 2];
  }

  /** They take turns, and the best round of each counts. */
  static void compare(String name, int rounds, int calls, Runnable first, Runnable second) {
    double a = Double.MAX_VALUE;
    double b = Double.MAX_VALUE;
    for (int round = 0; round < rounds; round++) {
      a = Math.min(a, median(calls, first));
      b = Math.min(b, median(calls, second));
    }
    System.out.printf("%-48s%10.1f%10.1f%n", name, a, b);
  }

  static void check(float got, float wanted) {
    if (Math.abs(got - wanted) > 1e-4 * Math.abs(wanted)) {
      throw new AssertionError(got + " is not " + wanted);
    }
  }

  static float[] rmsnorm(float[] x, float[] weights) {
    float squares = 0;
    for (float value : x) {
      squares += value * value;
    }
    float root = (float) Math.sqrt(squares / x.length + 1e-5);
    float[] out = new float[x.length];
    for (int i = 0; i < x.length; i++) {
      out[i] = x[i] * weights[i] / root;
    }
    return out;
  }

  static void rmsnorm(Model model) {
    float[] x = floats(2048);
    float[] weights = floats(2048);
    Runnable call = () -> sink = model.rmsnorm(x, weights);
    median(99, call);
    System.out.printf("%-48s%10.1f%n", "rmsnorm, calls 100 to 120, us", median(21, call));
    compare("rmsnorm, us: Heddle, Java", 30, 20_000, call, () -> sink = rmsnorm(x, weights));
    check(model.rmsnorm(x, weights)[7], rmsnorm(x, weights)[7]);
  }

  static float[] twice(float[] x) {
    float[] out = new float[x.length];
    for (int i = 0; i < x.length; i++) {
      out[i] = 2 * x[i];
    }
    return out;
  }

  static void twice(Model model) {
    float[] x = floats(4_000_000);
    compare("twice, us: Heddle, Java", 5, 21, () -> sink = model.twice(x), () -> sink = twice(x));
    check(model.twice(x)[7], 2 * x[7]);
  }

  static void attention(Model model) {
    float[] cache = floats(4096 * 2048);
    MemorySegment segment = offHeap(cache);
    float[] weights = floats(8);
    float[] out = new float[2048];
    compare(
        "8 rows of a cache, us: float[], segment",
        5,
        2000,
        () -> model.attend(cache, weights, out),
        () -> model.attend(segment, weights, out));
  }

  static Hits top(MemorySegment rows, float[] query, int k) {
    Hits hits = new Hits(new long[k], new float[k]);
    Arrays.fill(hits.scores, Float.NEGATIVE_INFINITY);
    for (int row = 0; row < ROWS; row++) {
      FloatVector sum = FloatVector.zero(LANES);
      for (int j = 0; j < COLUMNS; j += LANES.length()) {
        sum =
            FloatVector.fromMemorySegment(
                    LANES, rows, 4L * (row * COLUMNS + j), ByteOrder.nativeOrder())
                .fma(FloatVector.fromArray(LANES, query, j), sum);
      }
      float score = sum.reduceLanes(VectorOperators.ADD);
      if (score > hits.scores[k - 1]) {
        int at = k - 1;
        for (; at > 0 && hits.scores[at - 1] < score; at--) {
          hits.scores[at] = hits.scores[at - 1];
          hits.rows[at] = hits.rows[at - 1];
        }
        hits.scores[at] = score;
        hits.rows[at] = row;
      }
    }
    return hits;
  }

  /**
   * The sorted times in nanoseconds of all the queries that the threads answer in so many seconds.
   */
  static long[] serve(int seconds, Function<float[], Hits> search) throws Exception {
    long end = System.nanoTime() + seconds * 1_000_000_000L;
    Callable<long[]> client =
        () -> {
          LongStream.Builder times = LongStream.builder();
          for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
            sink = search.apply(floats(COLUMNS));
            times.add(System.nanoTime() - start);
          }
          return times.build().toArray();
        };
    try (var threads = Executors.newFixedThreadPool(THREADS)) {
      return threads.invokeAll(Stream.generate(() -> client).limit(THREADS).toList()).stream()
          .map(Future::resultNow)
          .flatMapToLong(Arrays::stream)
          .sorted()
          .toArray();
    }
  }

  static void search(Model model, MemorySegment rows) throws Exception {
    float[] probe = floats(COLUMNS);
    check(model.top(probe, 10).scores[9], top(rows, probe, 10).scores[9]);
    int heddle = 0;
    int java = 0;
    for (int round = 0; round < 4; round++) {
      heddle = Math.max(heddle, serve(2, query -> model.top(query, 10)).length / 2);
      java = Math.max(java, serve(2, query -> top(rows, query, 10)).length / 2);
    }
    System.out.printf(
        "%-48s%10d%10d%n", "top 10, queries a second: Heddle, Vector API", heddle, java);
  }

  static void newContexts() {
    float[] x = floats(100_000);
    Runnable first =
        () -> {
          try (Context context = Heddle.contextBuilder().build()) {
            context.eval("heddle", "kernel scale[i](a: f32, rw x) { x[i] *= a }").execute(1, x);
          }
        };
    median(300, first);
    System.out.printf(
        "%-48s%10.1f%n", "a new context, its first result and its close, us", median(101, first));
  }

  static void longRun(Model model, int seconds) throws Exception {
    List<byte[]> live = new ArrayList<>();
    for (int i = 0; i < 400_000; i++) {
      live.add(new byte[1000]);
    }
    serve(5, query -> model.top(query, 10));
    System.out.println("queries  median ms  99% ms  resident MiB  Heddle's threads  collections");
    for (int part = 0; part < 10; part++) {
      long[] times = serve(seconds / 10, query -> model.top(query, 10));
      System.out.printf(
          "%7d%11.1f%8.1f%14d%18d  %s%n",
          times.length,
          times[times.length / 2] / 1e6,
          times[times.length * 99 / 100] / 1e6,
          residentMebibytes(),
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("heddle"))
              .count(),
          ManagementFactory.getGarbageCollectorMXBeans().stream()
              .map(collector -> collector.getName() + " " + collector.getCollectionCount())
              .toList());
    }
    sink = live;
  }

  static long residentMebibytes() throws IOException {
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]) / 256;
  }
}
