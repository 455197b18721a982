package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.Option;
import dev.heddle.language.backend.BackendKind;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.graalvm.options.OptionCategory;
import org.graalvm.options.OptionDescriptors;
import org.graalvm.options.OptionKey;
import org.graalvm.options.OptionStability;
import org.graalvm.options.OptionType;

/** The context options. */
@Option.Group(Sources.LANGUAGE_ID)
public final class HeddleOptions {
  private static final int MAX_THREADS = 4096;

  @Option(
      name = "Backend",
      help = "Where kernels run.",
      usageSyntax = "auto|interp|cpu|cuda",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<BackendKind> BACKEND =
      new OptionKey<>(BackendKind.AUTO, new OptionType<>("backend", HeddleOptions::backend));

  @Option(
      name = "Compile",
      help = "When ordinary code is compiled to native code.",
      usageSyntax = "hot|always|never",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<CompileMode> COMPILE =
      new OptionKey<>(CompileMode.HOT, new OptionType<>("mode", HeddleOptions::compileMode));

  @Option(
      name = "Threads",
      help = "CPU workers (default: all cores).",
      usageSyntax = "<count>",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Integer> THREADS =
      new OptionKey<>(
          Runtime.getRuntime().availableProcessors(),
          new OptionType<>("count", HeddleOptions::threads));

  @Option(
      name = "Dump",
      help = "A folder for every stage of each kernel's compilation.",
      usageSyntax = "<folder>",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<String> DUMP = new OptionKey<>("");

  @Option(
      name = "Debug",
      help = "Compile kernels unoptimized, with full DWARF, and ordinary code with lines.",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Boolean> DEBUG = new OptionKey<>(false);

  @Option(
      name = "Perf",
      help =
          "A folder for files from which Linux's perf reads the names and lines of compiled code.",
      usageSyntax = "<folder>",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<String> PERF = new OptionKey<>("");

  @Option(
      name = "DebugVariants",
      help = "Describe polymorphic variables as DWARF variant parts, or as plain unions.",
      usageSyntax = "auto|on|off",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<String> DEBUG_VARIANTS =
      new OptionKey<>("auto", new OptionType<>("variants", HeddleOptions::variants));

  @Option(
      name = "Coverage",
      help = "A file for line, branch and function counts, as LCOV.",
      usageSyntax = "<file>",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<String> COVERAGE = new OptionKey<>("");

  @Option(
      name = "CheckRaces",
      help = "Make a data race an error that names both accesses.",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Boolean> CHECK_RACES = new OptionKey<>(false);

  @Option(
      name = "CheckNans",
      help = "Make the first operation that gives NaN from numbers an error.",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Boolean> CHECK_NANS = new OptionKey<>(false);

  @Option(
      name = "Progress",
      help = "Show long launches on the error stream, which must be a terminal.",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Boolean> PROGRESS = new OptionKey<>(false);

  @Option(
      name = "Device",
      help = "The number of the GPU to use (default: the largest).",
      usageSyntax = "<number>",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Integer> DEVICE =
      new OptionKey<>(-1, new OptionType<>("number", HeddleOptions::device));

  @Option(
      name = "Cache",
      help = "A folder for compiled kernels (default: in the user's cache folder).",
      usageSyntax = "<folder>|off",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<String> CACHE = new OptionKey<>("");

  @Option(
      name = "Profile",
      help = "Report the times of kernels and lines, and the transfers, at the end.",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Boolean> PROFILE = new OptionKey<>(false);

  @Option(
      name = "Explain",
      help = "Report where the time went, what ran as native code, and what kept the rest from it.",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Boolean> EXPLAIN = new OptionKey<>(false);

  @Option(
      name = "SampleKernels",
      help = "Let a sampling profiler see kernels, at some microseconds for each long launch.",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Boolean> SAMPLE_KERNELS = new OptionKey<>(false);

  @Option(
      name = "MaxMemory",
      help = "A cap on the memory of arrays (default: the machine's).",
      usageSyntax = "<bytes>[K|M|G|T]",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Long> MAX_MEMORY =
      new OptionKey<>(Long.MAX_VALUE, new OptionType<>("size", HeddleOptions::size));

  @Option(
      name = "Timeout",
      help = "The longest time that one call from Java may take (default: any).",
      usageSyntax = "<number>ms|s|m|h",
      category = OptionCategory.USER,
      stability = OptionStability.STABLE)
  public static final OptionKey<Duration> TIMEOUT =
      new OptionKey<>(Duration.ZERO, new OptionType<>("duration", HeddleOptions::duration));

  private HeddleOptions() {}

  public static OptionDescriptors descriptors() {
    return new HeddleOptionsOptionDescriptors();
  }

  /** As people write a size: {@code 512M}, {@code 1.5 GB} or {@code 2GiB}, in powers of 1024. */
  private static long size(String text) {
    Matcher size =
        Pattern.compile("(?i)([0-9]+(?:\\.[0-9]+)?) ?(?:([KMGT])(?:i?B)?|B)?").matcher(text);
    if (!size.matches()) {
      throw new IllegalArgumentException(
          "a size is a number of bytes, or one with K, M, G or T, not '" + text + "'");
    }
    int power =
        size.group(2) == null ? 0 : "KMGT".indexOf(size.group(2).toUpperCase(Locale.ROOT)) + 1;
    return (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * power);
  }

  private static Duration duration(String text) {
    Matcher time =
        Pattern.compile("(?i)([0-9]{1,6}(?:\\.[0-9]+)?) ?(ms|s|m|min|h)").matcher(text.strip());
    long millis =
        !time.matches()
            ? 0
            : Math.round(
                Double.parseDouble(time.group(1))
                    * switch (time.group(2).toLowerCase(Locale.ROOT)) {
                      case "ms" -> 1;
                      case "s" -> 1000;
                      case "h" -> 3_600_000;
                      default -> 60_000;
                    });
    if (millis == 0) {
      throw new IllegalArgumentException(
          "a timeout is a number with ms, s, m or h, of at least 1ms, not '" + text + "'");
    }
    return Duration.ofMillis(millis);
  }

  private static int device(String text) {
    if (!text.matches("[0-9]{1,9}")) {
      throw new IllegalArgumentException("a device is a number from 0, not '" + text + "'");
    }
    return Integer.parseInt(text);
  }

  private static String variants(String choice) {
    if (!Set.of("auto", "on", "off").contains(choice)) {
      throw new IllegalArgumentException(
          "debug variants are auto, on or off, not '" + choice + "'");
    }
    return choice;
  }

  private static BackendKind backend(String name) {
    return BackendKind.named(name)
        .orElseThrow(() ->
            new IllegalArgumentException(
                "unknown backend '" + name + "': choose auto, interp, cpu or cuda"));
  }

  private static CompileMode compileMode(String name) {
    for (CompileMode mode : CompileMode.values()) {
      if (mode.toString().equals(name)) {
        return mode;
      }
    }
    throw new IllegalArgumentException(
        "unknown compile mode '" + name + "': choose hot, always or never");
  }

  private static int threads(String text) {
    int count = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
    if (count < 1 || count > MAX_THREADS) {
      throw new IllegalArgumentException(
          "the number of threads is 1 to " + MAX_THREADS + ", not '" + text + "'");
    }
    return count;
  }
}
