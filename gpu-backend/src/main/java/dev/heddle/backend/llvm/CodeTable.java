package dev.heddle.backend.llvm;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The machine code of the whole JVM, by symbol. Each function takes two memory mappings, and Linux
 * gives a process 65,530. So past a limit, code that has not run lately is unloaded, and is linked
 * again if it is needed.
 */
public final class CodeTable {
  private static final int MOST_MAPPED = Integer.getInteger("heddle.mostMappedKernels", 4096);

  private static final Map<String, Entry> ENTRIES = new HashMap<>();

  /** In the order in which they are considered for unloading. */
  private static final SequencedMap<String, Mapping> MAPPED = new LinkedHashMap<>();

  /**
   * The object files whose last users have gone, the oldest first. The next context is likely to
   * want them.
   */
  private static final SequencedMap<String, ObjectCode> UNUSED = new LinkedHashMap<>();

  private static final long MOST_UNUSED_BYTES = 8 << 20;

  private static long unusedBytes;

  private CodeTable() {}

  /** One symbol's object file, for as long as it has users. */
  static final class Entry {
    private final String symbol;
    private int users;
    private volatile @Nullable ObjectCode code;

    private Entry(String symbol) {
      this.symbol = symbol;
    }

    String symbol() {
      return symbol;
    }

    /** Other users wait for the first one's compilation. */
    synchronized ObjectCode compiled(Supplier<byte[]> compiler) {
      ObjectCode known = code;
      if (known == null) {
        known = ObjectCode.of(compiler.get());
        code = known;
      }
      return known;
    }
  }

  /** Code at an address. */
  public static final class Mapping {
    private static final int UNLOADED = Integer.MIN_VALUE;

    private final OrcJit.Linked linked;

    /** How many launches are running it; negative once it is unloaded. */
    private final AtomicInteger pins = new AtomicInteger();

    private boolean ranLately = true;

    private Mapping(OrcJit.Linked linked) {
      this.linked = linked;
    }

    /** False if it is too late. */
    boolean pin() {
      ranLately = true;
      return pins.getAndIncrement() >= 0;
    }

    public void unpin() {
      pins.decrementAndGet();
    }

    /** The function, while it is pinned. */
    public MemorySegment function() {
      return linked.function();
    }

    private boolean unloadIfIdle() {
      boolean isIdle = pins.compareAndSet(0, UNLOADED);
      if (isIdle) {
        linked.unload();
      }
      return isIdle;
    }
  }

  static synchronized Entry acquire(String symbol) {
    Entry entry = ENTRIES.computeIfAbsent(symbol, Entry::new);
    ObjectCode kept = UNUSED.remove(symbol);
    if (kept != null) {
      unusedBytes -= kept.file().length;
      entry.code = kept;
    }
    entry.users++;
    return entry;
  }

  /** Code that is running just then is left for {@link #makeRoom}. */
  static synchronized void release(Entry entry) {
    if (--entry.users == 0) {
      ENTRIES.remove(entry.symbol);
      keep(entry);
      Mapping mapping = MAPPED.get(entry.symbol);
      if (mapping != null && mapping.unloadIfIdle()) {
        MAPPED.remove(entry.symbol);
      }
    }
  }

  private static void keep(Entry entry) {
    ObjectCode code = entry.code;
    if (code != null) {
      UNUSED.put(entry.symbol, code);
      unusedBytes += code.file().length;
    }
    while (unusedBytes > MOST_UNUSED_BYTES) {
      unusedBytes -= UNUSED.pollFirstEntry().getValue().file().length;
    }
  }

  static synchronized Mapping map(String symbol, ObjectCode code) {
    Mapping mapping = MAPPED.get(symbol);
    if (mapping == null) {
      makeRoom();
      mapping = new Mapping(OrcJit.link(symbol, code.file()));
      MAPPED.put(symbol, mapping);
    }
    return mapping;
  }

  /** The clock algorithm: code that has run since it was last considered gets a second chance. */
  private static void makeRoom() {
    for (int left = 2 * MAPPED.size(); left > 0 && MAPPED.size() >= MOST_MAPPED; left--) {
      Map.Entry<String, Mapping> oldest = MAPPED.pollFirstEntry();
      Mapping mapping = oldest.getValue();
      if (mapping.ranLately || !mapping.unloadIfIdle()) {
        mapping.ranLately = false;
        MAPPED.put(oldest.getKey(), mapping);
      }
    }
  }
}
