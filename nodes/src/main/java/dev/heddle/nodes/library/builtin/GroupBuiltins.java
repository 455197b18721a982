package dev.heddle.nodes.library.builtin;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.ArrayArguments;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.array.Operators;
import dev.heddle.nodes.runtime.WorkItem;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.function.LongSupplier;

/**
 * The builtins of kernels, for the interpreter. The partial evaluator has checked the calls, except
 * those typed in a debugger.
 */
final class GroupBuiltins {
  private GroupBuiltins() {}

  static Object call(WorkItem item, Builtin builtin, Arguments<Object> arguments, Span site) {
    return switch (builtin) {
      case SHARED ->
          item.shared(site, ArrayArguments.dtype(arguments, 1), ArrayArguments.shape(arguments, 0));
      case BARRIER -> item.barrier();
      case GROUP_SUM,
          GROUP_MIN,
          GROUP_MAX,
          GROUP_SCAN,
          SUBGROUP_SUM,
          SUBGROUP_MIN,
          SUBGROUP_MAX,
          SUBGROUP_SCAN ->
          collective(item, builtin, arguments.get(0));
      case LANE_ID -> Long.valueOf(item.lane());
      case SUBGROUP_ANY -> item.ballot(builtin, condition(arguments)) != 0;
      case SUBGROUP_ALL -> item.ballot(builtin, !condition(arguments)) == 0;
      case SUBGROUP_BALLOT ->
          Scalars.box(ScalarType.U32, item.ballot(builtin, condition(arguments)));
      case SUBGROUP_SHUFFLE -> shuffle(item, arguments);
      default ->
          Long.valueOf(
              item.geometry(builtin, Scalars.integer(arguments.get(0, 0L), "a dimension")));
    };
  }

  private static Object collective(WorkItem item, Builtin builtin, Object value) {
    ScalarType type = Scalars.typeOf(value);
    return type != null && type.isHalf()
        ? Operators.convert(
            item.collective(builtin, Operators.convert(value, type.computedIn())), type)
        : item.collective(builtin, value);
  }

  private static boolean condition(Arguments<Object> arguments) {
    if (arguments.get(0) instanceof Boolean holds) {
      return holds;
    }
    throw arguments.misfit(0, "a bool", ValueKinds.of(arguments.get(0)));
  }

  private static Object shuffle(WorkItem item, Arguments<Object> arguments) {
    if (Scalars.typeOf(arguments.get(0)) == null) {
      throw arguments.misfit(0, "a number or a bool", ValueKinds.of(arguments.get(0)));
    }
    if (!Scalars.isInteger(arguments.get(1))) {
      throw arguments.misfit(1, "an integer", ValueKinds.of(arguments.get(1)));
    }
    return item.shuffle(arguments.get(0), Scalars.convert(arguments.get(1), ScalarType.I64));
  }

  static Object atomic(WorkItem item, AtomicOp op, Arguments<Object> arguments) {
    NdArray element = ArrayArguments.array(arguments, 0);
    if (element.rank() > 0) {
      throw arguments.misfit(0, "an element, such as `a[j]`", ValueKinds.of(arguments.get(0)));
    }
    op.check(element.type());
    long[] values = new long[2];
    for (int i = 0; i < op.arity(); i++) {
      Elementwise.checkStore(arguments.get(i + 1), element.type());
      values[i] = Scalars.convert(arguments.get(i + 1), element.type());
    }
    LongSupplier update =
        () -> {
          long old = element.load(element.offset());
          element.store(element.offset(), op.apply(element.type(), old, values[0], values[1]));
          return old;
        };
    return Scalars.box(element.type(), item.atomically(op, update));
  }
}
