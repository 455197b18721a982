import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;

import dev.heddle.spark.HeddleSpark;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import org.apache.commons.io.FileUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.graalvm.polyglot.Source;
import scala.Tuple2;

/**
 * Heddle on Spark beside a Java UDF and Spark SQL, its memory, and its fixed costs. Arguments: the
 * rounds, and the rows if not 50 million. See docs/spark.md.
 */
public final class SideBySide {
  private static final StructType PRICE = StructType.fromDDL("price DOUBLE NOT NULL");
  private static final int TASKS = 200;

  private final SparkSession spark;
  private final Source source;
  private final HeddleSpark program;
  private final int rounds;
  private final LongAdder taskNanos = new LongAdder();

  /** A job's seconds on the clock and on the CPUs of its tasks, and its result. */
  private record Timing(double seconds, double cpu, double check) {
    Timing best(Timing other) {
      return new Timing(Math.min(seconds, other.seconds), Math.min(cpu, other.cpu), check);
    }
  }

  private SideBySide(SparkSession spark, int rounds) throws IOException {
    this.spark = spark;
    this.rounds = rounds;
    source = Source.newBuilder("heddle", SideBySide.class.getResource("options.hed")).build();
    program = HeddleSpark.of(source);
    spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onTaskEnd(SparkListenerTaskEnd end) {
                taskNanos.add(end.taskMetrics().executorCpuTime());
              }
            });
  }

  public static void main(String[] arguments) throws IOException {
    long rows = arguments.length > 1 ? Long.parseLong(arguments[1]) : 50_000_000;
    File folder = Files.createTempDirectory("heddle-options").toFile();
    // With a heap of one size, resident memory shows what lies outside it.
    try (SparkSession spark =
        SparkSession.builder()
            .master("local-cluster[2,1,2048]")
            .config("spark.executor.memory", "2g")
            .config("spark.executor.extraJavaOptions", "-Xms2g -XX:+AlwaysPreTouch")
            .config("spark.scheduler.minRegisteredResourcesRatio", "1")
            .config("spark.cores.max", "2")
            .config("spark.heddle.cache", "off")
            .getOrCreate()) {
      SideBySide benchmark =
          new SideBySide(spark, arguments.length > 0 ? Integer.parseInt(arguments[0]) : 3);
      benchmark.made(rows, 8).write().mode("overwrite").parquet(folder.getPath());
      benchmark.firstUse();
      Dataset<Row> options = spark.read().parquet(folder.getPath());
      benchmark.compare(options, rows, "from Parquet");
      benchmark.memory(folder.getPath(), rows);
      benchmark.fixedCosts();
      benchmark.compare(options.cache(), options.count(), "cached");
    } finally {
      FileUtils.deleteDirectory(folder);
    }
  }

  private Dataset<Row> made(long rows, int partitions) {
    return spark
        .range(0, rows, 1, partitions)
        .selectExpr("5 + 25 * rand(1) AS s", "1 + 99 * rand(2) AS k", "0.25 + 9.75 * rand(3) AS t");
  }

  private static double cnd(double d) {
    double k = 1.0 / (1.0 + 0.2316419 * Math.abs(d));
    double p =
        k
            * (0.31938153
                + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    double w = 0.39894228 * Math.exp(-0.5 * d * d) * p;
    return d > 0 ? 1.0 - w : w;
  }

  private static double price(double s, double k, double t) {
    double v = 0.3 * Math.sqrt(t);
    double d = (Math.log(s / k) + 0.065 * t) / v;
    return s * cnd(d) - k * Math.exp(-0.02 * t) * cnd(d - v);
  }

  private static Dataset<Row> withCnd(Dataset<Row> rows, String d) {
    String p =
        "q * (0.31938153D + q * (-0.356563782D + q * (1.781477937D + q * (-1.821255978D + q * 1.330274429D))))";
    return rows.withColumn("q", expr("1D / (1D + 0.2316419D * abs(#))".replace("#", d)))
        .withColumn("w", expr("0.39894228D * exp(-0.5D * # * #) * ".replace("#", d) + p))
        .withColumn("cnd_" + d, expr("if(" + d + " > 0, 1D - w, w)"));
  }

  private static Dataset<Row> inSql(Dataset<Row> options) {
    Dataset<Row> terms =
        options
            .withColumn("v", expr("0.3D * sqrt(t)"))
            .withColumn("d", expr("(ln(s / k) + 0.065D * t) / v"))
            .withColumn("e", expr("d - v"));
    return withCnd(withCnd(terms, "d"), "e")
        .selectExpr("s * cnd_d - k * exp(-0.02D * t) * cnd_e AS price");
  }

  private static double sum(Dataset<Row> rows, String term) {
    return rows.selectExpr("sum(" + term + ")").first().getDouble(0);
  }

  private double priced(HeddleSpark by, Dataset<Row> options) {
    return sum(by.map(options, "price", PRICE), "price");
  }

  private Timing timed(DoubleSupplier job) {
    takeTaskSeconds();
    long start = System.nanoTime();
    double check = job.getAsDouble();
    double seconds = (System.nanoTime() - start) / 1e9;
    return new Timing(seconds, takeTaskSeconds(), check);
  }

  /** The CPU time of the tasks that have ended since the last call. */
  private double takeTaskSeconds() {
    try {
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      throw new IllegalStateException(e);
    }
    return taskNanos.sumThenReset() / 1e9;
  }

  /** The jobs take turns. One more round comes first, to warm up, and the best counts. */
  private Map<String, Timing> best(Map<String, DoubleSupplier> jobs) {
    Map<String, Timing> best = new LinkedHashMap<>();
    for (int round = 0; round <= rounds; round++) {
      jobs.forEach((name, job) -> best.merge(name, timed(job), Timing::best));
    }
    return best;
  }

  /** It must come before any other use of Heddle on the executors. */
  private void firstUse() {
    Dataset<Row> few = made(2000, 2);
    sum(few, "s");
    program.map(few, "price", PRICE);
    Timing first = timed(() -> priced(program, few));
    Map<String, Timing> later =
        best(
            Map.of(
                "same",
                () -> priced(program, few),
                "new",
                () -> priced(HeddleSpark.of(source), few)));
    System.out.printf("%-44s%12s%12s%n", "ms", "clock", "CPU");
    cost("an executor's first task, over a later one", first, later.get("same"), 2);
    cost("a new program, over a known one", later.get("new"), later.get("same"), 2);
  }

  /** What each of so many things takes of one core, when two cores share them. */
  private static void cost(String name, Timing with, Timing without, int count) {
    System.out.printf(
        "%-44s%12.3f%12.3f%n",
        name,
        2e3 * (with.seconds - without.seconds) / count,
        1e3 * (with.cpu - without.cpu) / count);
  }

  private void compare(Dataset<Row> options, long rows, String origin) {
    UDF3<Double, Double, Double, Double> java = SideBySide::price;
    MapPartitionsFunction<Row, Row> identity = each -> each;
    StructType schema = options.schema();
    String all = "s + k + t";
    Map<String, DoubleSupplier> jobs = new LinkedHashMap<>();
    jobs.put("Black-Scholes, Heddle", () -> priced(program, options));
    jobs.put(
        "Black-Scholes, Java UDF",
        () ->
            sum(
                options.select(
                    udf(java, DataTypes.DoubleType)
                        .apply(col("s"), col("k"), col("t"))
                        .as("price")),
                "price"));
    jobs.put("Black-Scholes, Spark SQL", () -> sum(inSql(options), "price"));
    jobs.put(
        "Black-Scholes, Heddle's aggregate",
        () -> program.aggregate(options, "total", "add").getDouble(0));
    jobs.put("Identity, Heddle", () -> sum(program.map(options, "same", schema), all));
    jobs.put(
        "Identity, mapPartitions",
        () -> sum(options.mapPartitions(identity, Encoders.row(schema)), all));
    jobs.put("Identity, the scan alone", () -> sum(options, all));
    System.out.printf(
        "%n%-36s%10s%16s%16s%n", rows + " rows " + origin, "s", "over Heddle's", "CPU ns a row");
    Map<String, Timing> firsts = new TreeMap<>();
    best(jobs)
        .forEach((name, own) -> {
          Timing heddle = firsts.computeIfAbsent(name.split(",")[0], _ -> own);
          if (!(Math.abs(own.check / heddle.check - 1) < 1e-9)) {
            throw new AssertionError(name + " gives " + own.check + ", not " + heddle.check);
          }
          System.out.printf(
              "%-36s%10.2f%16.2f%16.1f%n",
              name, own.seconds, own.seconds / heddle.seconds, 1e9 * own.cpu / rows);
        });
  }

  /** The same files are read once and ten times. */
  private void memory(String folder, long rows) {
    System.out.printf(
        "%n%-14s%8s  %s%n",
        "rows", "s", "each executor's peak of resident memory, and its live heap, in MiB");
    for (int copies : List.of(1, 10)) {
      Dataset<Row> options =
          Collections.nCopies(copies, spark.read().parquet(folder)).stream()
              .reduce(Dataset::union)
              .orElseThrow();
      onExecutors(true);
      Timing timing = timed(() -> priced(program, options));
      System.out.printf("%-14d%8.2f  %s%n", copies * rows, timing.seconds, onExecutors(false));
    }
  }

  private Map<String, String> onExecutors(boolean resetsPeak) {
    return new TreeMap<>(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(Collections.nCopies(8, 0), 8)
            .mapToPair(_ -> new Tuple2<>(SparkEnv.get().executorId(), ownMemory(resetsPeak)))
            .collectAsMap());
  }

  private static String ownMemory(boolean resetsPeak) throws IOException {
    System.gc();
    if (resetsPeak) {
      Files.writeString(Path.of("/proc/self/clear_refs"), "5");
    }
    String peak =
        Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
    Runtime jvm = Runtime.getRuntime();
    return (Long.parseLong(peak) >> 10) + " and " + ((jvm.totalMemory() - jvm.freeMemory()) >> 20);
  }

  private void fixedCosts() {
    Dataset<Row> tiny = made(TASKS, TASKS);
    int rows = 1_000_000;
    Dataset<Row> some = made(rows, 2);
    Map<String, DoubleSupplier> jobs = new LinkedHashMap<>();
    jobs.put("bare", () -> tiny.collectAsList().size());
    jobs.put("map", () -> program.map(tiny, "price", PRICE).collectAsList().size());
    jobs.put("aggregate", () -> program.aggregate(tiny, "total", "add").getLong(1));
    for (int size : List.of(100, 65_536)) {
      jobs.put(
          "batches of " + size,
          () -> {
            spark.conf().set("spark.heddle.batchRows", size);
            return priced(program, some);
          });
    }
    Map<String, Timing> best = best(jobs);
    System.out.printf("%n%-44s%12s%12s%n", "ms", "clock", "CPU");
    for (String name : List.of("bare", "map", "aggregate")) {
      cost("a task of one row, " + name, best.get(name), new Timing(0, 0, 0), TASKS);
    }
    cost(
        "a batch",
        best.get("batches of 100"),
        best.get("batches of 65536"),
        rows / 100 - rows / 65_536);
  }
}
