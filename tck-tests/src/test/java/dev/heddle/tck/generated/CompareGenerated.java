package dev.heddle.tck.generated;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The main class of {@code tck-tests/compare-generated}. */
public final class CompareGenerated {
  private static final String USAGE =
      """
      usage: compare-generated [FIRST_SEED] [COUNT] [--jobs N] [--verbose] [--arrays]
                               [--cuda] [--ptx] [--counts] [--quick]
             compare-generated --print SEED
      The defaults are seed 0, 1000 programs and 1 job. --verbose names each seed before it runs,
      which finds one that kills the JVM, and shows the reports of refusals and faults.
      --arrays runs only programs of array expressions, and FIRST_SEED then counts among those.
      --cuda tests that backend instead of cpu. --ptx also compiles each kernel to PTX, which needs
      no GPU. --counts compares coverage instead of results. --quick leaves out -g and the
      run on one thread, and takes half the time.\
      """;

  private CompareGenerated() {}

  /** Whether the backend agrees with the interpreter on all the programs. */
  public static boolean agree(
      String backend, long firstSeed, int count, int jobs, Consumer<String> log) {
    Campaign campaign = new Campaign(log, false);
    campaign.run(backend, false, Campaign.seeds(firstSeed, count), jobs);
    log.accept(campaign.summary());
    return campaign.differing() == 0;
  }

  public static void main(String[] arguments) throws IOException {
    List<String> words = new ArrayList<>(List.of(arguments));
    if (words.contains("--help")) {
      System.out.println(USAGE);
      return;
    }
    if (words.size() == 2 && words.remove("--print")) {
      System.out.print(Generator.generate(number(words, 0, 0)).source());
      return;
    }
    boolean verbose = words.remove("--verbose");
    boolean counts = words.remove("--counts");
    boolean arrays = words.remove("--arrays");
    boolean ptx = words.remove("--ptx");
    boolean quick = words.remove("--quick");
    String backend = words.remove("--cuda") ? "cuda" : "cpu";
    int jobs = 1;
    int at = words.indexOf("--jobs");
    if (at >= 0) {
      jobs = number(words, at + 1, 0);
      require(jobs > 0);
      words.subList(at, at + 2).clear();
    }
    require(words.size() <= 2);
    int first = number(words, 0, 0);
    int count = number(words, 1, 1000);
    long[] seeds = arrays ? Campaign.arraySeeds(first, count) : Campaign.seeds(first, count);
    if (counts) {
      List<String> differing =
          CountComparison.differences(backend, seeds, Files.createTempDirectory("heddle-counts"));
      differing.forEach(System.out::println);
      System.out.println(count + " run, " + differing.size() + " differing");
      System.exit(differing.isEmpty() ? 0 : 1);
    }
    Campaign campaign = new Campaign(System.out::println, verbose);
    campaign.run(
        () -> quick ? Comparison.quick(backend, ptx) : new Comparison(backend, ptx), seeds, jobs);
    System.out.println(campaign.summary());
    System.exit(campaign.differing() == 0 ? 0 : 1);
  }

  private static int number(List<String> words, int index, int fallback) {
    if (index >= words.size()) {
      return fallback;
    }
    require(words.get(index).matches("\\d{1,9}"));
    return Integer.parseInt(words.get(index));
  }

  private static void require(boolean wellUsed) {
    if (!wellUsed) {
      System.err.println(USAGE);
      System.exit(2);
    }
  }
}
