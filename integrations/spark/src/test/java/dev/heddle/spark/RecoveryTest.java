package dev.heddle.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.Heddle;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same bits on one table, on two executors, on one, and when an executor dies. */
class RecoveryTest {
  private static final int ROWS = 40_000;

  /** Its sums round differently in any other order. */
  private static final String SOURCE =
      """
      kernel wave[i](read id: [n], write y: [n]) { y[i] = exp(sin(f64(id[i])) * 9) * cos(id[i] * rate) }
      fn rows(t) { y = zeros(len(t)); wave(t.id, y); return table({id: t.id, y: y}) }
      fn part(t) { y = rows(t).y; return {wide: sum(y), narrow: sum(f32(y))} }
      fn add(a, b) { return {wide: a.wide + b.wide, narrow: a.narrow + b.narrow} }
      """;

  private static final HeddleSpark PROGRAM = HeddleSpark.of(SOURCE).with("rate", 0.37);

  private static double[] mapped(Dataset<Row> ids) {
    return PROGRAM.map(ids, "rows", StructType.fromDDL("y DOUBLE")).collectAsList().stream()
        .mapToDouble(row -> row.getDouble(0))
        .toArray();
  }

  @Test
  void theBitsAreTheSameWhereverTheTasksRun(@TempDir Path folder) {
    double[] whole;
    Row total;
    try (Context context = Heddle.contextBuilder().build()) {
      context.eval("heddle", "rate = 0.37\n" + SOURCE + "all = table({id: arange(40000)})");
      whole = context.eval("heddle", "rows(all).y").as(double[].class);
      Value folded =
          context.eval(
              "heddle",
              """
              fn fold(f, count) { t = f(0); for k in range(1, count) { t = add(t, f(k)) }; return t }
              fold(p => fold(b => part(all[5000 * p + 1000 * b:][:1000]), 5), 8)
              """);
      total =
          RowFactory.create(
              folded.getMember("wide").asDouble(), folded.getMember("narrow").asFloat());
    }
    Dataset<Row> ids = Cluster.range(ROWS, 8, "id");

    Cluster.awaitExecutors(2);
    assertArrayEquals(whole, mapped(ids));
    assertEquals(total, PROGRAM.aggregate(ids, "part", "add"));

    Path first = folder.resolve("first");
    assertArrayEquals(whole, mapped(ids.filter(Probes.haltAt(27_500, first))));
    assertTrue(Files.exists(first));

    Cluster.awaitExecutors(2);
    Cluster.wantExecutors(1);
    Path second = folder.resolve("second");
    assertEquals(
        total, PROGRAM.aggregate(ids.filter(Probes.haltAt(27_500, second)), "part", "add"));
    assertTrue(Files.exists(second));

    Cluster.awaitExecutors(1);
    assertEquals(total, PROGRAM.aggregate(ids, "part", "add"));
  }
}
