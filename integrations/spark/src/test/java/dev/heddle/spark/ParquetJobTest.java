package dev.heddle.spark;

import static dev.heddle.spark.Cluster.SPARK;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar's main class, on the tests' cluster. */
class ParquetJobTest {
  @TempDir Path folder;

  private String file(String name) {
    return folder.resolve(name).toString();
  }

  private String run(String program, String function, String... options) {
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ParquetJob.run(
            Stream.concat(
                    Stream.of(file(program), function, file("in"), file("out")), Stream.of(options))
                .toList(),
            new PrintStream(errors, true, StandardCharsets.UTF_8));
    return status == 0
        ? Cluster.text(SPARK.read().parquet(file("out")))
        : status + " " + errors.toString(StandardCharsets.UTF_8);
  }

  private static void assertStarts(String start, String found) {
    assertTrue(found.startsWith(start), found);
  }

  @Test
  void aFileRunsFromParquetToParquet() throws IOException {
    Cluster.range(2, 1, "id", "1.5 AS cost").write().parquet(file("in"));
    Files.writeString(
        folder.resolve("p.hed"),
        "fn half(t) { return table({...t, half: t.id / 2}) }\nfn top(t) { return {most: max(t.id)} }\nfn last(a, b) { return b }\nfn bad(t) { return t.di }");
    assertStarts("1 heddle: the column `cost` is DECIMAL", run("p.hed", "half"));
    assertEquals(
        "{\"id\":0,\"half\":0.0}\n{\"id\":1,\"half\":0.5}", run("p.hed", "half", "--columns=id"));
    assertStarts("1 heddle: [PATH_ALREADY_EXISTS]", run("p.hed", "half", "--columns=id"));
    assertStarts(
        "1 p.hed:4:", run("p.hed", "bad", "--columns", "id", "--schema", "id INT", "--overwrite"));
    assertEquals(
        "{\"most\":1}", run("p.hed", "top", "--columns=id", "--combine=last", "--overwrite"));
    assertStarts("1 heddle: there is no file", run("q.hed", "half"));
    assertStarts("2 heddle: cannot use --shema", run("p.hed", "half", "--shema"));
  }
}
