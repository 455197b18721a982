package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.TransferCounts;
import dev.heddle.language.ir.Kernel;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/**
 * What {@code --profile} reports. Kernels of one name and position count as one, as do the
 * prelude's of one name.
 */
public final class Profile {
  private static final String ROW = "%-20s %-7s %9s %11s %11s %14s %14s\n";

  private final boolean on;
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  /** One kernel's figures. Compile times may come from another thread. */
  public static final class Entry {
    private final String name;
    private final boolean on;
    private final TransferCounts traffic = new TransferCounts();
    private final Map<BackendKind, Totals> byBackend =
        new ConcurrentSkipListMap<>(Comparator.comparing(BackendKind::toString));

    private Entry(String name, boolean on) {
      this.name = name;
      this.on = on;
    }

    boolean isOn() {
      return on;
    }

    public TransferCounts traffic() {
      return traffic;
    }

    public <T> T compiling(BackendKind backend, Supplier<T> work) {
      if (!on) {
        return work.get();
      }
      long start = System.nanoTime();
      T result = work.get();
      totals(backend).compiling.add(System.nanoTime() - start);
      return result;
    }

    /** Compiles what the launch needs now, so that this is never part of the launch's time. */
    Backend.Executable prepared(BackendKind backend, Backend.Executable executable, Launch launch) {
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
      return byBackend.computeIfAbsent(
          backend, _ -> new Totals(new LongAdder(), new LongAdder(), new LongAdder()));
    }
  }

  private record Totals(LongAdder launches, LongAdder compiling, LongAdder running) {}

  public Profile(boolean on) {
    this.on = on;
  }

  public boolean isOn() {
    return on;
  }

  public Entry entry(Kernel kernel) {
    return on
        ? entries.computeIfAbsent(
            kernel.definition().source().isInternal()
                ? kernel.name()
                : kernel.name() + " " + kernel.definition(),
            _ -> new Entry(kernel.name(), on))
        : new Entry(kernel.name(), on);
  }

  /** For work of the library that is no kernel. */
  Entry library(String name) {
    return on ? entries.computeIfAbsent(name, _ -> new Entry(name, on)) : new Entry(name, on);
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
                "bytes back"));
    for (Entry entry : entries.values()) {
      entry.byBackend.forEach((backend, totals) -> {
        TransferCounts moved = backend == BackendKind.CUDA ? entry.traffic : new TransferCounts();
        out.append(
            String.format(
                Locale.ROOT,
                ROW,
                entry.name,
                backend,
                totals.launches,
                millis(totals.compiling),
                millis(totals.running),
                moved.uploaded(),
                moved.downloaded()));
      });
    }
    return out.toString();
  }

  private static String millis(LongAdder nanos) {
    return String.format(Locale.ROOT, "%.3f", nanos.doubleValue() / 1e6);
  }
}
