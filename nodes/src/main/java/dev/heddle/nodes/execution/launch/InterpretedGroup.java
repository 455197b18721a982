package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.execution.races.RaceCheck;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the interpreted work-items of one group share. */
final class InterpretedGroup {
  private final BarrierScheduler relay;
  private final long number;
  private final @Nullable RaceCheck races;
  private final Map<Object, ArrayValue> shared = new HashMap<>();
  private final int size;

  /** Where work-items wait now. Subgroups run one after the other, so one entry serves them all. */
  private final Map<ExecutionScope, InterpretedCollective> open =
      new EnumMap<>(ExecutionScope.class);

  private long round;
  private long subgroupRound;

  InterpretedGroup(BarrierScheduler relay, long number, int size, @Nullable RaceCheck races) {
    this.size = size;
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

  /** How many collectives its subgroups have passed, all together. */
  long subgroupRound() {
    return subgroupRound;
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

  void barrier() {
    arrive(Builtin.BARRIER);
    relay.pause(ExecutionScope.GROUP);
  }

  /**
   * Posts the value of the work-item at this place of the collective's scope, and waits for the
   * others.
   */
  InterpretedCollective exchange(Builtin which, int place, Object value) {
    InterpretedCollective collective = arrive(which);
    collective.post(place, value);
    relay.pause(which.scope());
    return collective;
  }

  private InterpretedCollective arrive(Builtin which) {
    InterpretedCollective collective =
        open.computeIfAbsent(
            which.scope(),
            scope ->
                new InterpretedCollective(
                    which, scope == ExecutionScope.GROUP ? size : ExecutionScope.LANES));
    collective.arrive(which);
    return collective;
  }

  /** Runs when every work-item of the group, or of the running subgroup, has paused or returned. */
  void complete(ExecutionScope scope) {
    open.remove(scope);
    if (scope == ExecutionScope.GROUP) {
      round++;
    } else {
      subgroupRound++;
    }
  }
}
