package com.example.search;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;

/** Lines that can be searched many times. One thread uses an index at a time. */
final class Index implements AutoCloseable {
  /** The score runs from 0, for no trigram in common, to 1. */
  record Match(String line, float score) {}

  /** The script may use the memory that it is given, and may call no Java code. */
  private static final HostAccess MEMORY_ONLY =
      HostAccess.newBuilder().allowArrayAccess(true).allowBufferAccess(true).build();

  private final List<String> lines;
  private final Arena arena = Arena.ofShared();
  private final Context context =
      Context.newBuilder("heddle").allowNativeAccess(true).allowHostAccess(MEMORY_ONLY).build();
  private final Value rank;

  Index(List<String> lines) throws IOException {
    this.lines = List.copyOf(lines);
    Source script = Source.newBuilder("heddle", Index.class.getResource("rank.hed")).build();
    rank = context.eval(script).execute(vectors(), lines.size(), Trigrams.BUCKETS);
  }

  /** Off the heap, where kernels read them without a copy. */
  private MemorySegment vectors() {
    MemorySegment all =
        arena.allocate(ValueLayout.JAVA_FLOAT, (long) lines.size() * Trigrams.BUCKETS);
    for (int row = 0; row < lines.size(); row++) {
      MemorySegment vector = MemorySegment.ofArray(Trigrams.count(lines.get(row)));
      all.asSlice(row * vector.byteSize()).copyFrom(vector);
    }
    return all;
  }

  /** The best matches, best first. */
  List<Match> search(String query, int most) {
    float[] scores = new float[lines.size()];
    int[] rows = rank.execute(Trigrams.count(query), scores, most).as(int[].class);
    return Arrays.stream(rows).mapToObj(row -> new Match(lines.get(row), scores[row])).toList();
  }

  @Override
  public void close() {
    try (arena) {
      context.close();
    }
  }
}
