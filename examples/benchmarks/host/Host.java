import java.util.Arrays;
import java.util.function.DoubleSupplier;

/** The loops of host.hed in Java. */
public final class Host {
  private Host() {}

  private static long collatz(long n) {
    long total = 0;
    for (long i = 1; i < n; i++) {
      for (long x = i; x != 1; total++) {
        x = x % 2 == 0 ? x / 2 : 3 * x + 1;
      }
    }
    return total;
  }

  private static double integral(long n) {
    double s = 0;
    for (long i = 0; i < n; i++) {
      double x = (i + 0.5) / n;
      s += 4.0 / (1.0 + x * x);
    }
    return s / n;
  }

  private static long hash(long n) {
    long h = 1;
    for (long i = 0; i < n; i++) {
      h = (h * 31 + i) % 1000003;
    }
    return h;
  }

  private static double walk(double[] a, int turns) {
    double s = 0;
    for (int turn = 0; turn < turns; turn++) {
      for (int i = 0; i < a.length; i++) {
        s += a[i];
      }
    }
    return s;
  }

  private static long fibonacci(long n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  /** The best run in three seconds. */
  private static void report(String name, DoubleSupplier work) {
    long best = Long.MAX_VALUE;
    double result = 0;
    for (long end = System.nanoTime() + 3_000_000_000L; System.nanoTime() < end; ) {
      long start = System.nanoTime();
      result = work.getAsDouble();
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println(name + " " + best / 1e9 + " " + result);
  }

  public static void main(String[] arguments) {
    double[] a = new double[1000];
    Arrays.fill(a, 1);
    report("collatz", () -> collatz(100_000));
    report("integral", () -> integral(10_000_000));
    report("hash", () -> hash(5_000_000));
    report("walk", () -> walk(a, 20_000));
    report("fibonacci", () -> fibonacci(32));
  }
}
