package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The modules for this processor compile to vector code for others too. Nothing runs there. */
class OtherProcessorsTest {
  @ParameterizedTest
  @CsvSource({
    "aarch64-unknown-linux-gnu, neoverse-n1, .4s",
    "x86_64-unknown-linux-gnu, x86-64-v4, %zmm",
    "x86_64-unknown-linux-gnu, x86-64-v3, %ymm",
  })
  void compilesFor(String triple, String cpu, String register, @TempDir Path dump)
      throws IOException {
    Run run =
        Run.heddle(
            "--backend=cpu",
            "--dump",
            dump.toString(),
            "-e",
            """
            kernel stream[i](read a: [n], write b) { if 0 < i < n - 1 { b[i] = exp(a[i - 1] * a[i + 1]) } }
            kernel product[r, c](read a, read b, write out) {
                s = f32(0)
                for k in range(len(b)) { s += a[r, k] * b[c, k] }
                out[r, c] = s
            }
            kernel escape[i](rw x) { while x[i] < 100 { x[i] = x[i] * 1.5 } }
            stream(zeros(1 << 23, f32), zeros(1 << 23, f32))
            product(zeros((200, 200), f32), zeros((200, 200), f32), zeros((200, 200), f32))
            escape(ones(99, f32))
            """);
    assertTrue(run.err().isEmpty(), run.err());
    for (String kernel : List.of("stream", "product", "escape")) {
      Job job =
          new Job(
              Files.readString(dump.resolve(kernel + ".1.ll")), new Machine(triple, cpu, ""), true);
      String assembly = new String(job.run(Compilation::assembly), StandardCharsets.UTF_8);
      // Lanes that walk along rows are only eight.
      assertTrue(
          assembly.contains(kernel.equals("product") ? register.replace('z', 'y') : register),
          kernel);
      assertFalse(assembly.matches("(?s).*\t(call|callq|bl)\t.*"), kernel + " calls a library");
    }
  }
}
