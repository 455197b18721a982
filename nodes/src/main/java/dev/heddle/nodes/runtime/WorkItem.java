package dev.heddle.nodes.runtime;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import java.util.function.LongSupplier;

/** The work-item that the interpreter is running, as the builtins of kernels see it. */
public interface WorkItem {
  void print(String line);

  /** What {@code local_id} and its like give for dimension {@code d}. */
  long geometry(Builtin which, long d);

  /** The group's array for the call at {@code site}. */
  ArrayValue shared(Span site, ScalarType type, long[] shape);

  Object barrier();

  Object collective(Builtin which, Object value);

  int lane();

  /** A bit for each lane of the subgroup that votes true. */
  long ballot(Builtin which, boolean vote);

  Object shuffle(Object value, long lane);

  /** Runs the update of one element, and gives its result. */
  long atomically(AtomicOp op, LongSupplier update);
}
