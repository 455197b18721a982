package dev.heddle.language.array;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * How much the arrays of this process may take. The system cannot be left to refuse: it grants more
 * than it has, and kills the process when the pages are touched.
 */
final class MachineMemory {
  /** For LLVM, the JVM's own tables, and the error in the system's estimate. */
  private static final long RESERVE = 256L << 20;

  private static final Path SYSTEM = Path.of("/proc/meminfo");
  private static final Path PROCESS = Path.of("/proc/self/status");

  private MachineMemory() {}

  /** For all arrays together, touched or not. */
  static long forArrays() {
    // In a container, this is the container's limit.
    long total =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return Math.min(total - total / 16, leftByOthers()) - Runtime.getRuntime().totalMemory();
  }

  /** What this process has, and what it could get without harm to others. Only Linux tells. */
  private static long leftByOthers() {
    try {
      return sum(SYSTEM, List.of("MemAvailable:", "SwapFree:"))
          + sum(PROCESS, List.of("RssAnon:", "VmSwap:"))
          - RESERVE;
    } catch (IOException _) {
      return Long.MAX_VALUE;
    }
  }

  /** Of lines such as {@code SwapFree: 1024 kB}. */
  private static long sum(Path table, List<String> names) throws IOException {
    long[] found =
        Files.readAllLines(table).stream()
            .filter(line -> names.stream().anyMatch(line::startsWith))
            .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
            .toArray();
    if (found.length != names.size()) {
      throw new IOException(table + " lacks one of " + names);
    }
    return Arrays.stream(found).sum();
  }
}
