package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code .npy} files, to and from NumPy itself. */
class NpyTest extends InFolder {
  private static final int HEADERS = Integer.getInteger("heddle.npyMutations", 400);
  private static final String TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64";

  @Test
  void numpyAndHeddleReadEachOther() throws Exception {
    String cases =
        """
        def cases():
            for name in "%s".split():
                kind = np.dtype(bool if name == "bool" else name[0] + str(int(name[1:]) // 8))
                a = ((np.arange(24) - 5) * 1021).reshape(2, 3, 4).astype(kind)
                for version in 1, 2, 3:
                    for order in "<", ">":
                        for layout in "CF":
                            yield name, version, a.astype(kind.newbyteorder(order), order=layout)
        """
            .formatted(TYPES);
    numpy(
        cases
            + """
            for k, (name, version, a) in enumerate(cases()):
                with open(f"{k}.npy", "wb") as file:
                    np.lib.format.write_array(file, a, (version, 0))
            """);
    int count = 0;
    for (String type : TYPES.split(" ")) {
      String expected = heddle.show("reshape(" + type + "((arange(24) - 5) * 1021), (2, 3, 4))");
      for (int k = 0; k < 12; k++, count++) {
        heddle.eval("a = load(\"%s.npy\"); save(\"%<s.out.npy\", a.T[::-1, 1:])".formatted(count));
        assertEquals(type + expected, heddle.show("a.dtype") + heddle.show("a"), "file " + count);
      }
    }
    assertEquals(
        count + "\n",
        numpy(
            cases
                + """
                same = 0
                for k, (name, version, a) in enumerate(cases()):
                    b = np.load(f"{k}.out.npy")
                    same += b.dtype == a.dtype.newbyteorder("<") and np.array_equal(b, a.T[::-1, 1:])
                print(same)
                """));
  }

  @Test
  void largeEmptyAndSingleValuesTravelToo() throws Exception {
    numpy(
        """
        a = np.arange(211 * 307 * 3.0).reshape(211, 307, 3)
        np.save("large.npy", np.asfortranarray(a.astype(">f8")))
        np.save("empty.npy", np.zeros((0, 3), "i2"))
        np.save("scalar.npy", np.float32(2.5))
        np.save("bools.npy", np.array([0, 1, 2, 255], "u1").view(bool))
        np.savetxt("table.csv", a[:40, :, 1] / 7, delimiter=",", header="made by NumPy")
        """);
    heddle.eval(
        """
        save("large.npy", load("large.npy"))
        save("empty.npy", load("empty.npy"))
        save("table.csv", load("table.csv"))
        """);
    assertEquals("(2.5, f32)", heddle.show("(load(\"scalar.npy\"), type(load(\"scalar.npy\")))"));
    assertEquals("[0, 1, 1, 1]", heddle.show("u8(load(\"bools.npy\"))"));
    assertEquals(
        "True True (0, 3) int16\n",
        numpy(
            """
            a = np.arange(211 * 307 * 3.0).reshape(211, 307, 3)
            table, empty = np.loadtxt("table.csv", delimiter=","), np.load("empty.npy")
            print(np.array_equal(np.load("large.npy"), a), np.array_equal(table, a[:40, :, 1] / 7),
                  empty.shape, empty.dtype)
            """));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          '<c32'; (1,); complex numbers
          '<f16'; (1,); floats
          '<U4'; (1,); strings
          '|O'; (2,); Python objects
          '<M8[ns]'; (2,); dates
          [('x', '<f8')]; (2,); records
          '<f8'; (3,); truncated: an array of f64 with shape (3,) takes 24 bytes, but 16 follow
          '<f8'; (1,); too long
          '<f8'; (4294967296, 4294967296, 2); truncated
          '<f8'; (-2,); as a length
          '<f8'; (1, 1, 1, 1, 1, 1, 1, 1, 2); 9 dimensions
          '<f8'; None; gives no `shape`
          """)
  void aRefusalNamesItsCause(String descr, String shape, String words) throws IOException {
    write("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}");
    heddle.assertRefused("load(\"a.npy\")", words);
  }

  @Test
  void anArrayThatCannotBeMadeNamesItsFile() throws IOException {
    write("{'descr': '<f8', 'fortran_order': False, 'shape': (0, 999999999999999999)}");
    byte[] bytes = Files.readAllBytes(folder.resolve("a.npy"));
    Files.write(folder.resolve("a.npy"), Arrays.copyOf(bytes, bytes.length - 16));
    heddle.assertRefused("load(\"a.npy\")", "cannot load \"a.npy\": an array of shape");
  }

  @Test
  void headersFromOtherWritersLoad() throws IOException {
    write("{\"shape\":(1L,2L),\"fortran_order\":False,\"descr\":\"<i8\"}");
    assertEquals("[[0, 0]]", heddle.show("load(\"a.npy\")"));
  }

  @Test
  void noCutLoadsAndNoDamageCrashes() throws IOException {
    heddle.eval("save(\"a.npy\", reshape(arange(6, dtype=i16), (2, 3)))");
    byte[] whole = Files.readAllBytes(folder.resolve("a.npy"));
    for (int at = 0; at < whole.length; at++) {
      Files.write(folder.resolve("b.npy"), Arrays.copyOf(whole, at));
      assertFalse(heddle.loads("b.npy"), "cut at " + at);
      for (int value : new int[] {0, 0xff, '9', ',', '\''}) {
        byte[] damaged = whole.clone();
        damaged[at] = (byte) value;
        Files.write(folder.resolve("b.npy"), damaged);
        if (heddle.loads("b.npy")) {
          assertEquals("(2, 3)", heddle.show("load(\"b.npy\").shape"));
        }
      }
    }
  }

  @Test
  void everyMutatedHeaderLoadsOrIsRefused() throws IOException {
    List<String> valid =
        List.of(
            "{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }",
            "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2, 2), }",
            "{'descr': '|b1', 'fortran_order': True, 'shape': (4, 1, 4), }",
            "{'descr': '<u4', 'fortran_order': False, 'shape': (0, 3, 5), }",
            "{'descr': '<i8', 'fortran_order': True, 'shape': (), }");
    List<String> strangers =
        List.of(
            "",
            "0",
            "1",
            "-1",
            "16",
            "2147483648",
            "4294967296",
            "999999999999999999",
            "0, 0",
            "9, 9",
            "1e3",
            "L",
            "True",
            "False",
            "None",
            "f4",
            "u1",
            "b1",
            "(",
            ")",
            "[",
            ",",
            "'",
            "\0",
            "\u00ff");
    int loaded = 0;
    for (int seed = 0; seed < HEADERS; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int which = random.nextInt(valid.size());
      String[] tokens = valid.get(which).split("\\b", -1);
      for (int changes = random.nextInt(4); changes > 0; changes--) {
        // The shape is at the end, and has the most ways to be wrong.
        int place =
            random.nextInt(
                random.nextBoolean() ? 0 : Math.min(11, tokens.length - 1), tokens.length);
        tokens[place] = strangers.get(random.nextInt(strangers.size()));
      }
      write(String.join("", tokens));
      byte[] bytes = Files.readAllBytes(folder.resolve("a.npy"));
      bytes = Arrays.copyOf(bytes, bytes.length - (which == 3 ? 16 : which == 4 ? 8 : 0));
      if (random.nextInt(4) == 0) {
        bytes[random.nextInt(random.nextBoolean() ? 12 : bytes.length)] = (byte) random.nextInt();
      }
      Files.write(folder.resolve("a.npy"), bytes);
      loaded += assertDoesNotThrow(() -> heddle.loads("a.npy"), "seed " + seed) ? 1 : 0;
    }
    assertTrue(loaded > HEADERS / 10 && loaded < HEADERS * 9 / 10, loaded + " loaded");
  }

  /** A header, and 16 bytes of zeros. */
  private void write(String header) throws IOException {
    String text = "\u0093NUMPY\1\0" + (char) header.length() + "\0" + header + "\0".repeat(16);
    Files.writeString(folder.resolve("a.npy"), text, StandardCharsets.ISO_8859_1);
  }

  private String numpy(String script) throws IOException, InterruptedException {
    Tools.require("python3");
    Run run =
        Run.process(
            new ProcessBuilder("python3", "-c", "import numpy as np\n" + script)
                .directory(folder.toFile()));
    assumeTrue(
        Boolean.getBoolean("heddle.requireTools") || !run.err().contains("No module named 'numpy'"),
        "python3 has no numpy");
    assertEquals(new Run(0, run.out(), ""), run);
    return run.out();
  }
}
