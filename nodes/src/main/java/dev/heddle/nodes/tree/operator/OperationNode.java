package dev.heddle.nodes.tree.operator;

import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.dsl.Cached;
import com.oracle.truffle.api.dsl.GenerateInline;
import com.oracle.truffle.api.dsl.ImportStatic;
import com.oracle.truffle.api.dsl.ReportPolymorphism;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.library.array.ActiveScalars;
import dev.heddle.nodes.library.array.ArrayPlan;
import dev.heddle.nodes.library.array.ComplexArrays;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.array.NanCheck;
import dev.heddle.nodes.library.array.Operators;
import dev.heddle.nodes.library.array.ScalarPlan;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import org.jspecify.annotations.Nullable;

/** Applies one operator or scalar function. Operands past its arity are null. */
@GenerateInline(false)
@ImportStatic(ActiveScalars.class)
public abstract class OperationNode extends Node {
  final Op op;

  @CompilationFinal private boolean checksNans;

  OperationNode(Op op) {
    this.op = op;
  }

  /** Only while the tree is built. */
  public final void checkNans() {
    checksNans = true;
  }

  /** For an operator, under {@link NanCheck} if that is on. */
  public final Object checked(Object a, @Nullable Object b) {
    Object result = execute(a, b, null);
    if (checksNans && b != null) {
      NanCheck.ofElements(NodeContext.of(this).fusion(), op, result, a, b);
    }
    return result;
  }

  public final boolean isAdditive() {
    return op == Op.ADD || op == Op.SUB;
  }

  public static boolean updatesInPlace(@Nullable Object value) {
    return value instanceof ArrayValue || ComplexValue.isArray(value);
  }

  /** {@code array op= value} in place. */
  public final void update(Object array, Object value) {
    if (!(array instanceof ArrayValue target)) {
      ComplexArrays.update(NodeContext.of(this).fusion(), (ComplexValue) array, op, value);
      return;
    }
    if (checksNans && target.accumulation() == null) {
      var _ = checked(ArrayValue.orElement(target.data()), value);
    }
    Elementwise.update(NodeContext.of(this).fusion(), target, op, value);
  }

  public abstract Object execute(Object a, @Nullable Object b, @Nullable Object c);

  /** Apart from {@link #anything}, so that a derivative does not cost the node its plans. */
  @Specialization(guards = "isAmong(a, b, c)")
  final Object active(Object a, Object b, Object c) {
    return Operators.apply(NodeContext.of(this).fusion(), op, a, b, c);
  }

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
