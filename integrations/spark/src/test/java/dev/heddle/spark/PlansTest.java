package dev.heddle.spark;

import static dev.heddle.spark.Cluster.SPARK;
import static dev.heddle.spark.Cluster.range;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The operator among Spark's own. */
class PlansTest {
  private static final HeddleSpark PROGRAM =
      HeddleSpark.of("fn f(t) { return table({b: t.a + 1, a: t.b}) }");
  private static final StructType SCHEMA = StructType.fromDDL("b BIGINT, a BIGINT");

  private static Dataset<Row> mapped(Dataset<Row> rows) {
    return PROGRAM.map(rows, "f", SCHEMA);
  }

  private static List<String> operators(Dataset<Row> rows) {
    return rows.queryExecution()
        .executedPlan()
        .treeString()
        .lines()
        .map(line -> line.replaceAll("^\\W*(\\d\\) )?(\\w+).*", "$2"))
        .toList();
  }

  @Test
  void parquetsColumnsNeverBecomeRows(@TempDir Path folder) {
    range(1, 1, "1L AS a", "'x' AS s", "10L AS b")
        .write()
        .mode("overwrite")
        .parquet(folder.toString());
    Dataset<Row> twice = mapped(mapped(SPARK.read().parquet(folder.toString()).select("b", "a")));
    assertEquals(List.of("ColumnarToRow", "Heddle", "Heddle", "FileScan"), operators(twice));
    assertEquals("[11,2]", twice.first().toString());
  }

  @Test
  void aResultIsJoinedWithItselfShuffledAndCached() {
    Dataset<Row> rows = mapped(range(100, 2, "id AS a", "id AS b").repartition(3));
    assertEquals(
        "[99,4950]",
        rows.as("l")
            .join(rows.as("r"))
            .where("l.b = r.a")
            .selectExpr("count(*)", "sum(l.b)")
            .first()
            .toString());
    Dataset<Row> cached = rows.cache().where("a < 5");
    assertEquals(5, cached.count());
    assertTrue(cached.queryExecution().executedPlan().treeString().contains("InMemoryTableScan"));
    rows.unpersist();
  }
}
