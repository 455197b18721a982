package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.dsl.Cached;
import com.oracle.truffle.api.dsl.GenerateInline;
import com.oracle.truffle.api.dsl.ImportStatic;
import com.oracle.truffle.api.dsl.NeverDefault;
import com.oracle.truffle.api.dsl.ReportPolymorphism;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.nodes.DirectCallNode;
import com.oracle.truffle.api.nodes.IndirectCallNode;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Reductions;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.builtin.Signatures;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.LaunchSite;
import dev.heddle.nodes.tree.operator.OperationNode;
import dev.heddle.nodes.tree.operator.OperationNodeGen;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.HeddleValue;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.ReductionFunction;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls a value, with an inline cache for each kind of callee that loops use. */
@GenerateInline(false)
@ImportStatic({Scalars.class, Builtin.class})
abstract class DispatchNode extends Node {
  abstract Object execute(CallNode site, Object callee, Object[] arguments, CallStack stack);

  @Specialization(guards = "closure.code() == code", limit = "3")
  static Object direct(
      CallNode site,
      Closure closure,
      Object[] arguments,
      CallStack stack,
      @Cached("closure.code()") FunctionCode code,
      @Cached(value = "site.order(code)", dimensions = 1) int[] order,
      @Cached("create(code.target())") DirectCallNode call) {
    try {
      return call.call(site.frameArguments(closure, order, arguments, stack));
    } catch (HeddleException e) {
      throw site.left(e, closure);
    }
  }

  @Specialization(replaces = "direct")
  @ReportPolymorphism.Megamorphic
  static Object indirect(
      CallNode site,
      Closure closure,
      Object[] arguments,
      CallStack stack,
      @Cached.Shared @Cached IndirectCallNode call) {
    try {
      return call.call(closure.code().target(), site.frameArguments(closure, arguments, stack));
    } catch (HeddleException e) {
      throw site.left(e, closure);
    }
  }

  @Specialization(
      guards = {"function.op() == op", "site.passes(op.arity())"},
      limit = "3")
  static Object scalarFunction(
      CallNode site,
      ScalarFunction function,
      Object[] arguments,
      CallStack stack,
      @Cached("function.op()") Op op,
      @Cached("operation(op)") OperationNode operation) {
    return operation.execute(
        arguments[0], op.arity() > 1 ? arguments[1] : null, op.arity() > 2 ? arguments[2] : null);
  }

  @NeverDefault
  static OperationNode operation(Op op) {
    return OperationNodeGen.create(op);
  }

  @Specialization(
      guards = {
        "site.passes(1)",
        "from != null",
        "target.type() == to",
        "is(first(site, arguments), from)"
      },
      limit = "4")
  static Object conversion(
      CallNode site,
      TypeValue target,
      Object[] arguments,
      CallStack stack,
      @Cached("typeOf(first(site, arguments))") ScalarType from,
      @Cached("target.type()") ScalarType to) {
    return Scalars.box(
        to, Conversions.convert(from, to, Scalars.bits(first(site, arguments), from)));
  }

  @Specialization(
      guards = {
        "builtin == BITCAST",
        "site.passes(2)",
        "operation != null",
        "casts(operation, first(site, arguments), arguments)"
      },
      limit = "2")
  static Object bitcast(
      CallNode site,
      Builtin builtin,
      Object[] arguments,
      CallStack stack,
      @Cached("cast(site, arguments)") Operation operation) {
    return Scalars.box(
        operation.result(),
        operation.apply(Scalars.bits(first(site, arguments), operation.first()), 0, 0));
  }

  static @Nullable Operation cast(CallNode site, Object[] arguments) {
    ScalarType from = Scalars.typeOf(first(site, arguments));
    return from != null && arguments[1] instanceof TypeValue to
        ? Operation.bitcast(from, to.type())
        : null;
  }

  static boolean casts(Operation operation, Object value, Object[] arguments) {
    return Scalars.is(value, operation.first())
        && arguments[1] instanceof TypeValue to
        && to.type() == operation.result();
  }

  @Specialization(guards = {"builtin == LEN", "site.passes(1)"})
  static Object length(CallNode site, Builtin builtin, Object[] arguments, CallStack stack) {
    return site.context().builtins().length(arguments[0]);
  }

  @Specialization(guards = {"builtin == TYPE", "site.passes(1)"})
  static Object type(CallNode site, Builtin builtin, Object[] arguments, CallStack stack) {
    return Builtins.type(first(site, arguments));
  }

  @Specialization(
      guards = {"builtin == RANGE", "site.passes(1) || (site.passes(2) || site.passes(3))"})
  static Object range(CallNode site, Builtin builtin, Object[] arguments, CallStack stack) {
    return RangeValue.of(
        first(site, arguments),
        site.count() > 1 ? site.typedArgument(arguments, 1) : null,
        site.count() > 2 ? site.typedArgument(arguments, 2) : 1L);
  }

  @Specialization(guards = {"builtin == CLOCK", "site.passes(0)"})
  static Object clock(CallNode site, Builtin builtin, Object[] arguments, CallStack stack) {
    return site.context().builtins().clock();
  }

  static Object first(CallNode site, Object[] arguments) {
    return site.typedArgument(arguments, 0);
  }

  @Specialization(
      guards = {"site.passes(1)", "isArray(arguments)", "reduction != null", "function == known"},
      limit = "2")
  static Object reduction(
      CallNode site,
      HeddleValue function,
      Object[] arguments,
      CallStack stack,
      @Cached("function") HeddleValue known,
      @Cached("reductionOf(function)") Reduction reduction,
      @Cached("site.context().fusion()") Fusion fusion) {
    return Reductions.whole(fusion, reduction, arguments[0]);
  }

  /** Null unless it reduces one array. */
  static @Nullable Reduction reductionOf(Object function) {
    return Signatures.meaning(function, 1, List.of()) instanceof ReductionFunction reducing
        ? reducing.reduction()
        : null;
  }

  static boolean isArray(Object[] arguments) {
    return arguments[0] instanceof ArrayValue || arguments[0] instanceof DeferredArray;
  }

  @Specialization(guards = "kernel.binder().code() == code", limit = "3")
  static Object launch(
      CallNode site,
      KernelValue kernel,
      Object[] arguments,
      CallStack stack,
      @Cached("kernel.binder().code()") FunctionCode code,
      @Cached(value = "site.order(code)", dimensions = 1) int[] order,
      @Cached("create(code.target())") DirectCallNode call,
      @Cached("site.context().launches().newSite(site)") LaunchSite plans) {
    if (stack.depth() >= CallNode.MAX_DEPTH || !plans.repeat(kernel, arguments)) {
      Object bound = direct(site, kernel.binder(), arguments, stack, code, order, call);
      plans.launch(kernel, arguments, order, ((TupleValue) bound).elements(), stack);
    }
    return None.VALUE;
  }

  @Specialization(replaces = "launch")
  static Object launchAny(
      CallNode site,
      KernelValue kernel,
      Object[] arguments,
      CallStack stack,
      @Cached.Shared @Cached IndirectCallNode call) {
    Object bound = indirect(site, kernel.binder(), arguments, stack, call);
    site.context().launches().launch(kernel, site, ((TupleValue) bound).elements(), stack, false);
    return None.VALUE;
  }

  @Specialization(guards = "isLibrary(callee)")
  static Object library(CallNode site, Object callee, Object[] arguments, CallStack stack) {
    return site.context().builtins().call(callee, arguments, site, stack);
  }

  static boolean isLibrary(Object callee) {
    return !(callee instanceof Closure || callee instanceof KernelValue);
  }
}
