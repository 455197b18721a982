package dev.heddle.tck;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Engine;

/** Opens contexts or compiles kernels, and prints the {@link Usage} as it goes. Linux only. */
final class Churn {
  /** The first is taken once the JVM has warmed up. */
  private static final int SAMPLES = 4;

  /** Sizes are in KiB; {@code code} is that of the kernels that are loaded. */
  record Usage(long resident, long heap, long code, long threads) {
    static Usage parse(String line) {
      long[] numbers =
          Pattern.compile("\\d+")
              .matcher(line)
              .results()
              .mapToLong(found -> Long.parseLong(found.group()))
              .toArray();
      return new Usage(numbers[0], numbers[1], numbers[2], numbers[3]);
    }
  }

  private Churn() {}

  static void main(String[] arguments) throws IOException, InterruptedException {
    int count = Integer.parseInt(arguments[1]);
    try (Engine engine = Engine.create("heddle")) {
      if (arguments[0].equals("contexts")) {
        sample(
            count,
            iteration -> {
              try (Context context = open(engine)) {
                launch(context, iteration % 4, 1 << 20);
              }
            });
      } else {
        try (Context context = open(engine)) {
          sample(count, iteration -> launch(context, iteration, 64));
        }
      }
    }
  }

  private static Context open(Engine engine) {
    return Embedded.builder("cpu").engine(engine).build();
  }

  /** Each {@code number} gives other code. */
  private static void launch(Context context, int number, int size) {
    String program =
        "kernel k[i](rw a) { a[i] += i + %d }; a = zeros(%d, i64); k(a); a[5]"
            .formatted(number, size);
    if (context.eval("heddle", program).asLong() != 5 + number) {
      throw new AssertionError(program);
    }
  }

  private static void sample(int count, IntConsumer work) throws IOException, InterruptedException {
    for (int iteration = 1; iteration <= count; iteration++) {
      work.accept(iteration);
      if (iteration % (count / SAMPLES) == 0) {
        // Truffle drops the sources that have been collected only when it next parses one.
        steadyUsage();
        work.accept(0);
        System.out.println(steadyUsage());
      }
    }
  }

  /** Cleaners and ending threads work in the background, so it looks until nothing falls. */
  private static Usage steadyUsage() throws IOException, InterruptedException {
    Usage last = usage();
    while (true) {
      Thread.sleep(100);
      Usage next = usage();
      if (next.code >= last.code && next.threads >= last.threads && next.heap >= last.heap) {
        return next;
      }
      last = next;
    }
  }

  private static Usage usage() throws IOException {
    System.gc();
    Runtime runtime = Runtime.getRuntime();
    long heap = (runtime.totalMemory() - runtime.freeMemory()) / 1024;
    // Only kernels are executable, not writable, and from no file.
    long code = 0;
    for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
      if (line.strip().endsWith(" r-xp 00000000 00:00 0")) {
        String[] ends = line.split("[- ]", 3);
        code += (Long.parseLong(ends[1], 16) - Long.parseLong(ends[0], 16)) / 1024;
      }
    }
    return new Usage(status("VmRSS:"), heap, code, status("Threads:"));
  }

  private static long status(String name) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith(name))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
