package dev.heddle.spark;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.ArraySeq;

/** A packed value as Spark's types and rows have it. */
final class SparkValues {
  private SparkValues() {}

  static Row row(Packed value) {
    return struct(
        value instanceof Packed.Parts parts
                && (!parts.names().isEmpty() || parts.kind().equals("tuple"))
            ? parts
            : new Packed.Parts("record", List.of("value"), List.of(value)));
  }

  /**
   * A column that has kept the name, elements and rank of one of the input's keeps its type too,
   * such as a date's.
   */
  static StructType schemaOfTable(Packed.Parts table, StructType input) {
    StructType schema = new StructType();
    for (int i = 0; i < table.names().size(); i++) {
      String name = table.names().get(i);
      if (!(type(table.parts().get(i)) instanceof ArrayType column)) {
        throw new IllegalArgumentException(
            "the column `"
                + name
                + "` is complex, and Spark has no such type; give its `real` and `imag` a column each");
      }
      DataType found = column.elementType();
      schema =
          schema.add(
              Stream.of(input.fields())
                  .filter(field ->
                      field.name().equals(name)
                          && ColumnType.of(field.dataType()).hasValuesOf(ColumnType.of(found)))
                  .findAny()
                  .orElse(DataTypes.createStructField(name, found, false)));
    }
    return schema;
  }

  private static DataType type(Packed value) {
    return switch (value) {
      case Packed.Text _ -> DataTypes.StringType;
      case Packed.Elements elements -> {
        DataType type = scalarType(elements.dtype());
        for (int axis = 0; axis < elements.shape().length; axis++) {
          type = DataTypes.createArrayType(type, false);
        }
        yield type;
      }
      case Packed.Parts parts when parts.kind().equals("none") -> DataTypes.NullType;
      case Packed.Parts parts when isUniform(parts) ->
          DataTypes.createArrayType(
              parts.parts().isEmpty() ? DataTypes.StringType : type(parts.parts().getFirst()));
      case Packed.Parts parts -> structType(parts);
    };
  }

  /** Spark has no unsigned integers and no halves, so those widen. */
  private static DataType scalarType(String dtype) {
    return switch (dtype) {
      case "bool" -> DataTypes.BooleanType;
      case "i8" -> DataTypes.ByteType;
      case "i16", "u8" -> DataTypes.ShortType;
      case "i32", "u16" -> DataTypes.IntegerType;
      case "i64", "u32", "u64" -> DataTypes.LongType;
      case "f64" -> DataTypes.DoubleType;
      default -> DataTypes.FloatType;
    };
  }

  private static boolean isUniform(Packed.Parts parts) {
    return parts.kind().matches("tuple|list")
        && parts.parts().stream().map(SparkValues::type).distinct().count() <= 1;
  }

  private static StructType structType(Packed.Parts parts) {
    return DataTypes.createStructType(
        IntStream.range(0, parts.parts().size())
            .mapToObj(i ->
                DataTypes.createStructField(
                    parts.names().isEmpty() ? "_" + (i + 1) : parts.names().get(i),
                    type(parts.parts().get(i)),
                    true))
            .toList());
  }

  private static Row struct(Packed.Parts parts) {
    return new GenericRowWithSchema(
        parts.parts().stream().map(SparkValues::value).toArray(), structType(parts));
  }

  private static @Nullable Object value(Packed value) {
    return switch (value) {
      case Packed.Text(String text) -> text;
      case Packed.Elements elements ->
          elements(elements, 0, ByteBuffer.wrap(elements.bytes()).order(ByteOrder.LITTLE_ENDIAN));
      case Packed.Parts parts when parts.kind().equals("none") -> null;
      case Packed.Parts parts when isUniform(parts) ->
          sequence(parts.parts().stream().map(SparkValues::value).toArray());
      case Packed.Parts parts -> struct(parts);
    };
  }

  private static Object sequence(@Nullable Object[] items) {
    return ArraySeq.unsafeWrapArray(items);
  }

  private static Object elements(Packed.Elements array, int axis, ByteBuffer bytes) {
    if (axis == array.shape().length) {
      return next(array.dtype(), bytes);
    }
    Object[] items = new Object[Math.toIntExact(array.shape()[axis])];
    Arrays.setAll(items, _ -> elements(array, axis + 1, bytes));
    return sequence(items);
  }

  private static Object next(String dtype, ByteBuffer bytes) {
    return switch (dtype) {
      case "bool" -> bytes.get() != 0;
      case "i8" -> bytes.get();
      case "u8" -> (short) Byte.toUnsignedInt(bytes.get());
      case "i16" -> bytes.getShort();
      case "u16" -> Short.toUnsignedInt(bytes.getShort());
      case "i32" -> bytes.getInt();
      case "u32" -> Integer.toUnsignedLong(bytes.getInt());
      case "i64" -> bytes.getLong();
      case "u64" -> signed(bytes.getLong());
      case "f16" -> Float.float16ToFloat(bytes.getShort());
      case "bf16" -> Float.intBitsToFloat(bytes.getShort() << Short.SIZE);
      case "f32" -> bytes.getFloat();
      default -> bytes.getDouble();
    };
  }

  private static long signed(long unsigned) {
    if (unsigned < 0) {
      throw new ProgramException(
          "the result holds the u64 "
              + Long.toUnsignedString(unsigned)
              + ", which does not fit Spark's BIGINT; convert it with `i64` or `f64`");
    }
    return unsigned;
  }
}
