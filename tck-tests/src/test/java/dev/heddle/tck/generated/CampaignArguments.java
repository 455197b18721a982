package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;

/**
 * The command line of a campaign. Take the options first, and then the numbers. Wrong usage exits.
 */
public final class CampaignArguments {
  private final String usage;
  private final List<String> words;

  public CampaignArguments(String usage, String[] arguments) {
    this.usage = usage;
    words = new ArrayList<>(List.of(arguments));
    if (flag("--help")) {
      System.out.println(usage);
      System.exit(0);
    }
  }

  public boolean flag(String name) {
    return words.remove(name);
  }

  public int jobs() {
    int at = words.indexOf("--jobs");
    if (at < 0) {
      return 1;
    }
    int jobs = number(at + 1, 0);
    require(jobs > 0);
    words.subList(at, at + 2).clear();
    return jobs;
  }

  public int seedToPrint() {
    require(words.size() == 1);
    return number(0, 0);
  }

  public int firstSeed() {
    require(words.size() <= 2);
    return number(0, 0);
  }

  public int count() {
    return number(1, 1000);
  }

  private int number(int index, int fallback) {
    if (index >= words.size()) {
      return fallback;
    }
    require(words.get(index).matches("\\d{1,9}"));
    return Integer.parseInt(words.get(index));
  }

  private void require(boolean wellUsed) {
    if (!wellUsed) {
      System.err.println(usage);
      System.exit(2);
    }
  }
}
