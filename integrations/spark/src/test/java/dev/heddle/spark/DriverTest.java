package dev.heddle.spark;

import static dev.heddle.spark.Cluster.SPARK;
import static dev.heddle.spark.Cluster.assertFails;
import static dev.heddle.spark.Cluster.range;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.time.Duration;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** What is checked before a job, and the values that go to the executors and come back. */
class DriverTest {
  record Market(String name, float[][] grid, List<Integer> days, boolean open) {}

  private static int jobsSoFar() {
    return SPARK.sparkContext().dagScheduler().numTotalJobs();
  }

  @Test
  void mistakesFailBeforeAnyJob() {
    Dataset<Row> rows = range(9, 1, "id");
    StructType schema = rows.schema();
    HeddleSpark program =
        HeddleSpark.of("fn one(a) { return a }\nfn two(a, b) { return a }\nrate = 3");
    int jobs = jobsSoFar();
    assertFails(
        () -> HeddleSpark.of("x = 1\nfn f(t) { return t +* 2 }"),
        "program.hed:2:",
        "return t +* 2");
    assertFails(
        () -> HeddleSpark.of("f = curve").map(rows, "f", schema), "program.hed:1:5", "`curve`");
    assertFails(() -> program.map(rows, "once", schema), "no function `once`; it has one, two");
    assertFails(() -> program.map(rows, "two", schema), "`two` of program.hed must take a batch");
    assertFails(() -> program.map(rows, "rate", schema), "cannot be called");
    assertFails(() -> program.aggregate(rows, "one", "one"), "must take two results");
    assertFails(() -> program.aggregate(rows, "one", "three"), "no function `three`");
    assertFails(
        () -> program.map(range(9, 1, "id * 1.5 AS cost"), "one", schema), "`cost` is DECIMAL");
    assertFails(() -> program.map(range(9, 1, "id", "id"), "one", schema), "`id` occurs twice");
    assertFails(
        () -> program.map(rows, "one", StructType.fromDDL("m MAP<INT, INT>")),
        "the schema's column `m`");
    assertFails(
        () -> program.with("when", Duration.ZERO), "`when` cannot hold a java.time.Duration");
    Cluster.with(
        "spark.heddle.batchRows",
        "0",
        () -> assertFails(() -> program.map(rows, "one", schema), "batchRows must be a positive"));
    Cluster.with(
        "spark.heddle.maxMemroy",
        "1g",
        () -> assertFails(() -> program.map(rows, "one", schema), "heddle.MaxMemory"));
    program.map(rows, "one", schema);
    assertEquals(jobs, jobsSoFar());
  }

  @Test
  void globalsAreCopiedAndSetBeforeTheTopLevel() {
    double[] curve = {1.5, 2.5};
    HeddleSpark program =
        HeddleSpark.of(
                "table = sum(curve)\nfn show(t) { return str((table, market.name, market.grid.dtype, market.grid[1], market.days, market.open)) }\nfn first(a, b) { return a }")
            .with("curve", curve)
            .with("market", new Market("é", new float[][] {{1}, {2}}, List.of(3, 4), true));
    curve[0] = 0;
    assertEquals(
        "(4.0, \"é\", f32, [2.0], [3, 4], true)",
        program.aggregate(range(1, 1, "id"), "show", "first").getAs("value"));
  }

  @Test
  void aGlobalIsBroadcastOnce() {
    SharedGlobal global = new SharedGlobal(JavaValues.pack("x", 1));
    assertSame(global.broadcast(SPARK.sparkContext()), global.broadcast(SPARK.sparkContext()));
  }

  @Test
  void partialResultsKeepTheirTypesAndOrder() {
    HeddleSpark program =
        HeddleSpark.of(
            """
            fn part(t) {
                return {ids: t.id[:1], order: str(t.id[0]), wraps: u8(200), small: i32(1), half: f16(0.5), z: c64(complex(1.0, 2.0)),
                    pair: (true, none), grid: [[1, 2], [3, 4]].T, rows: table({s: ("a",), on: [false]})}
            }
            fn join(a, b) {
                return {...a, ids: concat(a.ids, b.ids), order: f"({a.order} {b.order})", wraps: a.wraps + b.wraps, small: a.small + b.small}
            }
            fn count(t) { return (len(t), sum(t.id)) }
            fn closure(t) { return part }
            """);
    Row total = program.aggregate(range(5000, 2, "id"), "part", "join");
    assertEquals(
        "{'ids':[0,1000,2000,2500,3500,4500],'order':'(((0 1000) 2000) ((2500 3500) 4500))','wraps':176,'small':6,'half':0.5,"
            + "'z':{'real':1.0,'imag':2.0},'pair':{'_1':true,'_2':null},'grid':[[1,3],[2,4]],'rows':{'s':['a'],'on':[false]}}",
        total.json().replace('"', '\''));
    assertEquals(6, total.getInt(total.fieldIndex("small")));
    assertEquals(
        "[0,0]", program.aggregate(range(9, 2, "id").where("id < 0"), "count", "join").toString());
    assertFails(
        () -> program.aggregate(range(1, 1, "id"), "closure", "join"),
        "the result of `closure` holds");
  }
}
