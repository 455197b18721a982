package dev.heddle.language.pass;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Statement.Reduce.Extent;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.stream.Stream;

/**
 * Marks the reductions whose own elements should fill a CPU's vectors, as in {@code dot(a[r], x)}.
 * With a work-item in each lane, every one of their loads would be a gather.
 */
final class VectorizeLines {

  private static final Constant ONE = Constant.i64(1);

  /** A shorter line would leave most of a vector idle. */
  private static final int SHORTEST = 16;

  private final IrBuilder ir;
  private final UniformityAnalysis lanes;

  private VectorizeLines(Kernel kernel) {
    ir = new IrBuilder(kernel);
    lanes = new UniformityAnalysis(kernel, false);
  }

  static boolean mayApply(Kernel kernel) {
    return Statement.all(kernel.body()).stream()
        .anyMatch(s -> s instanceof Statement.Reduce line && suits(line));
  }

  static Kernel run(Kernel kernel) {
    boolean canExpandMath =
        kernel.functions().stream()
            .flatMap(f -> Statement.all(f.body()).stream())
            .allMatch(VectorizeLines::isSelfContained);
    return canExpandMath ? kernel.withBody(new VectorizeLines(kernel).body(kernel.body())) : kernel;
  }

  private static boolean suits(Statement.Reduce line) {
    if (line.shape().size() != 1
        || line.reduction().givesPosition()
        || (line.extent() == Extent.RUN && isOrdered(line))
        || (line.shape().getFirst() instanceof Constant length && length.bits() < shortest(line))) {
      return false;
    }
    List<Statement> all = Statement.all(line.body());
    return all.stream().allMatch(s -> s instanceof Statement.Assign && isSelfContained(s))
        && !walks(line).isEmpty()
        && walks(line).stream().allMatch(load -> isDense(line, load));
  }

  /** The positions along a line have no inputs or private arrays of their own. */
  private static boolean isSelfContained(Statement statement) {
    Buffer buffer = statement.touched();
    return !(statement instanceof Statement.Assign(var _, Expression.Input _, var _))
        && (buffer == null || buffer.space() != Buffer.Space.PRIVATE);
  }

  private static boolean isOrdered(Statement.Reduce line) {
    return line.reduction().dependsOnOrder(line.element().type());
  }

  private static int shortest(Statement.Reduce line) {
    return isOrdered(line) ? SumOrder.SHORT + 1 : SHORTEST;
  }

  /** The loads that have the line's own index as a subscript. */
  private static List<Expression.Load> walks(Statement.Reduce line) {
    return line.body().stream()
        .flatMap(s ->
            s instanceof Statement.Assign(var _, Expression.Load load, var _)
                ? Stream.of(load)
                : Stream.empty())
        .filter(load -> load.subscripts().stream().anyMatch(each -> isAlong(line, each)))
        .toList();
  }

  private static boolean isAlong(Statement.Reduce line, Subscript subscript) {
    return subscript.index().equals(line.indices().getFirst());
  }

  private static boolean isDense(Statement.Reduce line, Expression.Load load) {
    return load.subscripts().stream()
        .filter(each -> isAlong(line, each))
        .allMatch(each -> each.stride().equals(ONE));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    // In a sliding window, neighbouring work-items read neighbouring elements already.
    if (statement instanceof Statement.Reduce line
        && suits(line)
        && walks(line).stream().noneMatch(load -> Math.abs(lanes.stride(load.offset())) == 1)) {
      ir.moveTo(line.site());
      vectorize(line);
    } else {
      ir.emit(statement.mapBodies(this::body));
    }
  }

  private void vectorize(Statement.Reduce line) {
    Operand count = line.shape().getFirst();
    ScalarType type = line.element().type();
    Reduction reduction = line.reduction() == Reduction.MEAN ? Reduction.SUM : line.reduction();
    Variable result = ir.slot(new Constant(type, reduction.identity(type)));
    ir.branch(
        ir.apply(Op.GE, count, Constant.i64(shortest(line))),
        () ->
            ir.assign(
                result,
                ir.reduce(
                    reduction,
                    Extent.VECTOR_LINE,
                    type,
                    line.shape(),
                    k -> element(line, k.getFirst()))),
        () ->
            ir.repeat(
                count,
                k -> ir.assign(result, ir.apply(reduction.combiner(), result, element(line, k)))));
    boolean divides = line.reduction() == Reduction.MEAN && line.extent() == Extent.LINE;
    ir.assign(line.target(), divides ? ir.apply(Op.DIV, result, ir.convert(count, type)) : result);
  }

  private Operand element(Statement.Reduce line, Operand index) {
    Cloner cloner = new Cloner(ir, Statement.assigned(line.body()));
    cloner.substitute(line.indices().getFirst(), index);
    line.body().forEach(cloner::emit);
    return cloner.copyOf(line.element());
  }
}
