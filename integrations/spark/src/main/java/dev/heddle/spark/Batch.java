package dev.heddle.spark;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a partition, by column, in memory that the next batch uses again. Where a batch ends
 * depends only on the rows, and not on how Spark delivers them.
 */
final class Batch implements AutoCloseable {
  /** Shared, since Spark may read a partition on another thread than the task's. */
  private final Arena arena = Arena.ofShared();

  private final Settings settings;
  private final InputColumn[] columns;
  private final InputColumn[] flat;
  private final InputColumn[] others;
  private int capacity;
  private long rowBytes;
  private int rows;
  private long textBytes;
  private long rowsBefore;
  private @Nullable ColumnarBatch source;
  private int taken;

  /** The last table, if it copied nothing. It then shows the next batch of that length too. */
  private @Nullable Value view;

  private int viewedRows;

  /**
   * {@code ordinals} has each field's position in Spark's rows. Errors say that these are rows of
   * {@code origin}.
   */
  Batch(StructType schema, int[] ordinals, Settings settings, String origin) {
    this.settings = settings;
    columns = new InputColumn[ordinals.length];
    Arrays.setAll(
        columns,
        i ->
            new InputColumn(
                schema.fields()[i],
                ordinals[i],
                row -> "row " + (rowsBefore + row) + " of " + origin));
    flat = Stream.of(columns).filter(InputColumn::isFlat).toArray(InputColumn[]::new);
    others = Stream.of(columns).filter(column -> !column.isFlat()).toArray(InputColumn[]::new);
  }

  /** Takes the next rows in place of those that it has. False if none were left. */
  boolean fill(Iterator<InternalRow> input) {
    clear();
    while (hasRoom() && input.hasNext()) {
      InternalRow row = input.next();
      if (capacity == 0) {
        allocate(row);
      }
      add(row, columns);
    }
    return rows > 0;
  }

  /** The same for rows that Spark holds by column. Each call must pass the same iterator. */
  boolean fillFromColumns(Iterator<ColumnarBatch> input) {
    clear();
    while (hasRoom()) {
      if (source != null && taken < source.numRows()) {
        taken += add(source, taken);
        continue;
      }
      // Spark may empty the last one when it is asked for more.
      source = null;
      if (!input.hasNext()) {
        break;
      }
      source = input.next();
      taken = 0;
    }
    return rows > 0;
  }

  private int add(ColumnarBatch given, int from) {
    if (capacity == 0) {
      allocate(given.getRow(from));
    }
    int first = rows;
    int end = first + Math.min(capacity - first, given.numRows() - from);
    if (others.length == 0) {
      rows = end;
    }
    while (rows < end && hasRoom()) {
      add(given.getRow(from + rows - first), others);
    }
    for (InputColumn column : flat) {
      column.putAll(given, from, first, rows - first);
    }
    return rows - first;
  }

  private void add(InternalRow row, InputColumn[] wanted) {
    for (InputColumn column : wanted) {
      textBytes += column.put(row, rows);
    }
    rows++;
  }

  private void clear() {
    rowsBefore += rows;
    rows = 0;
    textBytes = 0;
  }

  private boolean hasRoom() {
    return rows == 0 || (rows < capacity && rows * rowBytes + textBytes < settings.batchBytes());
  }

  /** The partition's first row gives the lengths of its arrays. */
  private void allocate(InternalRow first) {
    rowBytes = Stream.of(columns).mapToLong(column -> column.measure(first)).sum();
    capacity = Math.clamp(settings.batchBytes() / Math.max(rowBytes, 1), 1, settings.batchRows());
    for (InputColumn column : columns) {
      column.allocate(arena, capacity);
    }
  }

  /** Each call must pass the same program. */
  Value table(LoadedProgram program) {
    if (view != null && viewedRows == rows) {
      return view;
    }
    Value table = program.table(Stream.of(columns).map(column -> column.contents(rows)).toList());
    view = Stream.of(columns).allMatch(InputColumn::isViewed) ? table : null;
    viewedRows = rows;
    return table;
  }

  /** A view that the program has kept is an error from now on. */
  @Override
  public void close() {
    arena.close();
  }
}
