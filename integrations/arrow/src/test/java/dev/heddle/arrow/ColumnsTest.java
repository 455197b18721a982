package dev.heddle.arrow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.graalvm.polyglot.PolyglotException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What each kind of vector is in a table, and back. */
class ColumnsTest extends ArrowFixture {
  private String shown(VectorSchemaRoot root, String expression) {
    try (ArrowView view = arrow.view(root)) {
      return eval("t => str(" + expression + ")").execute(view.table()).asString();
    }
  }

  private void assertRefused(String words, Executable action) {
    String message = assertThrows(IllegalArgumentException.class, action).getMessage();
    assertTrue(message.contains(words), message);
  }

  @Test
  void eachTypeGoesThereAndBack() {
    for (ElementType type : ElementType.values()) {
      String column = type == ElementType.BOOL ? "arange(12) % 5 == 0" : type + "(arange(12) - 3)";
      for (String shape : List.of("(12,)", "(4, 3)", "(2, 3, 2)")) {
        String array = "reshape(" + column + ", " + shape + ")";
        try (VectorSchemaRoot root = root("({x: " + array + "})")) {
          assertEquals(
              eval("str((" + type + ", " + array + "))").asString(),
              shown(root, "(t.x.dtype, t.x)"));
        }
      }
    }
  }

  @Test
  void arrowReadsWhatHeddleMade() {
    try (VectorSchemaRoot root =
        root(
            "table(record((\"n\", \"a \\\"b\\\"\", \"on\", \"m\", \"h\"), (i32([1, -2]), (\"\", \"é😀\"), [true, false], [[1, 2], [3, 4]].T, bf16([1.5, 3]))))")) {
      assertEquals(
          "n\ta \"b\"\ton\tm\th\n1\t\ttrue\t[1,3]\t1.5\n-2\té😀\tfalse\t[2,4]\t3.0\n",
          root.contentToTSVString());
      assertEquals("é😀", shown(root, "t[\"a \\\"b\\\"\"][1]"));
    }
  }

  @Test
  void aTableMayHaveNoRows() {
    try (VectorSchemaRoot root =
        root("({x: zeros(0), m: zeros((0, 3), f32), on: zeros(0, bool), s: ()})")) {
      assertEquals("(0, (0, 3), bool, ())", shown(root, "(len(t), t.m.shape, t.on.dtype, t.s)"));
    }
  }

  @Test
  void slicesAndValidityBitsAreHonoured() {
    try (VectorSchemaRoot root =
        root(
            "({x: f64(arange(20)), h: f16(arange(20)), on: arange(20) % 3 == 0, m: reshape(f32(arange(40)), (20, 2)), n: arange(20)})")) {
      root.getVector("x").setNull(12);
      root.getVector("h").setNull(11);
      root.getVector("m").setNull(13);
      root.getVector("m").getChildrenFromFields().getFirst().setNull(23);
      root.getVector("n").setNull(10);
      try (VectorSchemaRoot slice = root.slice(11, 3)) {
        assertEquals(
            "([11.0, nan, 13.0], [nan, 12.0, 13.0], [false, true, false], [22.0, nan, 24.0, 25.0, nan, nan], [11, 12, 13])",
            shown(slice, "(t.x, t.h, t.on, reshape(t.m, (6,)), t.n)"));
      }
      assertEquals(12.0, root.getVector("x").getDataBuffer().getDouble(12 * Double.BYTES));
      assertRefused("`n` has a null in row 10", () -> arrow.view(root));
    }
  }

  @Test
  void aNullNamesItsColumnAndRow() {
    for (String column : List.of("(\"a\", \"b\")", "[true, true]", "[[1, 2], [3, 4]]")) {
      try (VectorSchemaRoot root = root("({x: [1.0, 2], c: " + column + "})")) {
        FieldVector vector = root.getVector("c");
        if (vector instanceof FixedSizeListVector list) {
          list.getDataVector().setNull(3);
        } else {
          vector.setNull(1);
        }
        assertRefused("`c` has a null in row 1", () -> arrow.view(root));
      }
    }
  }

  @Test
  void aBufferThatIsNotAlignedIsCopied() {
    try (ArrowBuf bytes = allocator.buffer(16);
        VectorSchemaRoot root = VectorSchemaRoot.of(new Float8Vector("x", allocator))) {
      bytes.setDouble(1, 2.5);
      root.getVector(0)
          .loadFieldBuffers(
              new ArrowFieldNode(1, 0), List.of(allocator.getEmpty(), bytes.slice(1, 8)));
      root.setRowCount(1);
      assertEquals("[2.5]", shown(root, "t.x"));
    }
  }

  @Test
  void datesAreIntegers() {
    Schema schema = new Schema(List.of(Field.nullable("day", new ArrowType.Date(DateUnit.DAY))));
    try (VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator)) {
      ((DateDayVector) root.getVector(0)).setSafe(0, 19_000);
      root.setRowCount(1);
      assertEquals("(i32, [19000])", shown(root, "(t.day.dtype, t.day)"));
    }
  }

  @Test
  void whatDoesNotFitIsNamed() {
    FieldType encoded =
        new FieldType(true, new ArrowType.Int(32, true), new DictionaryEncoding(1, false, null));
    Map.of(
            "`d` holds Decimal",
            new DecimalVector("d", allocator, 9, 2),
            "`l` holds List",
            ListVector.empty("l", allocator),
            "`e` is dictionary-encoded",
            new IntVector("e", encoded, allocator),
            "two columns are named `x`",
            doubles("x", 0))
        .forEach((words, vector) -> {
          try (VectorSchemaRoot root = VectorSchemaRoot.of(doubles("x", 0), vector)) {
            assertRefused(words, () -> arrow.view(root));
          }
        });
    try (VectorSchemaRoot root = VectorSchemaRoot.of(doubles("x", 9), doubles("y", 2))) {
      assertRefused("`y` has 2 values", () -> arrow.view(root));
    }
    assertRefused("`z` is complex", () -> root("({x: ones(2), z: c64(ones(2))})"));
    assertRefused("`z` has no values in a row", () -> root("({z: ones((2, 0))})"));
    assertRefused("only a table", () -> root("ones(3)"));
    assertThrows(PolyglotException.class, () -> root("({x: ones(2), y: ones(3)})"));
  }

  @Test
  void theProgramMayShadowBuiltins() {
    eval("table = 1; record = 2; asarray = 3; f64 = 4");
    try (VectorSchemaRoot root = root("({x: [1.5]})")) {
      assertEquals("[1.5]", shown(root, "t.x"));
    }
  }
}
