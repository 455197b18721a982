package dev.heddle.spark;

import java.io.File;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Row;

/** Code that tests run on the executors. It can use only Spark and the JDK there. */
final class Probes {
  private Probes() {}

  /** What a task's executor had done when the task had read all its rows. */
  record Report(String executor, long compilations, long bytesToGpu, boolean hasWorkers)
      implements Serializable {}

  static List<Report> after(JavaRDD<Row> rows) {
    return rows.mapPartitions(
            partition -> {
              partition.forEachRemaining(_ -> {});
              boolean hasWorkers =
                  Thread.getAllStackTraces().keySet().stream()
                      .anyMatch(thread -> thread.getName().startsWith("heddle-worker"));
              return List.of(
                      new Report(
                          SparkEnv.get().executorId(),
                          total("Compilations"),
                          total("BytesToGpu"),
                          hasWorkers))
                  .iterator();
            })
        .collect();
  }

  private static long total(String attribute) throws JMException {
    return (Long)
        ManagementFactory.getPlatformMBeanServer()
            .getAttribute(new ObjectName("dev.heddle:type=Heddle"), attribute);
  }

  /** Ends the process of the first executor that reads this row, and leaves the file. */
  static FilterFunction<Row> haltAt(long id, Path file) {
    String name = file.toString();
    return row -> {
      if (row.getLong(0) == id && new File(name).createNewFile()) {
        Runtime.getRuntime().halt(1);
      }
      return true;
    };
  }
}
