package dev.heddle.nodes.execution.launch;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The values that the interpreted work-items of a group or a subgroup give to one call, by their
 * places in it.
 */
final class InterpretedCollective {
  private final Builtin which;
  private final long[] values;
  private final BitSet present = new BitSet();
  private @Nullable ScalarType type;
  private boolean isCombined;

  InterpretedCollective(Builtin which, int size) {
    this.which = which;
    values = new long[size];
  }

  /** The kernel's checks keep work-items together, but a value set in a debugger can part them. */
  void arrive(Builtin reached) {
    if (reached != which) {
      throw HeddleError.value(
          "this work-item has reached `"
              + reached
              + "`, but its "
              + which.scope()
              + " waits at `"
              + which
              + "`");
    }
  }

  void post(int place, Object value) {
    ScalarType given = Objects.requireNonNull(Scalars.typeOf(value));
    if (type != null && type != given) {
      throw HeddleError.type(
          "`"
              + which
              + "` is given "
              + given
              + " by this work-item, but "
              + ValueKinds.of(valueAt(present.nextSetBit(0)))
              + " by another");
    }
    type = given;
    values[place] = Scalars.bits(value, given);
    present.set(place);
  }

  /** This and the other results are for when all have arrived. */
  Object combined(int place) {
    if (!isCombined) {
      ScalarType combined = Objects.requireNonNull(type);
      long identity = GroupScan.identity(which.combiner(), combined);
      Arrays.setAll(values, each -> present.get(each) ? values[each] : identity);
      GroupScan.scan(which.combiner(), combined, values);
      isCombined = true;
    }
    return valueAt(which.isScan() ? place : values.length - 1);
  }

  long ballot() {
    return present.stream().mapToLong(lane -> values[lane] << lane).sum();
  }

  Object ofLane(long lane) {
    if (lane < 0 || lane >= values.length || !present.get((int) lane)) {
      throw ValueKinds.absentLane(lane);
    }
    return valueAt((int) lane);
  }

  private Object valueAt(int place) {
    return Scalars.box(Objects.requireNonNull(type), values[place]);
  }
}
