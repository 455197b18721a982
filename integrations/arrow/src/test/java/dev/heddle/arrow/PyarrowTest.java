package dev.heddle.arrow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of another implementation of Arrow. */
class PyarrowTest extends ArrowFixture {
  private static final String MOMENTS =
      """
      kernel weigh[i](read t, write moment) { moment[i] = t.mass[i] * f64(t.pos[i]) }

      fn moments(t) {
          moment = zeros(t.pos.shape)
          weigh[len(t)](t, moment)
          return table({...t, moment: moment})
      }
      moments
      """;

  private static String python(String... arguments) throws Exception {
    Process process =
        new ProcessBuilder(Stream.concat(Stream.of("python3"), Stream.of(arguments)).toList())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return process.waitFor() == 0 ? output : "failed: " + output;
  }

  private static boolean hasPyarrow() throws Exception {
    try {
      return python("-c", "import pyarrow").isEmpty();
    } catch (IOException e) {
      return false;
    }
  }

  @Test
  void aFileGoesThroughAKernelAndBack(@TempDir Path folder) throws Exception {
    assumeTrue(Boolean.getBoolean("heddle.requireTools") || hasPyarrow(), "python3 has no pyarrow");
    Path in = folder.resolve("in.arrow");
    Path out = folder.resolve("out.arrow");
    assertEquals("", python("src/test/python/exchange.py", "write", in.toString()));
    Value moments = eval(MOMENTS);
    try (ArrowFileReader reader = new ArrowFileReader(FileChannel.open(in), allocator);
        VectorSchemaRoot written = result(moments, reader.getVectorSchemaRoot());
        ArrowFileWriter writer =
            new ArrowFileWriter(
                written,
                null,
                FileChannel.open(out, StandardOpenOption.CREATE, StandardOpenOption.WRITE))) {
      while (reader.loadNextBatch()) {
        try (VectorSchemaRoot result = result(moments, reader.getVectorSchemaRoot());
            ArrowRecordBatch batch = new VectorUnloader(result).getRecordBatch()) {
          new VectorLoader(written).load(batch);
          writer.writeBatch();
        }
      }
    }
    assertEquals("995 rows\n", python("src/test/python/exchange.py", "check", out.toString()));
  }

  private VectorSchemaRoot result(Value function, VectorSchemaRoot batch) {
    try (ArrowView view = arrow.view(batch)) {
      return arrow.toRoot(function.execute(view.table()), allocator);
    }
  }
}
