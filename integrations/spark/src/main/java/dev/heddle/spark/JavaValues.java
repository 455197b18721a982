package dev.heddle.spark;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Copies a Java value for a global. */
final class JavaValues {
  private JavaValues() {}

  static Packed pack(String name, @Nullable Object value) {
    return switch (value) {
      case null -> new Packed.Parts("none", List.of(), List.of());
      case String text -> new Packed.Text(text);
      case Boolean flag -> scalar(new boolean[] {flag});
      case Byte _, Short _, Integer _, Long _ -> scalar(new long[] {((Number) value).longValue()});
      case Float number -> scalar(new float[] {number});
      case Double number -> scalar(new double[] {number});
      case Object[] items -> sequence(name, Arrays.asList(items));
      case List<?> items -> sequence(name, items);
      case scala.collection.Seq<?> items -> sequence(name, CollectionConverters.asJava(items));
      case Row row when row.schema() != null ->
          record(name, List.of(row.schema().fieldNames()), row::get);
      case Record record -> {
        RecordComponent[] components = record.getClass().getRecordComponents();
        yield record(
            name,
            Stream.of(components).map(RecordComponent::getName).toList(),
            i -> component(record, components[i]));
      }
      case Object array when array.getClass().isArray() -> vector(array);
      default ->
          throw new IllegalArgumentException(
              "the global `"
                  + name
                  + "` cannot hold a "
                  + value.getClass().getName()
                  + "; give numbers, booleans and strings, or arrays, lists, records and rows of those");
    };
  }

  private static Packed scalar(Object single) {
    Packed.Elements vector = vector(single);
    return new Packed.Elements(vector.dtype(), new long[0], vector.bytes());
  }

  private static Packed.Elements vector(Object array) {
    return switch (array) {
      case byte[] values -> vector("i8", values.length, MemorySegment.ofArray(values));
      case short[] values -> vector("i16", values.length, MemorySegment.ofArray(values));
      case char[] values -> vector("u16", values.length, MemorySegment.ofArray(values));
      case int[] values -> vector("i32", values.length, MemorySegment.ofArray(values));
      case long[] values -> vector("i64", values.length, MemorySegment.ofArray(values));
      case float[] values -> vector("f32", values.length, MemorySegment.ofArray(values));
      case double[] values -> vector("f64", values.length, MemorySegment.ofArray(values));
      default -> {
        boolean[] values = (boolean[]) array;
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < bytes.length; i++) {
          bytes[i] = (byte) (values[i] ? 1 : 0);
        }
        yield vector("bool", bytes.length, MemorySegment.ofArray(bytes));
      }
    };
  }

  private static Packed.Elements vector(String dtype, long length, MemorySegment memory) {
    return new Packed.Elements(dtype, new long[] {length}, memory.toArray(ValueLayout.JAVA_BYTE));
  }

  /** Numbers or arrays of one type and shape become an array, and other items a tuple. */
  private static Packed sequence(String name, List<? extends @Nullable Object> items) {
    List<Packed> parts = items.stream().map(item -> pack(name, item)).toList();
    if (!parts.isEmpty()
        && parts.getFirst() instanceof Packed.Elements(String dtype, long[] shape, byte[] first)
        && parts.stream()
            .allMatch(part ->
                part instanceof Packed.Elements other
                    && other.dtype().equals(dtype)
                    && Arrays.equals(other.shape(), shape))) {
      ByteBuffer all = ByteBuffer.allocate(Math.multiplyExact(first.length, parts.size()));
      parts.forEach(part -> all.put(((Packed.Elements) part).bytes()));
      return new Packed.Elements(
          dtype,
          LongStream.concat(LongStream.of(parts.size()), LongStream.of(shape)).toArray(),
          all.array());
    }
    return new Packed.Parts("tuple", List.of(), parts);
  }

  private static Packed record(
      String name, List<String> fields, IntFunction<@Nullable Object> values) {
    return new Packed.Parts(
        "record",
        fields,
        IntStream.range(0, fields.size()).mapToObj(i -> pack(name, values.apply(i))).toList());
  }

  private static @Nullable Object component(Record record, RecordComponent component) {
    try {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "cannot read `" + component.getName() + "` of " + record.getClass().getName(), e);
    }
  }
}
