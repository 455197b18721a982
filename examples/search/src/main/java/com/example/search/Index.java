package com.example.search;

import dev.heddle.Heddle;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;

/** Lines that any number of threads can search at once. */
final class Index implements AutoCloseable {
  /** The score runs from 0, for no trigram in common, to 1. */
  record Match(String line, float score) {}

  record Hits(int[] rows, float[] scores) {}

  /** The functions of rank.hed. */
  interface Ranker {
    void store(int row, float[] counts);

    Hits top(float[] counts, int most);
  }

  private final List<String> lines;
  private final Context context = Heddle.contextBuilder().option("heddle.Timeout", "10s").build();
  private final Ranker ranker;

  Index(List<String> lines) throws IOException {
    this.lines = List.copyOf(lines);
    context.getBindings("heddle").putMember("line_count", lines.size());
    context.getBindings("heddle").putMember("buckets", Trigrams.BUCKETS);
    context.eval(Source.newBuilder("heddle", Index.class.getResource("rank.hed")).build());
    ranker = Heddle.bind(Ranker.class, context);
    for (int row = 0; row < lines.size(); row++) {
      ranker.store(row, Trigrams.count(lines.get(row)));
    }
  }

  /** The best matches, best first. */
  List<Match> search(String query, int most) {
    Hits hits = ranker.top(Trigrams.count(query), most);
    return IntStream.range(0, hits.rows.length)
        .mapToObj(k -> new Match(lines.get(hits.rows[k]), hits.scores[k]))
        .toList();
  }

  @Override
  public void close() {
    context.close(true);
  }
}
