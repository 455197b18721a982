package dev.heddle.spark;

import static dev.heddle.spark.Cluster.SPARK;
import static dev.heddle.spark.Cluster.assertFails;
import static dev.heddle.spark.Cluster.range;
import static dev.heddle.spark.Cluster.text;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Spark's columns are in a table, and back. */
class ColumnTypesTest {
  private static final HeddleSpark PROGRAM =
      HeddleSpark.of(
          """
          fn same(t) { return t }
          fn sizes(t) { return table({rows: [len(t)]}) }
          fn kinds(t) {
              shown = list()
              for name in fields(t) { push(shown, name == "s" ? t.s[1] : f"{t[name].dtype}{t[name].shape[1:]}") }
              return table({kind: tuple(shown)})
          }
          fn repeated(t) { return table({id: repeat(t.id[t.id >= 1500], 3), unused: ones(3 * len(t[t.id >= 1500]))}) }
          fn doubled(t) { return table({v: 2 * t.v, u: u8(t.v[:, 0]), h: f16(t.v)}) }
          fn number(t) { return 1 }
          """);

  private static Dataset<Row> all() {
    return range(
        2500,
        1,
        "id",
        "id % 3 = 0 AS on",
        "tinyint(id % 99) AS b",
        "smallint(id) AS h",
        "int(-id) AS `an int`",
        "float(id / 8) AS f",
        "id / 3 AS d",
        "concat('né😀', id) AS s",
        "date_from_unix_date(int(id)) AS day",
        "timestamp_micros(id) AS at",
        "array(float(id), 2F) AS a",
        "array(array(id, 1), array(2, 3), array(4, -id)) AS m",
        "array(id > 7) AS flags");
  }

  private static Dataset<Row> saved(Dataset<Row> rows, Path folder) {
    rows.write().mode("overwrite").parquet(folder.toString());
    return SPARK.read().parquet(folder.toString());
  }

  private static String column(Dataset<Row> rows) {
    return rows.collectAsList().stream()
        .map(row -> String.valueOf(row.get(0)))
        .collect(Collectors.joining(" "));
  }

  @Test
  void everyTypeComesBackFromRowsAndFromParquet(@TempDir Path folder) {
    String wanted = text(all());
    assertEquals(wanted, text(PROGRAM.map(all(), "same", all().schema())));
    Dataset<Row> parquet = saved(all(), folder);
    Cluster.with(
        "spark.sql.parquet.columnarReaderBatchSize",
        "768",
        () -> {
          assertEquals(wanted, text(PROGRAM.map(parquet, "same")));
          assertEquals("1000 1000 500", column(PROGRAM.map(parquet.select("d"), "sizes")));
        });
    assertEquals(
        "i64() bool() i8() i16() i32() f32() f64() né😀1 i32() i64() f32(2,) i64(3, 2) bool(1,)",
        column(PROGRAM.map(parquet.limit(2), "kinds")));
  }

  @Test
  void aBatchIsBoundedInBytesHoweverItsRowsArrive(@TempDir Path folder) {
    Dataset<Row> rows = range(30, 1, "id", "repeat('x', if(id = 12, 500, 2)) AS s");
    Cluster.with(
        "spark.heddle.batchBytes",
        "100",
        () -> {
          assertEquals("10 3 10 7", column(PROGRAM.map(rows, "sizes")));
          assertEquals("10 3 10 7", column(PROGRAM.map(saved(rows, folder), "sizes")));
          assertEquals(
              "1 1", column(PROGRAM.map(range(2, 1, "sequence(1, 100) AS wide"), "sizes")));
        });
  }

  @Test
  void vectorsAreDenseInBothDirections(@TempDir Path folder) {
    StructType schema = new StructType().add("v", SQLDataTypes.VectorType());
    Dataset<Row> rows =
        SPARK
            .createDataFrame(
                List.of(
                    RowFactory.create(Vectors.dense(1, 2, 3)),
                    RowFactory.create(Vectors.sparse(3, new int[] {1}, new double[] {5}))),
                schema)
            .coalesce(1);
    for (Dataset<Row> given : List.of(rows, saved(rows, folder))) {
      Dataset<Row> result = PROGRAM.map(given, "doubled");
      assertEquals(
          "v:vector,u:smallint,h:array<float>",
          result.schema().simpleString().replaceAll("^struct<|>$", ""));
      assertEquals("[2.0,4.0,6.0] [0.0,10.0,0.0]", column(result));
    }
  }

  @Test
  void aResultMayHaveAnyLength() {
    Row row =
        PROGRAM
            .map(range(2000, 1, "id"), "repeated", StructType.fromDDL("id INT"))
            .selectExpr("count(*)", "min(id)", "max(id)")
            .first();
    assertEquals("[1500,1500,1999]", row.toString());
    assertEquals("", column(PROGRAM.map(range(0, 1, "id"), "same")));
  }

  @Test
  void aNullIsNanOrAnErrorThatNamesItsColumn(@TempDir Path folder) {
    Dataset<Row> rows =
        range(
            1200,
            1,
            "if(id = 1, null, 0.5D) AS x",
            "array(if(id = 1, null, 1F)) AS a",
            "if(id = 1100, null, 7) AS n");
    for (Dataset<Row> given : List.of(rows, saved(rows, folder))) {
      assertEquals(
          "{\"x\":0.5,\"a\":[1.0]}\n{\"x\":\"NaN\",\"a\":[\"NaN\"]}",
          text(PROGRAM.map(given.drop("n"), "same").limit(2)));
      assertFails(
          () -> PROGRAM.map(given, "same").count(), "`n` has a null in row 1100 of partition 0");
    }
    assertFails(
        () -> PROGRAM.map(range(2, 1, "if(id = 1, null, 'a') AS s"), "same"),
        "`s` has a null in row 1");
    assertFails(
        () -> PROGRAM.map(range(2, 1, "sequence(0, id) AS a"), "same"),
        "`a` has 2 elements in row 1",
        "but 1 before");
  }

  @Test
  void aResultThatDoesNotFitTheSchemaSaysWhy() {
    Dataset<Row> rows = range(300, 1, "id", "id / 2 AS x", "'a' AS s");
    Map.of(
            "y INT", "the schema has the column `y`, but `same` gives (\"id\", \"x\", \"s\")",
            "id TINYINT",
                "the column `id` from `same` does not fit the schema's TINYINT: it holds 128",
            "x INT", "the column `x` from `same` does not fit the schema's INT",
            "x ARRAY<DOUBLE>", "it is an array of f64 and rank 1",
            "s DOUBLE", "it holds strings")
        .forEach((schema, words) ->
            assertFails(
                () -> PROGRAM.map(rows, "same", StructType.fromDDL(schema)).collect(), words));
    assertFails(() -> PROGRAM.map(rows, "number"), "`number` must give a table");
  }
}
