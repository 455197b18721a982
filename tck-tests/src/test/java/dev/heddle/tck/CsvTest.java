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
            "Exported,2024-05-01\n\nSensor 1,Sensor 2\n1.5,-2\n1234.25,4\n",
            "Samples,,2\n\nx,y\n1.5,-2\n1234.25,4\n",
            "x,y\n-,-\n1.5,-2\n1234.25,4\n",
            "Report, final\n2024-05-01\n1.5,-2\n1234.25,4\n",
            "true,predicted\n1.5,-2\n1234.25,4\n",
            "#,y\n1.5,-2\n1234.25,4\n",
            "# {\"a\": 1, \"b\": 2}\n1.5,-2\n# an open quote, \"\n1234.25,4\n",
            "# x y\n#\n1.500000e+00 -2.000000e+00\n1.234250e+03 4.000000e+00\n",
            "#x y\n    1.5   -2 \n1234.25    4 \n",
            "Results of run 5\ntime (s)  energy (J)\n1.5 -2\n1234.25\t4\n",
            "\"x, in m\" \"y\"\n\"1.5\" -2\n1234.25 4\n",
            "1.5\t-2\n1234.25 4\n",
            "1,5 -2\n1234,25 4\n",
            "x\ty\n1,5\t-2\n1 234,25\t4\n",
            "1,5;-2\n1 234,25;4\n",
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
  void aMarkInTheFirstRowsIsAValue() throws IOException {
    assertEquals("[nan, 1.5]", load("depth\nNone\n1.5\n"));
    assertEquals("[[1.0, nan], [nan, nan], [4.0, 5.0]]", load("x,y\n1,?\n?,?\n4,5\n"));
    assertEquals("[[nan, 1.5], [nan, 2.0]]", load("#N/A,\"1,5\"\n<NA>,2\n"));
    assertEquals("[[nan, 2.0], [3.0, nan]]", load("? 2\n3 None\n"));
    assertEquals("[[1.0, 1.0], [2.0, 0.0]]", load("x,seen\n1,True\n2,FALSE\n"));
    assertEquals("[0.0, 1.0]", load("false\nTRUE\n"));
  }

  @Test
  void theShortestFilesLoad() throws IOException {
    assertEquals("[42.0]", load("42\n"));
    assertEquals("[7.0]", load("7"));
    assertEquals("[7.0]", load("\ufeff7"));
    assertEquals("[[1.0, 2.0]]", load("1,2"));
    assertEquals("[[1.0, 2.0]]", load("1 2"));
    heddle.eval("save(\"a.csv\", [5])");
    assertEquals("[5.0]", heddle.show("load(\"a.csv\")"));
  }

  @Test
  void twoReadingsAreNamedAndTheSeparatorSettlesThem() throws IOException {
    String steps = "[[1.0, 100.5], [2.0, 105.25]]";
    twoReadings("step energy\n1 100.5\n2 105.25\n", " ", steps, ",", "[1100.5, 2105.25]");
    twoReadings("1 100.5\n2 105.25\n", " ", steps, ",", "[1100.5, 2105.25]");
    twoReadings("1 100,5\n2 105,25\n", " ", steps, ";", "[1100.5, 2105.25]");
    twoReadings("1 100.5\t3\n", " ", "[[1.0, 100.5, 3.0]]", "\\t", "[[1100.5, 3.0]]");
    twoReadings("x\n1,5\n", ",", "[[1.0, 5.0]]", ";", "[1.5]");
    twoReadings("x\n1.234,5\n", ",", "[[1.234, 5.0]]", ";", "[1234.5]");
    twoReadings("x\n1,234.5\n", ",", "[[1.0, 234.5]]", ";", "[1234.5]");
    twoReadings("1,5\t\n", ",", "[[1.0, 5.0]]", "\\t", "[1.5]");
    refused("1 100.5\n2 105.25\n3\n", "\"1 100.5\" in line 1 may be two cells, or one number");
    refused("1 \n2 105.25\n", "\"2 105.25\" in line 2 may be two cells, or one number");
    refused("1 234,5\n12,5\n", "may be two cells, or one number");
  }

  @Test
  void oneReadingNeedsNoOption() throws IOException {
    assertEquals("[[1.0, 100.5], [2.0, 5.25]]", load("Run A, May\n1 100.5\n2 5.25\n"));
    assertEquals("[[1.0, 100.5]]", load("1  100.5\n"));
    assertEquals("[1200.0, 950.0]", load("amount\n1 200\n950\n"));
    assertEquals("[950.0, 1200.0]", load("950\n1 200\n"));
    assertEquals("[1100.5, 2105.25]", load("1\u00a0100.5\n\"2 105.25\"\n"));
    assertEquals("[[1.0, 5.0], [2.0, 250.0]]", load("1,5\n2,250\n"));
    assertEquals("[[1.5, 2.5], [3.0, 4.0]]", load("title\n1.5,2.5\n3,4\n"));
  }

  @Test
  void skipLeavesOutLinesWhateverTheyHold() throws IOException {
    assertEquals("[[1.0, 2.0]]", load("Samples,2\r\n\"open\r\n\r\nx,y\r\n1,2\r\n", "skip=2"));
    assertEquals("[[1.0, 2.0]]", load("2023,2024\n1,2\n", "skip=1"));
    assertEquals("[[0.0, 5.5]]", load(",0\n0,5.5\n", "skip=1"));
    assertEquals("[[nan, 0.0], [0.0, 5.5]]", load(",0\n0,5.5\n", "skip=0"));
    refused(",0\n0,5.5\n", "or a row: write skip=1 for a header, or skip=0 for a row");
    assertEquals("[[1.0, 2.5]]", load("3\nx|y\n1|2.5\n", "separator=\"|\", skip=1"));
    heddle.assertRefused("load(\"a.csv\", skip=1)", "\"1|2.5\" in line 3");
    heddle.assertRefused("load(\"a.csv\", skip=3)", "it has no row of numbers");
    heddle.assertRefused("load(\"a.csv\", skip=1 << 40)", "it has fewer lines than");
  }

  @Test
  void wrongOptionsAreRefused() {
    heddle.eval("save(\"a.csv\", [1])\nsave(\"a.npy\", [1])");
    for (String separator :
        List.of("\"\"", "\", \"", "\".\"", "\"e\"", "\"\\n\"", "\"\\\"\"", "44")) {
      heddle.assertRefused("load(\"a.csv\", separator=" + separator + ")", "one character");
    }
    heddle.assertRefused("load(\"a.csv\", skip=-1)", "0 or more");
    heddle.assertRefused("load(\"a.csv\", skip=1.5)", "`skip` of `load`");
    heddle.assertRefused("load(\"a.npy\", skip=1)", "are for .csv files");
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
    refused("1 2 3\n4 5\n", "line 2 has 2 cells, but line 1 has 3");
    refused("1\t\t3\n4\t5\n", "line 2 has 2 cells, but line 1 has 3");
    refused("1,".repeat(1 << 20) + "1\n", "line 1 has more than 1048576 cells");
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
    refused("name,count\noak,3\nelm,4\nall,trees\n,7\n", "\"oak\" in line 2, column 1");
    refused("Samples,2\n\nx,y\n1,2\n", "\"Samples\" in line 1, column 1");
    refused("x y\nnot known 2\n3 4\n", "\"not\" in line 2, column 1");
    refused("x y\noak 2\nall trees\n3 4\n", "\"oak\" in line 2, column 1");
    refused("x,seen\noak,True\n1,False\n", "\"oak\" in line 2, column 1");
    refused("x,y\n1 kg,\n3,4\n", "\"1 kg\" in line 2, column 1");
    refused("a,\"b\"c\n1,2\n3,4\n", "line 1 has a stray quote");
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

  private String load(String text, String options) throws IOException {
    Files.writeString(folder.resolve("a.csv"), text);
    return heddle.show("load(\"a.csv\", " + options + ")");
  }

  private void twoReadings(String text, String cutting, String cut, String joining, String joined)
      throws IOException {
    refused(text, "write separator=\"" + cutting + "\" for two, or \"" + joining + "\" for one");
    assertEquals(cut, load(text, "separator=\"" + cutting + "\""));
    assertEquals(joined, load(text, "separator=\"" + joining + "\""));
  }

  private void refused(String text, String words) throws IOException {
    Files.writeString(folder.resolve("a.csv"), text);
    heddle.assertRefused("load(\"a.csv\")", words);
  }
}
