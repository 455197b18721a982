package dev.heddle.spark;

import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The operator for {@link MapBatches}. It gives columns, and takes them where its child has them.
 * It is public for the same reason.
 */
public final class MapBatchesExec extends SparkPlan {
  private static final long serialVersionUID = 1;
  private static final String BATCHES = "numInputBatches";
  private static final String ROWS = "numOutputRows";
  private static final String TIME = "heddleTime";

  private final BatchCall call;
  private final Seq<Attribute> input;
  private final Seq<Attribute> output;
  private final SparkPlan child;
  private scala.collection.immutable.@Nullable Map<String, SQLMetric> metrics;

  /** Its parameters are the node's product elements, in their order. */
  public MapBatchesExec(
      BatchCall call, Seq<Attribute> input, Seq<Attribute> output, SparkPlan child) {
    this.call = call;
    this.input = input;
    this.output = output;
    this.child = child;
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException(
        "Spark puts a ColumnarToRow above an operator that has only columns");
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    List<?> ids = PlanParts.list(child.output()).stream().map(Attribute::exprId).toList();
    PartitionRun.Plan plan =
        new PartitionRun.Plan(
            call,
            DataTypeUtils.fromAttributes(input),
            PlanParts.list(input).stream()
                .mapToInt(column -> ids.indexOf(column.exprId()))
                .toArray(),
            schema(),
            longMetric(BATCHES),
            longMetric(ROWS),
            longMetric(TIME));
    // Spark would copy the rows into columns of its own first.
    return child instanceof RowToColumnarExec transition
        ? transition
            .child()
            .execute()
            .toJavaRDD()
            .mapPartitions(rows -> new PartitionRun(plan, batch -> batch.fill(rows)))
            .rdd()
        : child
            .executeColumnar()
            .toJavaRDD()
            .mapPartitions(
                columns -> new PartitionRun(plan, batch -> batch.fillFromColumns(columns)))
            .rdd();
  }

  @Override
  public synchronized scala.collection.immutable.Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics =
          scala.collection.immutable.Map.from(
              CollectionConverters.asScala(
                  Map.of(
                      BATCHES, SQLMetrics.createMetric(sparkContext(), "number of input batches"),
                      ROWS, SQLMetrics.createMetric(sparkContext(), "number of output rows"),
                      TIME,
                          SQLMetrics.createNanoTimingMetric(
                              sparkContext(), "time in Heddle", -1))));
    }
    return metrics;
  }

  @Override
  public String nodeName() {
    return "Heddle";
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public Seq<SparkPlan> children() {
    return PlanParts.seq(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new MapBatchesExec(call, input, output, children.head());
  }

  @Override
  public int productArity() {
    return parts().size();
  }

  @Override
  public Object productElement(int index) {
    return parts().get(index);
  }

  private List<Object> parts() {
    return List.of(call, input, output, child);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof MapBatchesExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MapBatchesExec node && parts().equals(node.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }
}
