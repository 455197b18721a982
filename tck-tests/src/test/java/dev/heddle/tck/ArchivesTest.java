package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code .npz} and {@code .safetensors} files, and {@code mmap}. */
class ArchivesTest extends InFolder {
  private static final String RECORD =
      "{bytes: u8([1, 2, 3]), m: f32([[1, 2], [3, 4]]).T, z: c64([1j]), h: bf16([0.5]), on: [true], n: 7, none_: zeros((0, 2))}";

  private Run run(String option, String code) {
    return Run.heddle(option, "-e", code, folder + "/");
  }

  private void safetensors(String header, int bytes) throws IOException {
    byte[] text = header.getBytes(StandardCharsets.UTF_8);
    Files.write(
        folder.resolve("a.safetensors"),
        ByteBuffer.allocate(8 + text.length + bytes)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(text.length)
            .put(text)
            .array());
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.npz", "a.safetensors"})
  void aRecordLoadsAsItWasSaved(String name) {
    heddle.eval("save(\"" + name + "\", " + RECORD + ")");
    assertEquals(heddle.show(RECORD), heddle.show("load(\"" + name + "\")"));
    assertEquals("bf16", heddle.show("load(\"" + name + "\").h.dtype"));
  }

  @Test
  void numpyReadsAndWritesArchives() throws IOException, InterruptedException {
    heddle.eval("save(\"own.npz\", {x: [1.5, 2], n: 3})");
    String script =
        """
        import sys, numpy as np
        own = np.load(sys.argv[1] + "/own.npz")
        np.savez(sys.argv[1] + "/plain.npz", own["x"] * own["n"])
        np.savez_compressed(sys.argv[1] + "/small.npz", **{"a.b": np.asfortranarray([[1, 2], [3, 4]], ">i2")})
        """;
    Tools.run("python3", "-c", script, folder.toString());
    assertEquals(
        "({arr_0: [4.5, 6.0]}, [[1, 2], [3, 4]])",
        heddle.show("(load(\"plain.npz\"), load(\"small.npz\")[\"a.b\"])"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.npz", "a.safetensors", "a.jpg"})
  void aDamagedFileIsAnErrorOfTheProgram(String name) throws IOException {
    heddle.eval(
        "save(\""
            + name
            + "\", "
            + (name.endsWith("jpg") ? "u8(reshape(arange(900), (30, 10, 3)))" : RECORD)
            + ")");
    byte[] whole = Files.readAllBytes(folder.resolve(name));
    for (int at = 0; at < whole.length - 2; at += 3) {
      Files.write(folder.resolve(name), Arrays.copyOf(whole, at));
      assertFalse(heddle.loads(name), "cut at " + at);
      byte[] changed = whole.clone();
      changed[at] ^= (byte) (at | 0x41);
      Files.write(folder.resolve(name), changed);
      var _ = heddle.loads(name);
    }
  }

  @Test
  void claimsPastTheLimitAreRefusedFirst() throws IOException {
    heddle.eval("save(\"a.npy\", zeros(100000))");
    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(folder.resolve("a.npz")))) {
      for (String name : List.of("a.npy", "b.npy")) {
        zip.putNextEntry(new ZipEntry(name));
        Files.copy(folder.resolve("a.npy"), zip);
      }
    }
    String report = run("--max-memory=1M", "load(args[0] + \"a.npz\")").err();
    assertTrue(
        report.contains("its arrays take 1600256 bytes, and the limit on memory is"), report);
    safetensors("{\"a\":{\"dtype\":\"F64\",\"shape\":[99999999999],\"data_offsets\":[0,8]}}", 8);
    heddle.assertRefused(
        "load(\"a.safetensors\")", "\"a\" of shape (99999999999,) cannot lie in bytes 0 to 8");
    String one = "{\"dtype\":\"U8\",\"shape\":[8],\"data_offsets\":[0,8]}";
    safetensors("{\"a\":" + one + ",\"b\":" + one + "}", 8);
    heddle.assertRefused("load(\"a.safetensors\")", "cannot lie in bytes");
    safetensors(
        "{\"__metadata__\":{\"k\":\"v\"},\"a\":{\"dtype\":\"F8_E4M3\",\"shape\":[8],\"data_offsets\":[0,8]}}",
        8);
    heddle.assertRefused("load(\"a.safetensors\")", "has the type \"F8_E4M3\"");
  }

  @Test
  void aMappedFileIsReadOnlyAndCountsForNoMemory() {
    heddle.eval(
        "save(\"a.npy\", reshape(arange(400000), (2, -1))); save(\"a.safetensors\", "
            + RECORD
            + ")");
    String code =
        """
        a = load(args[0] + "a.npy", mmap=true)
        save(args[0] + "a.npy", [1])
        print(sum(a), a[1, 0], load(args[0] + "a.safetensors", mmap=true))
        a[0, 0] = 1
        """;
    Run run = run("--max-memory=1M", code);
    assertEquals("79999800000 200000 " + heddle.show(RECORD) + "\n", run.out());
    assertTrue(run.err().contains("read-only"), run.err());
    heddle.assertRefused("load(\"a.npy\", mmap=true)", "needs a context with native access");
  }
}
