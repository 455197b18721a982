package dev.heddle.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * The node of a logical plan that calls Heddle. It is public only because Spark copies nodes by
 * reflection.
 */
public final class MapBatches extends LogicalPlan {
  private static final SparkStrategy STRATEGY = new Strategy();

  private final BatchCall call;
  private final Seq<Attribute> input;
  private final Seq<Attribute> output;
  private final LogicalPlan child;

  /** Plans the node, in the sessions that have one. */
  private static final class Strategy extends SparkStrategy {
    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      return plan instanceof MapBatches node
          ? PlanParts.seq(
              List.of(
                  new MapBatchesExec(
                      node.call, node.input, node.output, planLater(inOwnOrder(node.child)))))
          : PlanParts.seq(List.of());
    }

    /**
     * A projection that only picks columns in a scan's own order needs no operator, which would
     * make rows of them.
     */
    private static LogicalPlan inOwnOrder(LogicalPlan plan) {
      if (plan instanceof Project project
          && PlanParts.list(project.projectList()).stream().allMatch(Attribute.class::isInstance)) {
        List<NamedExpression> picked =
            PlanParts.list(project.child().output()).stream()
                .filter(project.outputSet()::contains)
                .<NamedExpression>map(each -> each)
                .toList();
        return new Project(PlanParts.seq(picked), project.child());
      }
      return plan;
    }
  }

  /** Its parameters are the node's product elements, in their order. */
  public MapBatches(
      BatchCall call, Seq<Attribute> input, Seq<Attribute> output, LogicalPlan child) {
    this.call = call;
    this.input = input;
    this.output = output;
    this.child = child;
  }

  static Dataset<Row> apply(Dataset<Row> rows, BatchCall call, StructType schema) {
    var classic = (org.apache.spark.sql.classic.Dataset<Row>) rows;
    addStrategy(classic.sparkSession().experimental());
    LogicalPlan child = classic.logicalPlan();
    Seq<Attribute> output =
        PlanParts.seq(List.copyOf(PlanParts.list(DataTypeUtils.toAttributes(schema))));
    // For a self-join Spark renews the attributes of aliases, but not those of a node that it does
    // not know.
    return org.apache.spark.sql.classic.Dataset.ofRows(
            classic.sparkSession(), new MapBatches(call, child.output(), output, child))
        .toDF(schema.fieldNames());
  }

  private static synchronized void addStrategy(ExperimentalMethods session) {
    List<SparkStrategy> strategies = new ArrayList<>(PlanParts.list(session.extraStrategies()));
    if (!strategies.contains(STRATEGY)) {
      strategies.add(STRATEGY);
      session.extraStrategies_$eq(PlanParts.seq(strategies));
    }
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
  public Seq<LogicalPlan> children() {
    return PlanParts.seq(List.of(child));
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return new MapBatches(call, input, output, children.head());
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
    return other instanceof MapBatches;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MapBatches node && parts().equals(node.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }
}
