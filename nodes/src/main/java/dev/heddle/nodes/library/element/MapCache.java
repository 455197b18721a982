package dev.heddle.nodes.library.element;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import java.nio.LongBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.WeakHashMap;

/** Remembers what is known of each map of a context, until the map is written or unreachable. */
public final class MapCache {
  /** A program may run over many slices of one map. */
  private static final int VIEWS_PER_STORAGE = 256;

  private final Map<Storage, Views> known = new WeakHashMap<>();

  /** The least recently used come first. */
  private record Views(long version, LinkedHashMap<LongBuffer, MapFacts> facts) {}

  MapFacts facts(NdArray map) {
    Storage storage = map.storage();
    Views views = known.get(storage);
    if (views == null || views.version != storage.version()) {
      views = new Views(storage.version(), new LinkedHashMap<>(16, 0.75f, true));
      known.put(storage, views);
    }
    LongBuffer layout = layout(map);
    MapFacts facts = views.facts.get(layout);
    if (facts == null) {
      facts = new MapFacts(map);
      views.facts.put(layout, facts);
    }
    if (views.facts.size() > VIEWS_PER_STORAGE) {
      views.facts.pollFirstEntry();
    }
    return facts;
  }

  /** Equal for two maps in one storage if they are the same view. */
  static LongBuffer layout(NdArray map) {
    int last = map.rank() - 1;
    return LongBuffer.wrap(
        new long[] {
          map.type().ordinal(),
          map.offset(),
          last,
          map.length(0),
          map.stride(0),
          map.length(last),
          map.stride(last)
        });
  }
}
