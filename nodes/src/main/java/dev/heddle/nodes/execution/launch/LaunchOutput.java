package dev.heddle.nodes.execution.launch;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.ir.Statement;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.LaunchRange;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers the lines and the error of one launch, alike for every backend. */
final class LaunchOutput {
  private static final long MAX_BYTES = 16L << 20;

  private record Line(long workItem, String text) {}

  private final KernelCode code;
  private final boolean isLibrary;
  private final LaunchRange range;
  private final Span site;
  private final List<Line> lines = new ArrayList<>();
  private long bytes;
  private long dropped;
  private long failedWorkItem = -1;
  private @Nullable Console live;

  /** An error names its work-item only if the program has launched that. */
  LaunchOutput(LaunchRequest request) {
    this(
        request.kernel().code(),
        request.kernel().isLibrary() || request.residual().origin() == Residual.Origin.DERIVED,
        request.range(),
        request.site().span());
  }

  private LaunchOutput(KernelCode code, boolean isLibrary, LaunchRange range, Span site) {
    this.code = code;
    this.isLibrary = isLibrary;
    this.range = range;
    this.site = site;
  }

  /** For work-items that run in row-major order, whose lines need no sorting. */
  void writeAtOnce(Console console) {
    live = console;
  }

  void print(long workItem, String line) {
    bytes += line.getBytes(StandardCharsets.UTF_8).length;
    if (bytes > MAX_BYTES) {
      dropped++;
    } else if (live != null) {
      live.print(line);
    } else {
      lines.add(new Line(workItem, line));
    }
  }

  /** Negative unless one has failed. */
  long failedWorkItem() {
    return failedWorkItem;
  }

  HeddleError failed(HeddleError error, long workItem) {
    failedWorkItem = workItem;
    return isLibrary
        ? error
        : error.via(
            "in "
                + range.describe(code, workItem)
                + " of kernel `"
                + code.name()
                + "`, launched at "
                + site);
  }

  /** Runs compiled code, formats what it recorded, and throws its error if it failed. */
  void run(Backend.Executable executable, Launch launch, Residual residual) {
    Map<Long, Deque<Long>> elements = new HashMap<>();
    Outcome outcome =
        executable.run(
            launch,
            message -> {
              if (message.id() == Statement.Print.ELEMENT) {
                elements
                    .computeIfAbsent(message.workItem(), _ -> new ArrayDeque<>())
                    .add(message.values()[0]);
                return;
              }
              Deque<Long> shown = elements.remove(message.workItem());
              if (bytes > MAX_BYTES) {
                dropped++;
              } else {
                print(message.workItem(), residual.line(message, shown));
              }
            });
    dropped += outcome.droppedLines();
    check(outcome, residual, elements);
  }

  /** Takes the counts, and throws the error if there is one. {@code printed} is by work-item. */
  void check(Outcome outcome, Residual residual, @Nullable Map<Long, Deque<Long>> printed) {
    residual.addCounts(outcome.counts());
    Outcome.Message fault = outcome.fault();
    if (fault != null) {
      throw failed(
          residual.error(fault, printed == null ? null : printed.get(fault.workItem())),
          residual.culprit(fault));
    }
  }

  void writeTo(Console console) {
    if (lines.isEmpty() && dropped == 0) {
      return;
    }
    lines.sort(Comparator.comparingLong(Line::workItem));
    String ending =
        dropped == 0
            ? ""
            : "... "
                + Wording.count(dropped, "more line")
                + " dropped: a launch prints at most 16 MiB\n";
    console.print(lines.stream().map(Line::text).collect(Collectors.joining("", "", ending)));
  }
}
