package dev.heddle.spark;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URI;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.function.Executable;
import scala.Option;

/**
 * The one cluster of these tests: two executor processes of two cores, which get Heddle from the
 * one jar.
 */
final class Cluster {
  /**
   * Small, so that a partition has several batches, and no divisor of the batches that Spark reads.
   */
  static final int BATCH_ROWS = 1000;

  static final SparkSession SPARK =
      SparkSession.builder()
          .master("local-cluster[2,2,1024]")
          .config("spark.jars", "target/heddle-spark-all.jar")
          .config("spark.executor.extraClassPath", codeOf(Probes.class))
          .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
          .config("spark.files", "src/test/resources/units.hed")
          .config("spark.executor.cores", "2")
          .config(
              "spark.worker.resourcesFile",
              Path.of("src/test/resources/gpus.json").toAbsolutePath().toString())
          .config("spark.executor.resource.gpu.amount", "1")
          .config("spark.ui.enabled", "false")
          .config("spark.network.timeout", "10m")
          .config("spark.worker.timeout", "600")
          .config("spark.locality.wait", "0")
          .config("spark.task.maxFailures", "2")
          .config("spark.sql.shuffle.partitions", "2")
          .config("spark.sql.warehouse.dir", "target/warehouse")
          .config("spark.heddle.batchRows", BATCH_ROWS)
          .config("spark.heddle.cache", "off")
          .getOrCreate();

  private Cluster() {}

  private static String codeOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()))
        .toString();
  }

  static void awaitExecutors(int count) {
    wantExecutors(count);
    await(() -> SPARK.sparkContext().getExecutorIds().size() == count);
  }

  /** Spark then replaces lost executors only up to this number. */
  static void wantExecutors(int count) {
    SPARK
        .sparkContext()
        .requestTotalExecutors(count, 0, scala.collection.immutable.Map$.MODULE$.empty());
  }

  /** The test's own timeout ends it. */
  static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertDoesNotThrow(() -> Thread.sleep(50));
    }
  }

  static Dataset<Row> range(long rows, int partitions, String... columns) {
    return SPARK.range(0, rows, 1, partitions).selectExpr(columns);
  }

  static String text(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(Row::json).collect(Collectors.joining("\n"));
  }

  /** Runs an action with a property of the session set. */
  static void with(String key, String value, Runnable action) {
    Option<String> before = SPARK.conf().getOption(key);
    SPARK.conf().set(key, value);
    try {
      action.run();
    } finally {
      if (before.isDefined()) {
        SPARK.conf().set(key, before.get());
      } else {
        SPARK.conf().unset(key);
      }
    }
  }

  static void assertFails(Executable action, String... words) {
    String message = assertThrows(Exception.class, action).getMessage();
    for (String word : words) {
      assertTrue(message.contains(word), message);
    }
  }
}
