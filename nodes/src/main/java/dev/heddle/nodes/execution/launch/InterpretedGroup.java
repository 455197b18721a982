package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.execution.races.RaceCheck;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the interpreted work-items of one group share. */
final class InterpretedGroup {
  private final BarrierScheduler relay;
  private final long number;
  private final @Nullable RaceCheck races;
  private final Map<Object, ArrayValue> shared = new HashMap<>();
  private final List<Posted> posted = new ArrayList<>();
  private @Nullable Builtin meeting;
  private long round;

  /** One work-item's value for a collective, and then its result. */
  private static final class Posted {
    private final Builtin which;
    private final int place;
    private Object value;

    Posted(Builtin which, int place, Object value) {
      this.place = place;
      this.which = which;
      this.value = value;
    }
  }

  InterpretedGroup(BarrierScheduler relay, long number, @Nullable RaceCheck races) {
    this.relay = relay;
    this.number = number;
    this.races = races;
  }

  long number() {
    return number;
  }

  /** How many barriers and collectives it has passed. */
  long round() {
    return round;
  }

  ArrayValue shared(Object key, ScalarType type, long[] shape) {
    return shared.computeIfAbsent(
        key,
        _ -> {
          NdArray array = NdArray.zeros(type, shape);
          if (races != null) {
            races.watchShared(array);
          }
          return new ArrayValue(array);
        });
  }

  /** The kernel's checks keep a group together, but a value set in a debugger can part it. */
  private void arrive(Builtin which) {
    if (meeting != null && meeting != which) {
      throw HeddleError.value(
          "this work-item has reached `" + which + "`, but its group waits at `" + meeting + "`");
    }
    meeting = which;
  }

  void barrier() {
    arrive(Builtin.BARRIER);
    relay.pause();
  }

  /** {@code place} is the work-item's number in the group; they arrive in that order. */
  Object collective(Builtin which, int place, Object value) {
    ScalarType type = Scalars.typeOf(value);
    if (type == null || type == ScalarType.BOOL) {
      throw ValueKinds.expected("`v` of `" + which + "`", "a number", ValueKinds.of(value));
    }
    if (!posted.isEmpty() && Scalars.typeOf(posted.getFirst().value) != type) {
      throw HeddleError.type(
          "`"
              + which
              + "` is given "
              + type
              + " by this work-item, but "
              + ValueKinds.of(posted.getFirst().value)
              + " by another");
    }
    arrive(which);
    Posted mine = new Posted(which, place, value);
    posted.add(mine);
    relay.pause();
    return mine.value;
  }

  /** Runs when every work-item has paused or returned. */
  void completeCollective() {
    if (!posted.isEmpty()) {
      Builtin which = posted.getFirst().which;
      ScalarType type = Objects.requireNonNull(Scalars.typeOf(posted.getFirst().value));
      long[] values = new long[posted.getLast().place + 1];
      Arrays.fill(values, GroupScan.identity(which.combiner(), type));
      posted.forEach(each -> values[each.place] = Scalars.bits(each.value, type));
      GroupScan.scan(which.combiner(), type, values);
      posted.forEach(each ->
          each.value =
              Scalars.box(
                  type, values[which == Builtin.GROUP_SCAN ? each.place : values.length - 1]));
    }
    posted.clear();
    meeting = null;
    round++;
  }
}
