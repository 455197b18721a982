package dev.heddle.nodes.tree.operator;

import com.oracle.truffle.api.dsl.Cached;
import com.oracle.truffle.api.dsl.GenerateInline;
import com.oracle.truffle.api.dsl.ReportPolymorphism;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.library.array.ArrayPlan;
import dev.heddle.nodes.library.array.Operators;
import dev.heddle.nodes.library.array.ScalarPlan;
import dev.heddle.nodes.tree.base.NodeContext;
import org.jspecify.annotations.Nullable;

/** Applies one operator or scalar function. Operands past its arity are null. */
@GenerateInline(false)
public abstract class OperationNode extends Node {
  final Op op;

  OperationNode(Op op) {
    this.op = op;
  }

  public abstract Object execute(Object a, @Nullable Object b, @Nullable Object c);

  @Specialization(
      guards = {"plan != null", "plan.accepts(a, b, c)"},
      limit = "4")
  static Object scalars(Object a, Object b, Object c, @Cached("plan(a, b, c)") ScalarPlan plan) {
    return plan.apply(a, b, c);
  }

  final @Nullable ScalarPlan plan(Object a, @Nullable Object b, @Nullable Object c) {
    return ScalarPlan.of(NodeContext.of(this).fusion().prelude(), op, a, b, c);
  }

  @Specialization(
      guards = {"plan != null", "plan.accepts(a, b, c)"},
      limit = "2")
  static Object arrays(Object a, Object b, Object c, @Cached("arrayPlan(a, b, c)") ArrayPlan plan) {
    return plan.apply(a, b, c);
  }

  final @Nullable ArrayPlan arrayPlan(Object a, @Nullable Object b, @Nullable Object c) {
    return ArrayPlan.of(NodeContext.of(this).fusion(), op, a, b, c);
  }

  @Specialization(replaces = {"scalars", "arrays"})
  @ReportPolymorphism.Megamorphic
  final Object anything(Object a, Object b, Object c) {
    return Operators.apply(NodeContext.of(this).fusion(), op, a, b, c);
  }
}
