import java.util.Arrays;
import java.util.stream.IntStream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.Value;

/** Times saxpy on two Java arrays, by a kernel or by a parallel stream, as the argument says. */
public final class JavaArrays {
  private static final int LENGTH = 1 << 24;
  private static final String KERNEL =
      "kernel saxpy[i](a: f32, read x: [n], rw y: [n]) { y[i] = a * x[i] + y[i] }";

  private JavaArrays() {}

  /** The median of 50 runs, after as many to warm up. */
  private static double timed(Runnable work) {
    long[] times = new long[100];
    for (int run = 0; run < times.length; run++) {
      long start = System.nanoTime();
      work.run();
      times[run] = System.nanoTime() - start;
    }
    Arrays.sort(times, 50, 100);
    return times[75] / 1e9;
  }

  public static void main(String[] arguments) {
    float[] x = new float[LENGTH];
    float[] y = new float[LENGTH];
    Arrays.fill(x, 3);
    double seconds;
    if (arguments[0].equals("stream")) {
      seconds = timed(() -> IntStream.range(0, LENGTH).parallel().forEach(i -> y[i] += 2 * x[i]));
    } else {
      try (Context context =
          Context.newBuilder("heddle")
              .allowNativeAccess(true)
              .allowHostAccess(HostAccess.ALL)
              .option("heddle.Backend", "cpu")
              .option("engine.WarnInterpreterOnly", "false")
              .build()) {
        Value saxpy = context.eval("heddle", KERNEL);
        seconds = timed(() -> saxpy.execute(2, x, y));
      }
    }
    System.out.println("saxpy " + seconds + " " + y[LENGTH - 1]);
  }
}
