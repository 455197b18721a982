package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.Scalars;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A math function as the interpreter calls it. The first calls in a JVM run the prelude's nodes,
 * since the compiler is slow to load. All later ones, in any context, run bytecode.
 */
public final class TieredMath {
  private static final int COLD_CALLS = 1000;

  /** In {@link ContextState#work}. The prelude's nodes do not count their own. */
  private static final int WORK_OF_A_COLD_CALL = 500;

  private static final Map<Operation, State> STATES = new ConcurrentHashMap<>();

  private final Prelude prelude;
  private final Operation operation;
  private final State state;

  /** A race between contexts loses a count, or compiles twice. */
  private static final class State {
    int calls;
    volatile @Nullable LongBinaryOperator bytecode;
  }

  TieredMath(Prelude prelude, Operation operation) {
    this.prelude = prelude;
    this.operation = operation;
    state = STATES.computeIfAbsent(operation, _ -> new State());
  }

  @TruffleBoundary
  long apply(long a, long b) {
    LongBinaryOperator bytecode = state.bytecode;
    return bytecode == null ? cold(a, b) : bytecode.applyAsLong(a, b);
  }

  private long cold(long a, long b) {
    if (++state.calls > COLD_CALLS) {
      // The compiler folds constants, and so may come here itself.
      state.calls = 0;
      state.bytecode = prelude.compile(operation);
    }
    prelude.addWork(WORK_OF_A_COLD_CALL);
    Closure function = prelude.math(operation);
    ScalarType type = operation.first();
    Object x = Scalars.box(type, a);
    return Scalars.bits(
        operation.op().arity() == 1 ? function.call(x) : function.call(x, Scalars.box(type, b)),
        type);
  }
}
