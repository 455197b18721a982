package dev.heddle.tck.generated;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** The main class of {@code tck-tests/compare-generated}. */
public final class CompareGenerated {
  private static final String USAGE =
      """
      usage: compare-generated [FIRST_SEED] [COUNT] [--jobs N] [--verbose] [--arrays | --subgroups]
                               [--cuda] [--ptx] [--counts] [--quick]
             compare-generated --print SEED
             compare-generated --ordinary --help
      The defaults are seed 0, 1000 programs and 1 job. --verbose names each seed before it runs,
      which finds one that kills the JVM, and shows the reports of refusals and faults.
      --arrays runs only programs of array expressions, and FIRST_SEED then counts among those.
      --subgroups does the same for programs with subgroups.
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
    CampaignArguments words = new CampaignArguments(USAGE, arguments);
    if (words.flag("--print")) {
      System.out.print(Generator.generate(words.seedToPrint()).source());
      return;
    }
    boolean verbose = words.flag("--verbose");
    boolean counts = words.flag("--counts");
    boolean arrays = words.flag("--arrays");
    boolean subgroups = words.flag("--subgroups");
    boolean ptx = words.flag("--ptx");
    boolean quick = words.flag("--quick");
    String backend = words.flag("--cuda") ? "cuda" : "cpu";
    int jobs = words.jobs();
    int first = words.firstSeed();
    int count = words.count();
    long[] seeds =
        arrays
            ? Campaign.arraySeeds(first, count)
            : subgroups
                ? LongStream.range(first, (long) first + count)
                    .map(Generator::subgroupSeed)
                    .toArray()
                : Campaign.seeds(first, count);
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
}
