import dev.heddle.spark.HeddleSpark;
import java.io.IOException;
import java.util.Locale;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.graalvm.polyglot.Source;

/**
 * k-means on Spark: {@code integrations/spark/submit examples/kmeans/KMeans.java [POINTS]}. It
 * prints the same on any cluster.
 */
public final class KMeans {
  private static final int CLUSTERS = 5;
  private static final int PARTITIONS = 8;
  private static final int MOST_STEPS = 20;

  private KMeans() {}

  public static void main(String[] arguments) throws IOException {
    long count = arguments.length > 0 ? Long.parseLong(arguments[0]) : 1_000_000;
    Source source = Source.newBuilder("heddle", KMeans.class.getResource("kmeans.hed")).build();
    try (SparkSession spark = SparkSession.builder().appName("k-means").getOrCreate()) {
      HeddleSpark start = HeddleSpark.of(source).with("k", CLUSTERS).with("last", null);
      Dataset<Row> ids = spark.range(0, count, 1, PARTITIONS).toDF();
      Dataset<Row> points =
          start.map(ids, "scatter_points", StructType.fromDDL("point ARRAY<DOUBLE>")).cache();

      Row last = null;
      for (int step = 1; step <= MOST_STEPS; step++) {
        Row tally = start.with("last", last).aggregate(points, "tally", "add");
        System.out.printf(
            Locale.ROOT,
            "step %d: mean squared distance %.3f, sizes %s%n",
            step,
            tally.<Double>getAs("cost") / count,
            tally.getList(tally.fieldIndex("counts")));
        if (tally.equals(last)) {
          break;
        }
        last = tally;
      }
    }
  }
}
