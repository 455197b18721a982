package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.ir.Site;
import dev.heddle.nodes.execution.launch.LaunchEnvironment;
import dev.heddle.nodes.execution.placement.Profile;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.specialization.Request;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.graalvm.options.OptionValues;

/** Words the reports of {@code --profile}, {@code --explain} and {@code :explain}. */
public final class Explanation {
  private static final int MOST_LINES = 20;
  private static final int LONGEST_QUOTE = 60;
  private static final String ROW = "%9s %6s %12s %9s %9s %9s  %s\n";

  private final LaunchEnvironment environment;
  private final Tiering tiering;
  private final Profile profile;

  public Explanation(LaunchEnvironment environment, Tiering tiering, Profile profile) {
    this.environment = environment;
    this.tiering = tiering;
    this.profile = profile;
  }

  /** From now on, {@link #of} knows each kernel. */
  public void keepRecords() {
    profile.keepEntries();
  }

  /** Writes those that the options ask for. */
  public void report() {
    OptionValues options = environment.env().getOptions();
    boolean profiles = options.get(HeddleOptions.PROFILE);
    if (profiles) {
      environment.console().inform(profile.report());
    }
    if (environment.state().isSampled()) {
      environment.console().inform((profiles ? "\n" : "") + lines(_ -> true));
    }
    if (options.get(HeddleOptions.EXPLAIN)) {
      environment.console().inform("\n" + code(_ -> true, "No function or loop"));
    }
  }

  /** For one function or kernel. */
  public String of(Object value) {
    if (!((value instanceof KernelValue kernel ? kernel.body() : value)
        instanceof Closure closure)) {
      throw HeddleError.type(
          "only a function or a kernel of the program's can be explained, and this is "
              + ValueKinds.of(value));
    }
    Span whole = closure.code().span();
    String lines =
        environment.state().isSampled()
            ? lines(line ->
                line.source().equals(whole.source())
                    && line.number() >= whole.line()
                    && line.number()
                        <= new Span(whole.source(), whole.end() - 1, whole.end()).line())
                + "\n"
            : "";
    if (value instanceof KernelValue) {
      List<String> known = profile.explain(whole::equals);
      return known.isEmpty()
          ? "`" + closure.code().name() + "` has not been launched\n"
          : String.join("", known);
    }
    return lines
        + code(
            span ->
                span.source().equals(whole.source())
                    && span.start() >= whole.start()
                    && span.end() <= whole.end(),
            "Nothing in `" + closure.code().name() + "`");
  }

  private String lines(Predicate<Sampler.Line> isWanted) {
    Map<Sampler.Line, long[]> times = tiering.sampler().times();
    double all = times.values().stream().flatMapToLong(Arrays::stream).sum();
    StringBuilder out =
        new StringBuilder(
            ROW.formatted("ms", "share", "interpreter", "native", "kernels", "compiler", "line"));
    times.entrySet().stream()
        .filter(each -> isWanted.test(each.getKey()))
        .sorted(Comparator.comparingLong(each -> -Arrays.stream(each.getValue()).sum()))
        .limit(MOST_LINES)
        .forEach(each -> {
          long[] phases = each.getValue();
          long sum = Arrays.stream(phases).sum();
          out.append(
              ROW.formatted(
                  millis(sum),
                  Math.round(100 * (double) sum / all) + "%",
                  millis(phases[0]),
                  millis(phases[1]),
                  millis(phases[2]),
                  millis(phases[3]),
                  quote(each.getKey())));
        });
    return out.toString();
  }

  private static String millis(long nanos) {
    return nanos == 0 ? "-" : Long.toString(Math.round((double) nanos / 1e6));
  }

  private static String quote(Sampler.Line line) {
    String text = line.source().line(line.number()).strip();
    boolean isLong = text.codePointCount(0, text.length()) > LONGEST_QUOTE;
    return line.place()
        + "  "
        + (isLong
            ? text.substring(0, text.offsetByCodePoints(0, LONGEST_QUOTE - 3)) + "..."
            : text);
  }

  /** {@code nothing} starts the sentence for when no ordinary code is hot. */
  private String code(Predicate<Span> isWanted, String nothing) {
    List<String> paragraphs = new ArrayList<>();
    tiering.sites().stream()
        .filter(site -> !site.node().span().source().isInternal())
        .filter(site ->
            isWanted.test(site.node().span())
                || site.allUnits().stream()
                    .anyMatch(unit ->
                        unit.residual().functions().stream()
                            .map(FunctionCode::span)
                            .anyMatch(isWanted)))
        .sorted(
            Comparator.comparing((HotSite site) -> site.node().span().source().name())
                .thenComparingInt(site -> site.node().span().start()))
        .forEach(site -> paragraphs.add(describe(site)));
    String off = tiering.offBecause();
    if (off != null || paragraphs.isEmpty()) {
      paragraphs.add(
          off != null
              ? "Ordinary code is interpreted, because " + off + ".\n"
              : nothing + " has run long enough to be compiled.\n");
    }
    paragraphs.addAll(profile.explain(isWanted));
    return String.join("", paragraphs);
  }

  private static String describe(HotSite site) {
    String function = site.node().getRootNode().getName();
    boolean isTopLevel = function.equals(site.node().span().source().name());
    StringBuilder out =
        new StringBuilder(
            site.node().span().place()
                + ": "
                + (site.isLoop()
                    ? isTopLevel ? "a loop" : "a loop in `" + function + "`"
                    : "`" + function + "`"));
    List<CompiledUnit> units = site.allUnits();
    long runs = units.stream().mapToLong(CompiledUnit::runs).sum();
    out.append(
            runs > 0
                ? " ran as native code " + times(runs)
                : site.refusedBecause() != null
                    ? " was interpreted"
                    : " was over before its native code was ready")
        .append('\n');
    List<String> notes = new ArrayList<>();
    if (site.refusedBecause() != null) {
      notes.add((runs > 0 ? "later interpreted, because " : "because ") + site.refusedBecause());
    }
    site.recompiledBecause().forEach(reason -> notes.add("compiled again, because " + reason));
    units.stream()
        .max(
            Comparator.comparingLong(CompiledUnit::runs)
                .thenComparing(unit -> unit.staleBecause() == null))
        .ifPresent(unit -> {
          List<String> inlined =
              unit.residual().functions().stream()
                  .map(FunctionCode::name)
                  .filter(name -> !name.equals(function))
                  .distinct()
                  .map(name -> "`" + name + "`")
                  .toList();
          if (!inlined.isEmpty()) {
            notes.add("it includes " + String.join(", ", inlined));
          }
          notes.addAll(costs(unit, site.node().span().source()));
        });
    notes.forEach(note -> out.append("    ").append(note).append('\n'));
    return out.toString();
  }

  private static String times(long count) {
    return count == 1 ? "once" : String.format(Locale.ROOT, "%,d times", count);
  }

  /** What is left on each line besides its arithmetic. */
  private static List<String> costs(CompiledUnit unit, SourceText home) {
    Map<Sampler.Line, Map<String, Long>> byLine =
        new TreeMap<>(
            Comparator.comparing((Sampler.Line line) -> line.source().name())
                .thenComparingInt(Sampler.Line::number));
    Function<Site, Map<String, Long>> at =
        site ->
            byLine.computeIfAbsent(
                new Sampler.Line(site.span().source(), site.span().line()),
                _ -> new LinkedHashMap<>());
    List<Request> requests = unit.residual().requests();
    unit.machine()
        .checks()
        .forEach(number -> at.apply(requests.get(number).site()).merge("", 1L, Long::sum));
    unit.allocations()
        .forEach((site, count) -> at.apply(site).merge("an array made ", count, Long::sum));
    for (int number = 0; number < requests.size(); number++) {
      if (requests.get(number) instanceof Request.Callback callback && unit.served(number) > 0) {
        at.apply(callback.site())
            .merge(callback.label() + " left to the interpreter ", unit.served(number), Long::sum);
      }
    }
    List<String> notes = new ArrayList<>();
    byLine.forEach((line, costs) ->
        notes.add(
            (line.source().equals(home) ? "line " + line.number() : line.place())
                + ": "
                + costs.entrySet().stream()
                    .map(cost ->
                        cost.getKey().isEmpty()
                            ? Wording.count(cost.getValue(), "check")
                            : cost.getKey() + times(cost.getValue()))
                    .collect(Collectors.joining("; "))));
    return notes;
  }
}
