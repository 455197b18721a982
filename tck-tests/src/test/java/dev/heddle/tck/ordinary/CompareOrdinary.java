package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Campaign;
import dev.heddle.tck.generated.CampaignArguments;

/** The main class of {@code tck-tests/compare-generated --ordinary}. */
public final class CompareOrdinary {
  private static final int PROGRESS_INTERVAL = 500;
  private static final String USAGE =
      """
      usage: compare-generated --ordinary [FIRST_SEED] [COUNT] [--jobs N] [--verbose] [--interp]
             compare-generated --ordinary --print SEED
      The defaults are seed 0, 1000 programs and 1 job. --verbose names each seed before it runs,
      which finds one that kills the JVM, and shows the reports of errors. --interp compares the
      interpreter with itself, which checks the generator.\
      """;

  private CompareOrdinary() {}

  public static void main(String[] arguments) {
    CampaignArguments words = new CampaignArguments(USAGE, arguments);
    if (words.flag("--print")) {
      System.out.print(ScriptGenerator.generate(words.seedToPrint()).source());
      return;
    }
    Campaign campaign =
        new Campaign(System.out::println, words.flag("--verbose"), PROGRESS_INTERVAL);
    TierComparison.Tier tier =
        words.flag("--interp") ? TierComparison.INTERPRETED : TierComparison.NATIVE;
    int jobs = words.jobs();
    campaign.run(
        () -> new TierComparison(tier), Campaign.seeds(words.firstSeed(), words.count()), jobs);
    System.out.println(campaign.summary());
    System.exit(campaign.differing() == 0 ? 0 : 1);
  }
}
