package dev.heddle.spark;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.graalvm.polyglot.Source;
import org.jspecify.annotations.Nullable;

/**
 * The programs that this JVM has loaded. Tasks of one program share a context, and later jobs find
 * it again.
 */
final class Contexts {
  /** Each holds its globals, and an iterative job makes a program for every step. */
  private static final int MOST_IDLE = 4;

  /** From the one that was leased longest ago. */
  private static final Map<Key, Slot> SLOTS = new LinkedHashMap<>(16, 0.75f, true);

  private record Key(UUID program, Map<String, String> options) {}

  /** One user's hold on a program, which keeps its context open. */
  record Lease(LoadedProgram program, Runnable release) implements AutoCloseable {
    @Override
    public void close() {
      release.run();
    }
  }

  private static final class Slot {
    private final ReentrantLock loading = new ReentrantLock();
    private @Nullable LoadedProgram program;
    private int users;

    /** If the first user fails or is killed, the next tries again. */
    LoadedProgram load(Supplier<LoadedProgram> loader) {
      try {
        loading.lockInterruptibly();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException(
            "interrupted while another thread was loading the program", e);
      }
      try {
        if (program == null) {
          program = loader.get();
        }
        return program;
      } finally {
        loading.unlock();
      }
    }
  }

  private Contexts() {}

  /** The program's relative paths start from {@code folder}. */
  static Lease lease(Program program, Source source, Path folder, Map<String, String> options) {
    Slot slot;
    synchronized (SLOTS) {
      slot = SLOTS.computeIfAbsent(new Key(program.id(), options), _ -> new Slot());
      slot.users++;
    }
    try {
      return new Lease(
          slot.load(() -> LoadedProgram.load(source, program.globals(), folder, options)),
          () -> release(slot));
    } catch (RuntimeException | Error e) {
      release(slot);
      throw e;
    }
  }

  private static void release(Slot slot) {
    List<Slot> dropped;
    synchronized (SLOTS) {
      slot.users--;
      dropped =
          SLOTS.values().stream().filter(each -> each.users == 0).toList().reversed().stream()
              .skip(MOST_IDLE)
              .toList();
      SLOTS.values().removeAll(dropped);
    }
    dropped.stream()
        .map(each -> each.program)
        .filter(Objects::nonNull)
        .forEach(LoadedProgram::close);
  }
}
