package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tables as people and spreadsheets save them. */
class CsvTest extends InFolder {
  private static final String TABLE = "[[1.5, -2.0], [1234.25, 4.0]]";

  @Test
  void everySpellingOfATableGivesTheSameNumbers() throws IOException {
    for (String text :
        List.of(
            "1.5,-2\n1234.25,4\n",
            "1.5,-2\r\n1234.25,4",
            "1.5,-2\r1234.25,4\r",
            "\ufeff1.5,-2\n1234.25,4\n",
            "x,y\n1.5,-2\n\n  \n,\n1234.25,4\n,\n\n",
            "Results; first run\n\nx,y\nm,1/s\n1.5,-2\n1234.25,4\n",
            "Results, first run, May\n\n1.5,-2\n1234.25,4\n",
            "2024 results,\n1.5,-2\n1234.25,4\n",
            "Exported,2024-05-01\nSamples,2\n\nSensor 1,Sensor 2\n1.5,-2\n1234.25,4\n",
            "# 1,2\n1.5,-2\n# a note\n1234.25,4\n",
            "\"x, in m\",\"two\nlines\"\n\"1.5\",\"-2\"\n\"1,234.25\", \"4\"\n",
            "x;y\n1,5;-2\n1234,25;4\n",
            "1,5;-2\n1.234,25;4\n",
            "1,5;\u22122\n1\u00a0234,25;4\n",
            "1.5;-2\n1'234.25;4\n",
            "sep=;\nx;y\n1.5;-2\n1234.25;4\n",
            "x\ty\n1,5\t-2\n1234,25\t4\n",
            "\"1,5\",-2\n\"1234,25\",4\n",
            " 1.5 ,\t-2.\n+1.23425E3,\t.4e+1\n",
            "x,y,\n1.5,-2,\n1234.25,4\n",
            ",,\n,x,y\n,1.5,-2\n,1234.25,4\n")) {
      assertEquals(TABLE, load(text), text);
    }
    assertEquals("", heddle.warnings());
  }

  @Test
  void excelsEncodingsLoad() throws IOException {
    String text = "\u00b0C\tm\u00b2\r\n1.5\t-2\r\n1234.25\t4\r\n";
    Files.writeString(folder.resolve("a.CSV"), "\ufeff" + text, StandardCharsets.UTF_16LE);
    Files.writeString(folder.resolve("b.csv"), text, StandardCharsets.ISO_8859_1);
    assertEquals(TABLE, heddle.show("load(\"a.CSV\")"));
    assertEquals(TABLE, heddle.show("load(\"b.csv\")"));
  }

  @Test
  void missingValuesAreNan() throws IOException {
    assertEquals("[[nan, 2.0], [3.0, nan]]", load(",2\n3,\n"));
    assertEquals("[[nan, nan], [-inf, inf]]", load("Na,inf\n#N/A,NA\n-Inf,Infinity\n"));
    assertEquals("[[1.0, 2.0, nan]]", load("a,b,c\n1,2,\n"));
    assertEquals("[1.0, nan, 3.0]", load("Sensor 1\n1\n\"\"\n3\n"));
  }

  @Test
  void theRestOfTheFileSettlesADoubtfulMark() throws IOException {
    assertEquals("[[1234.0, 0.5]]", load("1.234;0,5\n"));
    assertEquals("[[1.234, 0.125]]", load("1.234;0.125\n"));
    assertEquals("[[1234.0, 0.5]]", load("\"1,234\",0.5\n"));
    assertEquals("[[1.234, 5.0]]", load("1,234;5\n"));
    assertEquals("[[1.234, 5.0]]", load("1.234,5\n"));
    assertEquals("[1.5, 2.0]", load("sep=;\nx\n1,5\n2\n"));
    assertEquals("[[1.0, 5.0]]", load("sep=,\ntitle\n1,5\n"));
  }

  @Test
  void doubtAndDamageNameTheLine() throws IOException {
    refused("1,2,3\n\n4,5\n", "line 3 has 2 cells, but line 1 has 3");
    refused("1,2\n3,4,5\n", "line 2 has 3 cells, but line 1 has 2");
    refused("x,y\n1,5,2,5\n", "line 2 has 4 cells, but line 1 has 2");
    refused("x,y,z\n1,2\n", "line 2 has 2 cells, but line 1 has 3");
    refused("x\n1,5\n2,25\n", "\"1,5\" in line 2 may be two cells, or one number");
    refused("x\n1\n2,25\n", "\"2,25\" in line 3 may be two cells, or one number");
    refused("1;2\n1.234;5\n", "\"1.234\" in line 2, column 1 may be decimal or");
    refused("1\t1,234\n", "\"1,234\" in line 1, column 2 may be decimal or");
    refused("1.5;2\n3;4,5\n", "\"4,5\" in line 2, column 2 has a decimal comma");
    refused(",0,1\n0,5,6\n", "line 1 may be a header");
    refused("x,y\n", "no row of numbers");
    refused("", "it is empty");
    refused("1,2\n\"3\"4,5\n", "line 2 has a stray quote");
    refused("1,2\n3," + "4".repeat(100_000), "line 2 has a stray quote, or a cell of more than");
    refused("title\n".repeat(2000) + "1\n", "after 1000 lines of text");
  }

  @Test
  void aBadCellIsNeverTakenForAHeading() throws IOException {
    refused("x,y\nabout 1,2\n3,4\n", "\"about 1\" in line 2, column 1 is not a number");
    refused("x,y\n1 kg,2 kg\n3,4\n", "\"1 kg\" in line 2, column 1");
    refused("#DIV/0!,2\n3,4\n", "\"#DIV/0!\" in line 1, column 1");
    refused("name;age\nAda;36\nBo;7\n", "\"Ada\" in line 2, column 1");
    refused("x\nabout 1\n2\n", "\"about 1\" in line 2");
    refused("about 1.5\n2\n", "\"about 1.5\" in line 1");
    refused("$1\n2\n", "\"$1\" in line 1");
    refused("1,2\n3,4d\n", "\"4d\" in line 2, column 2");
    refused("1,2\nTotal,2\n", "\"Total\" in line 2");
    refused("1 2 3\n4 5 6\n", "is not a number");
  }

  @Test
  void whatMayBeLostGetsAWarning() throws IOException {
    assertEquals("[1.0, 3.0]", load("1\n\n3\n"));
    assertTrue(heddle.warnings().contains("line 2 is skipped"), heddle.warnings());
    load("9007199254740992\n9007199254740993\n");
    assertTrue(heddle.warnings().contains("in line 2, column 1 is rounded"), heddle.warnings());
  }

  @Test
  void savedNumbersLoadWithTheSameBits() throws IOException {
    heddle.eval(
        """
        a = reshape(bitcast(arange(3000) * 6364136223846793005, f64), (1000, 3))
        a[0] = [-0.0, 5e-324, 1.234]
        b = bitcast(i32(arange(3000) * 2654435761), f32)
        b[0] = f32("7.038531e-26")
        b[1] = -inf
        save("a.csv", a.T)
        save("b.csv", b)
        fn same(x, y) { return x.shape == y.shape and all((x == y) | (isnan(x) & isnan(y))) }
        """);
    assertEquals("true", heddle.show("same(load(\"a.csv\").T, a)"));
    assertEquals("true", heddle.show("same(f32(load(\"b.csv\")), b)"));
    assertEquals("-0.0", heddle.show("load(\"a.csv\")[0, 0]"));
  }

  @Test
  void eachTypeIsWrittenPlainly() throws IOException {
    assertEquals("1,-2\n3,4\n", saved("[[1, -2], [3, 4]]"));
    assertEquals("18446744073709551615\n", saved("[~u64(0)]"));
    assertEquals("1\n0\n", saved("[true, false]"));
    assertEquals("0.1,nan,-inf\n", saved("f32([[0.1, nan, -inf]])"));
    heddle.assertRefused("save(\"a.csv\", zeros((2, 2, 2)))", "a table has 1 or 2 dimensions");
  }

  private String saved(String array) throws IOException {
    heddle.eval("save(\"a.csv\", " + array + ")");
    return Files.readString(folder.resolve("a.csv"));
  }

  private String load(String text) throws IOException {
    Files.writeString(folder.resolve("a.csv"), text);
    return heddle.show("load(\"a.csv\")");
  }

  private void refused(String text, String words) throws IOException {
    Files.writeString(folder.resolve("a.csv"), text);
    heddle.assertRefused("load(\"a.csv\")", words);
  }
}
