package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code load_table}, and {@code save} of a table. */
class TablesTest extends InFolder {
  private static final String PEOPLE =
      "table({name: (\"Ann Lee\", \"Bo\"), height: [170.5, nan], visits: [3, 1450], member: [true, false]})";

  private String table(String text, String arguments) throws IOException {
    Files.writeString(folder.resolve("t.csv"), text);
    return heddle.show("load_table(\"t.csv\"" + arguments + ")");
  }

  private void assertRefused(String text, String words) throws IOException {
    Files.writeString(folder.resolve("t.csv"), text);
    heddle.assertRefused("load_table(\"t.csv\")", words);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name,height,visits,member\nAnn Lee,170.5,3,true\nBo,,1450,false\n",
        "\uFEFFname;height;visits;member\r\nAnn Lee;170,5;3;TRUE\r\nBo;NA;1.450;FALSE",
        "sep=;\nname;height;visits;member\nAnn Lee;170.5;3;True\nBo;?;1,450;False\n",
        "Visits, 2024\n\n# a note\nname\theight\tvisits\tmember\n\nAnn Lee\t1.705e2\t+3\ttrue\nBo\t\t1450\tfalse\n\n",
        ",Title,,,,\n,name,height,visits,member,\n, \"Ann Lee\" , 170.5 ,3,true,\n,,,,,\n,Bo,#N/A,\"1,450\",false,\n",
        "name   height visits member\n\"Ann Lee\"  170.5 \t3  true\n  Bo nan 1450 false\n",
        "name|height|visits|member\nAnn Lee|170.5|3|true\nBo||1450|false\n"
      })
  void aTableAsUsersSaveItGivesTheSameColumns(String text) throws IOException {
    assertEquals(PEOPLE, table(text, ""));
    assertEquals("", heddle.warnings());
  }

  @Test
  void cellsFarDownDecideTheTypeAndTheDecimalMark() throws IOException {
    Files.writeString(
        folder.resolve("t.csv"), "a;b;c\n" + "1;2.125;007\n".repeat(40_000) + "0.5;1;seven\n");
    assertEquals(
        "(40000.5, 85001.0, \"007\")",
        heddle.show("(t => (sum(t.a), sum(t.b), t.c[0]))(load_table(\"t.csv\"))"));
    assertTrue(
        heddle.warnings().contains("\"seven\" in line 40002, column 3 is not a number"),
        heddle.warnings());
  }

  @Test
  void namesAreMadeWhereTheHeaderLacksOrRepeatsThem() throws IOException {
    assertEquals("table({column_1: [0], x: [1], x_3: [2]})", table(",x,x\n0,1,2\n", ""));
    assertEquals(
        "table({land: (\"A\",), 2019: [1], 2020: [2]})", table("land,2019,2020\nA,1,2\n", ""));
    assertEquals(
        "table({x: [5.1], kind: (\"a\",)})", table("5.1,a\n", ", names=(\"x\", \"kind\")"));
    assertEquals("table({full name: (\"Ann Lee\",)})", table("full name\nAnn Lee\n", ""));
    assertEquals("table({id: [9007199254740993]})", table("id\n9007199254740993\n", ""));
  }

  @Test
  void whatIsUnclearIsRefusedWithItsCause() throws IOException {
    assertRefused("5.1,a\n4.9,b\n", "may be a row and not the header");
    assertRefused("a,b\n1,2\n3\n4,5\n", "line 3 has 1 cell, but the table has 2 columns");
    assertRefused("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has a value in column 3");
    assertRefused("name\nAnn\nRoy, Jr\n", "line 3 has a value in column 2");
    assertRefused("a;b\n1.234;2\n", "may be decimal or stand between thousands");
    assertRefused("a;b\n1.5;2,5\n", "has a decimal comma");
    Files.writeString(folder.resolve("t.csv"), "a,b\nZoë,1\n", StandardCharsets.ISO_8859_1);
    heddle.assertRefused("load_table(\"t.csv\")", "line 2, column 1 is not UTF-8 text");
  }

  @Test
  void aLastRowOfTotalsGetsAWarning() throws IOException {
    assertEquals("table({a: (\"x\", \"Total\"), b: [1, 1]})", table("a,b\nx,1\nTotal,1\n", ""));
    assertTrue(heddle.warnings().contains("the last row is called \"Total\""), heddle.warnings());
  }

  @Test
  void loadPointsToLoadTable() throws IOException {
    Path file = Files.writeString(folder.resolve("t.csv"), "name,x\nAnn,1\n");
    assertTrue(Run.heddle("-e", "load(args[0])", file.toString()).err().contains("load_table"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "tsv"})
  void savedTextStaysTextAndLoadsAsItWas(String ending) throws IOException {
    heddle.eval(
        """
        texts = ("=1+1", "-x", "@a", "007", "NA", "'=b", "it's", " é ", "a;=b", "x,\\"y\\"\\nz", "", "# c")
        t = table({text: texts, n: arange(12) - 1, x: arange(12) / 8, odd: arange(12) % 2 == 1})
        """);
    heddle.eval("save(\"t." + ending + "\", t)");
    assertEquals(heddle.show("t"), heddle.show("load_table(\"t." + ending + "\")"));
    List<String> lines = Files.readAllLines(folder.resolve("t." + ending));
    assertEquals(
        List.of("'=1+1", "'-x", "'@a", "'007", "'NA", "''=b", "it's"),
        lines.subList(1, 8).stream().map(line -> line.split("[,\t]", -1)[0]).toList());
    assertTrue(lines.get(9).startsWith("\"a;=b\""), lines.get(9));
  }

  @Test
  void textFilesKeepTheirText() {
    heddle.eval("write_text(\"a.md\", \"é\\n\")");
    assertEquals("é\n", heddle.show("read_text(\"a.md\")"));
    heddle.assertRefused(
        "save(\"t.csv\", table({p: zeros((2, 3))}))",
        "the column \"p\" is complex or has more axes");
  }
}
