package dev.heddle.backend.cpu;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.ElementBytes;
import dev.heddle.language.array.HostStorage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a kernel that {@link AccumulateAtomics} has rewritten. It accumulates in new arrays, which
 * are then added to the real ones atomically, since another thread's launch may be updating those
 * too.
 */
record PrivateAtomics(Map<Buffer, Access> accesses) {
  /** Adding an element from Java costs as much as many updates. In a larger array, few collide. */
  private static final int ITEMS_PER_ELEMENT = 64;

  private static final NdArray ABSENT = NdArray.uncounted(ScalarType.U8, 0);
  private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();
  private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();

  boolean suit(Launch launch) {
    List<NdArray> arrays = launch.arrays();
    for (Buffer buffer : accesses.keySet()) {
      NdArray array = arrays.get(buffer.id());
      if (array.size() == 0
          || array.storage() instanceof HostStorage
          || array.span() > launch.items() / ITEMS_PER_ELEMENT) {
        return false;
      }
      for (int other = 0; other < arrays.size(); other++) {
        if (other != buffer.id() && arrays.get(other).mayOverlap(array)) {
          return false;
        }
      }
    }
    return !accesses.isEmpty();
  }

  /** A launch like this one, whose arrays {@link #run} replaces. */
  static Launch standIn(Launch launch) {
    return new Launch(
        launch.starts(),
        launch.extents(),
        launch.words(),
        new ArrayList<>(launch.arrays()),
        launch.traffic(),
        launch.items());
  }

  /** {@code kernel} runs {@code standIn}. Null if it declines to. */
  @Nullable Outcome run(Launch launch, Launch standIn, Supplier<@Nullable Outcome> kernel) {
    List<NdArray> arrays = standIn.arrays();
    Collections.copy(arrays, launch.arrays());
    try {
      accesses.forEach((buffer, access) -> {
        NdArray real = arrays.get(buffer.id());
        arrays.set(
            buffer.id(),
            Accumulators.likeAt(
                real, Accumulators.identities(real.type(), access, real.span()), 0));
      });
      Outcome outcome = kernel.get();
      accesses.forEach((buffer, access) ->
          add(launch.arrays().get(buffer.id()), arrays.get(buffer.id()), access));
      return outcome;
    } finally {
      forgetArrays(standIn);
    }
  }

  /** So that a plan keeps no memory alive. */
  static void forgetArrays(Launch standIn) {
    Collections.fill(standIn.arrays(), ABSENT);
  }

  private static void add(NdArray target, NdArray own, Access access) {
    ScalarType type = target.type();
    Operation combiner = Operation.of(access.combiner(), type);
    long identity = access.identity(type);
    long[] updates = own.loadRun(0, Math.toIntExact(target.span()));
    target
        .storage()
        .access(
            target.firstByte(),
            target.endByte(),
            true,
            memory -> {
              for (int i = 0; i < updates.length; i++) {
                long at = (long) i * type.bytes();
                for (boolean isDone = updates[i] == identity; !isDone; ) {
                  long old = ElementBytes.get(memory, type, at);
                  long next = combiner.apply(old, updates[i], 0);
                  isDone =
                      type.bytes() == Long.BYTES
                          ? LONG.compareAndSet(memory, at, old, next)
                          : INT.compareAndSet(memory, at, (int) old, (int) next);
                }
              }
            });
  }
}
