package dev.heddle.spark;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/** One task's pass over its partition. It reads a batch only when Spark asks for more output. */
final class PartitionRun implements Iterator<ColumnarBatch> {
  /**
   * The output of an aggregate: a row with a {@link Packed} for each partition that is not empty.
   */
  static final StructType TOTAL = new StructType().add("total", DataTypes.BinaryType, false);

  private final Plan plan;
  private final TaskContext task = TaskContext.get();
  private final KillWatch watch = new KillWatch(task);
  private final Batch batch;
  private final Predicate<Batch> fill;
  private final List<OutputColumn> outputs;
  private Contexts.@Nullable Lease lease;
  private @Nullable ToIntFunction<Value> mapper;
  private boolean isFilled;

  /**
   * What the driver sends. {@code ordinals} has the positions of the input's fields in Spark's
   * rows.
   */
  record Plan(
      BatchCall call,
      StructType input,
      int[] ordinals,
      StructType output,
      SQLMetric batches,
      SQLMetric rows,
      SQLMetric nanos)
      implements Serializable {}

  /** {@code fill} gives the batch its next rows, and says whether there were any. */
  PartitionRun(Plan plan, Predicate<Batch> fill) {
    this.plan = plan;
    this.fill = fill;
    batch =
        new Batch(
            plan.input,
            plan.ordinals,
            plan.call.program().settings(),
            "partition " + task.partitionId());
    outputs =
        plan.call.combine() == null
            ? Stream.of(plan.output.fields()).map(OutputColumn::new).toList()
            : List.of();
    task.addTaskCompletionListener((TaskCompletionListener) _ -> close());
  }

  @Override
  public boolean hasNext() {
    isFilled = isFilled || fill.test(batch);
    return isFilled;
  }

  @Override
  public ColumnarBatch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    String combine = plan.call.combine();
    ColumnarBatch result = combine == null ? mapped() : folded(combine);
    plan.rows.add(result.numRows());
    return result;
  }

  private ColumnarBatch mapped() {
    int rows = onBatch(program -> mapper(program).applyAsInt(batch.table(program)));
    return new ColumnarBatch(
        outputs.stream().map(column -> column.finish(rows)).toArray(ColumnVector[]::new), rows);
  }

  private ToIntFunction<Value> mapper(LoadedProgram program) {
    if (mapper == null) {
      mapper =
          program.mapper(plan.call.function(), outputs.stream().map(OutputColumn::slot).toList());
    }
    return mapper;
  }

  private ColumnarBatch folded(String combine) {
    String function = plan.call.function();
    Packed total = onBatch(program -> program.call(function, batch));
    while (hasNext()) {
      Packed before = total;
      total = onBatch(program -> program.fold(combine, before, function, batch));
    }
    WritableColumnVector vector = new OnHeapColumnVector(1, DataTypes.BinaryType);
    vector.putByteArray(0, total.toBytes());
    return new ColumnarBatch(new ColumnVector[] {vector}, 1);
  }

  private <T> T onBatch(Function<LoadedProgram, T> work) {
    long start = System.nanoTime();
    T result = watch.during(() -> work.apply(program()));
    isFilled = false;
    plan.batches.add(1);
    plan.nanos.add(System.nanoTime() - start);
    return result;
  }

  private LoadedProgram program() {
    if (lease == null) {
      Program program = plan.call.program();
      Source source = Source.newBuilder("heddle", program.text(), program.name()).buildLiteral();
      try {
        lease =
            Contexts.lease(
                program,
                source,
                Path.of(SparkFiles.getRootDirectory()),
                program.settings().taskOptions(task));
      } catch (ProgramException e) {
        throw new ProgramException(
            e.getMessage()
                + "\n  while an executor loaded "
                + program.name()
                + ", as the driver had; it has only the files that `--files` sends");
      }
    }
    return lease.program();
  }

  private void close() {
    try (batch) {
      if (lease != null) {
        lease.close();
      }
    }
  }
}
