package dev.heddle.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.graalvm.polyglot.Source;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A Heddle program whose functions run over datasets. Each is called with a batch of rows, as a
 * table. An object of this class does not change, and belongs on the driver.
 *
 * {@snippet :
 * HeddleSpark program = HeddleSpark.of(source).with("curve", rates);
 * Dataset<Row> priced = program.map(options, "price", schema);
 * Row total = program.aggregate(options, "exposure", "combine");
 * }
 *
 * <p>A mistake in the program is a {@link ProgramException}. A missing function, or a column of a
 * type that Heddle lacks, is an {@link IllegalArgumentException}, before any job.
 */
public final class HeddleSpark {
  private static final int SAMPLE_ROWS = 100;

  private final UUID id = UUID.randomUUID();
  private final Source source;
  private final Map<String, SharedGlobal> globals;

  private HeddleSpark(Source source, Map<String, SharedGlobal> globals) {
    this.source = source;
    this.globals = globals;
  }

  /** The program in this source. Its syntax is checked now. */
  public static HeddleSpark of(Source source) {
    LoadedProgram.checkSyntax(source);
    return new HeddleSpark(source, Map.of());
  }

  /** The program with this text. */
  public static HeddleSpark of(String text) {
    return of(Source.newBuilder("heddle", text, "program.hed").buildLiteral());
  }

  /** The program in this file of the driver's. */
  public static HeddleSpark of(Path file) throws IOException {
    return of(Source.newBuilder("heddle", file.toFile()).content(Files.readString(file)).build());
  }

  /**
   * The same program with a global, which is set before its top level runs. The value is copied
   * now, and broadcast once.
   *
   * @param value a number, a boolean, a string, or an array, a list, a record or a {@link Row} of
   *     such values
   */
  public HeddleSpark with(String name, @Nullable Object value) {
    Map<String, SharedGlobal> more = new HashMap<>(globals);
    more.put(name, new SharedGlobal(JavaValues.pack(name, value)));
    return new HeddleSpark(source, Map.copyOf(more));
  }

  /**
   * The rows of the tables that {@code function} gives for the batches. It starts no job.
   *
   * @param schema the columns to take from those tables, by name, and the types to store them as
   */
  public Dataset<Row> map(Dataset<Row> rows, String function, StructType schema) {
    ColumnType.checkAll(schema, "the schema's column");
    return MapBatches.apply(rows, new BatchCall(checked(rows, function), function, null), schema);
  }

  /**
   * The same with all columns of the result. To learn their types, the driver calls the function on
   * the first rows.
   */
  public Dataset<Row> map(Dataset<Row> rows, String function) {
    Program program = checked(rows, function);
    InternalRow[] first = rows.queryExecution().executedPlan().executeTake(SAMPLE_ROWS);
    Packed sample =
        onDriver(
            program, rows.schema(), first, (loaded, batch) -> loaded.callForTable(function, batch));
    return map(rows, function, SparkValues.schemaOfTable((Packed.Parts) sample, rows.schema()));
  }

  /**
   * What {@code function} gives for the batches, folded by {@code combine(a, b)}: from left to
   * right in each partition, and then across the partitions. With no rows, it is the function's
   * result for an empty table.
   *
   * @return a field for each of a record's or a tuple's, or else the one field {@code value}
   */
  public Row aggregate(Dataset<Row> rows, String function, String combine) {
    Program program = checked(rows, function);
    try (Contexts.Lease lease = lease(program)) {
      LoadedProgram loaded = lease.program();
      loaded.check(combine, 2);
      return SparkValues.row(
          MapBatches.apply(rows, new BatchCall(program, function, combine), PartitionRun.TOTAL)
              .collectAsList()
              .stream()
              .map(row -> Packed.of(row.<byte[]>getAs(0)))
              .reduce((a, b) -> loaded.combine(combine, a, b))
              .orElseGet(() ->
                  onDriver(
                      program,
                      rows.schema(),
                      new InternalRow[0],
                      (own, batch) -> own.call(function, batch))));
    }
  }

  private Program checked(Dataset<Row> rows, String function) {
    if (!(rows.sparkSession() instanceof org.apache.spark.sql.classic.SparkSession session)) {
      throw new IllegalArgumentException(
          "Heddle needs a classic Spark session, and this dataset is from Spark Connect");
    }
    ColumnType.checkAll(rows.schema(), "the column");
    Settings settings = Settings.of(CollectionConverters.asJava(session.conf().getAll()));
    Map<String, Broadcast<byte[]>> broadcast = new TreeMap<>();
    globals.forEach(
        (name, global) -> broadcast.put(name, global.broadcast(session.sparkContext())));
    Program program =
        new Program(id, source.getName(), source.getCharacters().toString(), broadcast, settings);
    try (Contexts.Lease lease = lease(program)) {
      lease.program().check(function, 1);
    }
    return program;
  }

  private Contexts.Lease lease(Program program) {
    return Contexts.lease(program, source, Path.of(""), program.settings().driverOptions());
  }

  private Packed onDriver(
      Program program,
      StructType schema,
      InternalRow[] rows,
      BiFunction<LoadedProgram, Batch, Packed> work) {
    try (Contexts.Lease lease = lease(program);
        Batch batch =
            new Batch(
                schema,
                IntStream.range(0, schema.size()).toArray(),
                program.settings(),
                "the dataset")) {
      batch.fill(List.of(rows).iterator());
      return work.apply(lease.program(), batch);
    }
  }
}
