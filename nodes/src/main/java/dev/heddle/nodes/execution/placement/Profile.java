package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.TransferCounts;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.ir.Kernel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What kernels have done, for {@code --profile} and {@code --explain}. Those of one name and
 * position count as one. The prelude's count by the line that has launched them.
 */
public final class Profile {
  private static final String ROW = "%-20s %-7s %9s %11s %11s %14s %14s  %s\n";

  private final boolean on;
  private final Supplier<@Nullable Span> position;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private boolean keepsEntries;

  /** One kernel's figures. Compile times may come from another thread. */
  public final class Entry {
    private final String name;

    /** Null for the library's. */
    private final @Nullable Span definition;

    private final TransferCounts traffic = new TransferCounts();
    private final Map<Row, Totals> rows =
        new ConcurrentSkipListMap<>(Comparator.comparing(Row::backend).thenComparing(Row::line));
    private volatile Backend.@Nullable Executable explained;
    private volatile List<String> explanation = List.of();

    private Entry(String name, @Nullable Span definition) {
      this.name = name;
      this.definition = definition;
    }

    boolean isOn() {
      return on;
    }

    public TransferCounts traffic() {
      return traffic;
    }

    public <T> T compiling(BackendKind backend, Supplier<T> work) {
      if (!isOn()) {
        return work.get();
      }
      Totals totals = totals(backend);
      long start = System.nanoTime();
      T result = work.get();
      totals.compiling.add(System.nanoTime() - start);
      return result;
    }

    /** Compiles what the launch needs now, so that this is never part of the launch's time. */
    Backend.Executable prepared(BackendKind backend, Backend.Executable executable, Launch launch) {
      if (keepsEntries
          && backend == BackendKind.CPU
          && !executable.equals(explained)
          && definition != null) {
        explained = executable;
        explanation = executable.explain(launch);
      }
      return compiling(
          backend,
          () -> {
            executable.prepare(launch);
            return executable;
          });
    }

    public void ran(BackendKind backend, long nanos) {
      totals(backend).launches.increment();
      totals(backend).running.add(nanos);
    }

    private Totals totals(BackendKind backend) {
      Span place = definition == null ? position.get() : definition;
      return rows.computeIfAbsent(
          new Row(backend.toString(), place == null ? "" : place.place()),
          _ -> new Totals(new LongAdder(), new LongAdder(), new LongAdder()));
    }
  }

  private record Row(String backend, String line) {}

  private record Totals(LongAdder launches, LongAdder compiling, LongAdder running) {}

  /** {@code position} gives the statement that is running. */
  public Profile(boolean on, Supplier<@Nullable Span> position) {
    this.on = on;
    this.position = position;
    keepsEntries = on;
  }

  /** Whether launches are timed. */
  public boolean isOn() {
    return on;
  }

  /** From now on, {@link #explain} knows each kernel. */
  public void keepEntries() {
    keepsEntries = true;
  }

  public Entry entry(Kernel kernel) {
    return entry(
        kernel.name(), kernel.definition().source().isInternal() ? null : kernel.definition());
  }

  /** For work of the library that is no kernel. */
  Entry library(String name) {
    return entry(name, null);
  }

  private Entry entry(String name, @Nullable Span definition) {
    return keepsEntries
        ? entries.computeIfAbsent(name + " " + definition, _ -> new Entry(name, definition))
        : new Entry(name, definition);
  }

  public String report() {
    StringBuilder out =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                ROW,
                "kernel",
                "backend",
                "launches",
                "compile ms",
                "run ms",
                "bytes to GPU",
                "bytes back",
                "line"));
    for (Entry entry : entries.values()) {
      // The transfers are not told apart by line, so the first row has them all.
      TransferCounts left = entry.traffic;
      for (Map.Entry<Row, Totals> each : entry.rows.entrySet()) {
        boolean isGpu = each.getKey().backend.equals(BackendKind.CUDA.toString());
        TransferCounts moved = isGpu ? left : new TransferCounts();
        left = isGpu ? new TransferCounts() : left;
        Totals totals = each.getValue();
        out.append(
            String.format(
                Locale.ROOT,
                ROW,
                entry.name,
                each.getKey().backend,
                totals.launches,
                millis(totals.compiling),
                millis(totals.running),
                moved.uploaded(),
                moved.downloaded(),
                each.getKey().line));
      }
    }
    return out.toString();
  }

  /** A paragraph for each of the user's kernels whose definition passes the test. */
  public List<String> explain(Predicate<Span> isWanted) {
    List<String> paragraphs = new ArrayList<>();
    for (Entry entry : entries.values()) {
      if (entry.definition != null && isWanted.test(entry.definition)) {
        StringBuilder out =
            new StringBuilder(entry.definition.place() + ": the kernel `" + entry.name + "`\n");
        entry.rows.forEach((row, totals) ->
            out.append(
                "    "
                    + row.backend
                    + ": launched "
                    + Wording.count(totals.launches.intValue(), "time")
                    + ", "
                    + millis(totals.running)
                    + " ms to run, "
                    + millis(totals.compiling)
                    + " ms to compile\n"));
        entry.explanation.forEach(line -> out.append("    ").append(line).append('\n'));
        paragraphs.add(out + (entry.explained == null ? "    not compiled for the CPU\n" : ""));
      }
    }
    return paragraphs;
  }

  private static String millis(LongAdder nanos) {
    return String.format(Locale.ROOT, "%.3f", nanos.doubleValue() / 1e6);
  }
}
