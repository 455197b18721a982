package dev.heddle.tck.derivatives;

import dev.heddle.tck.generated.Campaign;
import dev.heddle.tck.generated.CampaignArguments;

/** The main class of {@code tck-tests/compare-generated --derivatives}. */
public final class CompareDerivatives {
  private static final int PROGRESS_INTERVAL = 200;
  private static final String USAGE =
      """
      usage: compare-generated --derivatives [FIRST_SEED] [COUNT] [--jobs N] [--verbose] [--cpu | --cuda]
             compare-generated --derivatives --print SEED
      The defaults are seed 0, 1000 programs, 1 job and the interpreter. --verbose names each seed
      before it runs.\
      """;

  private CompareDerivatives() {}

  public static void main(String[] arguments) {
    CampaignArguments words = new CampaignArguments(USAGE, arguments);
    if (words.flag("--print")) {
      System.out.print(ObjectiveGenerator.generate(words.seedToPrint()).source());
      return;
    }
    Campaign campaign =
        new Campaign(System.out::println, words.flag("--verbose"), PROGRESS_INTERVAL);
    String backend = words.flag("--cpu") ? "cpu" : words.flag("--cuda") ? "cuda" : "interp";
    int jobs = words.jobs();
    campaign.run(
        () -> new DerivativeCheck(backend), Campaign.seeds(words.firstSeed(), words.count()), jobs);
    System.out.println(campaign.summary());
    System.exit(campaign.differing() == 0 ? 0 : 1);
  }
}
