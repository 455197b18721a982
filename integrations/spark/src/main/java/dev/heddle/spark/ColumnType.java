package dev.heddle.spark;

import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * A Spark type as a table's column has it.
 *
 * @param rank that of the column, so 1 for a scalar in each row
 * @param isVector whether each row is one of Spark ML's vectors
 */
record ColumnType(Element element, int rank, boolean isVector) {
  private static final int MAX_RANK = 8;

  /* The fields of the struct that stores a vector, and the value of the first if it is dense. */
  static final int VECTOR_FORM = 0;
  static final int VECTOR_SIZE = 1;
  static final int VECTOR_INDICES = 2;
  static final int VECTOR_VALUES = 3;
  static final int VECTOR_FIELDS = 4;
  static final byte DENSE = 1;

  /** What a column holds. A string's bytes are counted apart. */
  enum Element {
    BOOL(1),
    I8(1),
    I16(2),
    I32(4),
    I64(8),
    F32(4),
    F64(8),
    STRING(0);

    final int bytes;

    Element(int bytes) {
      this.bytes = bytes;
    }

    String dtype() {
      return name().toLowerCase(Locale.ROOT);
    }

    boolean isInteger() {
      return this == I8 || this == I16 || this == I32 || this == I64;
    }
  }

  /** For a type that has passed {@link #checkAll}. */
  static ColumnType of(DataType type) {
    return Objects.requireNonNull(find(type));
  }

  static void checkAll(StructType schema, String noun) {
    if (schema.size() == 0) {
      throw new IllegalArgumentException("a table needs at least one column");
    }
    Set<String> names = new HashSet<>();
    for (StructField field : schema.fields()) {
      if (!names.add(field.name())) {
        throw new IllegalArgumentException(noun + " `" + field.name() + "` occurs twice");
      } else if (find(field.dataType()) == null) {
        throw new IllegalArgumentException(
            noun
                + " `"
                + field.name()
                + "` is "
                + field.dataType().sql()
                + ", and a table holds numbers, booleans, dates, timestamps, arrays of those, strings and ML vectors; cast it, or leave it out");
      }
    }
  }

  private static @Nullable ColumnType find(DataType type) {
    if (type instanceof ArrayType array) {
      ColumnType item = find(array.elementType());
      return item == null
              || item.isVector
              || item.element == Element.STRING
              || item.rank == MAX_RANK
          ? null
          : new ColumnType(item.element, item.rank + 1, false);
    }
    // By name, since an application need not have MLlib.
    if (type.getClass().getName().matches("org\\.apache\\.spark\\.ml(lib)?\\.linalg\\.VectorUDT")) {
      return new ColumnType(Element.F64, 2, true);
    }
    Element element =
        switch (type) {
          case BooleanType _ -> Element.BOOL;
          case ByteType _ -> Element.I8;
          case ShortType _ -> Element.I16;
          case IntegerType _, DateType _ -> Element.I32;
          case LongType _, TimestampType _, TimestampNTZType _ -> Element.I64;
          case FloatType _ -> Element.F32;
          case DoubleType _ -> Element.F64;
          case StringType _ -> Element.STRING;
          default -> null;
        };
    return element == null ? null : new ColumnType(element, 1, false);
  }

  boolean hasValuesOf(ColumnType other) {
    return element == other.element && rank == other.rank;
  }
}
