package dev.heddle.spark;

import static dev.heddle.spark.Cluster.SPARK;
import static dev.heddle.spark.Cluster.assertFails;
import static dev.heddle.spark.Cluster.range;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.resource.ResourceProfileBuilder;
import org.apache.spark.resource.TaskResourceRequests;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Contexts, resources, errors and kills on the executors. */
class ExecutorsTest {
  private static final StructType X = StructType.fromDDL("x DOUBLE");

  private static final String BUSY =
      """
      kernel churn[i](write x: [n]) { for k in range(20000) { x[i] = sqrt(f64(i + k)) } }
      fn busy(t) { x = zeros(len(t)); churn(x); return table({x: x}) }
      """;

  private static JavaRDD<Row> on(TaskResourceRequests resources, Dataset<Row> rows) {
    return rows.javaRDD().withResources(new ResourceProfileBuilder().require(resources).build());
  }

  @Test
  void anExecutorKeepsOneContextAndCompilesOnce() {
    Cluster.awaitExecutors(2);
    HeddleSpark program =
        HeddleSpark.of(
            """
            loaded = clock()
            kernel third[i](read id: [n], write x: [n]) { x[i] = id[i] / 3 }
            fn f(t) { x = zeros(len(t)); third(t.id, x); return table({x: x, loaded: full(len(t), loaded)}) }
            """);
    Supplier<Dataset<Row>> job =
        () -> program.map(range(8000, 8, "id"), "f", X.add("loaded", "double"));
    Supplier<Map<String, Long>> compilations =
        () ->
            Probes.after(job.get().javaRDD()).stream()
                .collect(
                    Collectors.toMap(
                        Probes.Report::executor, Probes.Report::compilations, Math::max));
    Cluster.with(
        "spark.heddle.compile",
        "never",
        () -> {
          Map<String, Long> first = compilations.get();
          assertEquals(2, first.size());
          assertFalse(first.containsValue(0L));
          assertEquals(first, compilations.get());
          assertEquals(2, job.get().union(job.get()).select("loaded").distinct().count());
        });
  }

  @Test
  void aTaskUsesTheCoresAndTheGpuThatItWasGiven() {
    Dataset<Row> rows = HeddleSpark.of(BUSY).map(range(1000, 1, "id"), "busy", X);
    Probes.Report plain = Probes.after(rows.javaRDD()).getFirst();
    assertFalse(plain.hasWorkers());
    assertEquals(0, plain.bytesToGpu());
    assertTrue(
        Probes.after(on(new TaskResourceRequests().cpus(2), rows.select("x")))
            .getFirst()
            .hasWorkers());

    Dataset<Row> few =
        HeddleSpark.of("kernel k[i](rw x: [n]) { x[i] += 1 }\nfn f(t) { k(t.x); return t }")
            .map(range(9, 1, "id / 1 AS x"), "f", X);
    JavaRDD<Row> withGpu = on(new TaskResourceRequests().cpus(1).resource("gpu", 1), few);
    try {
      assertTrue(Probes.after(withGpu).getFirst().bytesToGpu() > 0);
      assertEquals(9.0, withGpu.collect().getLast().getDouble(0));
    } catch (Exception e) {
      // The GPU that the workers offer is not there, and the task must not use the CPU instead.
      assertFalse(Boolean.getBoolean("heddle.requireGpu"), e::toString);
      assertTrue(e.getMessage().contains("the `cuda` backend is not available"), e::toString);
    }
  }

  @Test
  void anErrorCarriesHeddlesReport() {
    HeddleSpark program =
        HeddleSpark.of(
            "kernel next[i](rw id: [n]) {\n    id[i] = id[i + 1]\n}\nfn f(t) { next(t.id); return t }");
    Dataset<Row> rows = range(1, 1, "id");
    Throwable cause =
        assertThrows(SparkException.class, () -> program.map(rows, "f", rows.schema()).collect())
            .getCause();
    String report = assertInstanceOf(ProgramException.class, cause).getMessage();
    assertTrue(
        report.startsWith("program.hed:2:13: error: index 1 is out of bounds")
            && report.contains("2 |     id[i] = id[i + 1]"),
        report);
    assertFalse(report.contains("batches.hed"), report);
  }

  @Test
  void killingATaskStopsItsKernel(@TempDir Path folder) {
    Path started = folder.resolve("started.txt");
    HeddleSpark program =
        HeddleSpark.of(
                """
                kernel spin[i](rw x) { while x[0] >= 0 { x[0] = (x[0] + 1) % 7 } }
                fn f(t) { spin[1](t.id - 9); write_text(started, ""); spin[1](t.id); return t }
                """)
            .with("started", started.toString());
    Dataset<Row> rows = range(1, 1, "id");
    CompletableFuture<Void> job =
        CompletableFuture.runAsync(() -> {
          // Spark then only sets the task's flag, and does not interrupt its thread.
          SPARK.sparkContext().setJobGroup("endless", "", false);
          program.map(rows, "f", rows.schema()).javaRDD().collect();
        });
    Cluster.await(() -> Files.exists(started) || job.isDone());
    SPARK.sparkContext().cancelJobGroup("endless");
    assertFails(job::join, "cancelled");
    // The scheduler counts a task until its thread has ended it.
    Cluster.await(() ->
        ((TaskSchedulerImpl) SPARK.sparkContext().taskScheduler())
            .taskIdToTaskSetManager()
            .isEmpty());
  }

  @Test
  void anImportIsFoundAmongSparksFiles(@TempDir Path folder) throws IOException {
    assertEquals(12.0, importing(folder, "units.hed").first().getDouble(0));
    assertFails(importing(folder, "unsent.hed")::first, "cannot import \"unsent.hed\"", "--files");
  }

  private static Dataset<Row> importing(Path folder, String name) throws IOException {
    Files.copy(Path.of("src/test/resources/units.hed"), folder.resolve(name));
    String program =
        "\uFEFFimport \"" + name + "\"\r\nfn f(t) { return table({x: t.id + DOZEN}) }\r\n";
    return HeddleSpark.of(Files.writeString(folder.resolve("main.hed"), program))
        .map(range(1, 1, "id"), "f", X);
  }
}
