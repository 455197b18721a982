package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A limit on the bytes of one context's arrays. Arrays that are no longer reachable do not count.
 */
public final class MemoryCap {
  private static final ScopedValue<MemoryCap> CURRENT = ScopedValue.newInstance();

  private final long limit;
  private final Set<Charge> charges = new HashSet<>();
  private final ReferenceQueue<Storage> unreachable = new ReferenceQueue<>();
  private long used;

  /** What one storage counts for. */
  final class Charge extends WeakReference<Storage> {
    private final long bytes;

    private Charge(Storage owner, long bytes) {
      super(owner, unreachable);
      this.bytes = bytes;
    }

    void end() {
      used -= charges.remove(this) ? bytes : 0;
    }
  }

  public MemoryCap(long limit) {
    this.limit = limit;
  }

  /** Counts the arrays that {@code work} makes on this thread. */
  public <T> T during(Supplier<T> work) {
    return ScopedValue.where(CURRENT, this).call(work::get);
  }

  /** Null where there is no cap. */
  static @Nullable Charge charge(Storage owner, long bytes) {
    return CURRENT.isBound() ? CURRENT.get().admit(owner, bytes) : null;
  }

  private Charge admit(Storage owner, long bytes) {
    for (Reference<?> gone = unreachable.poll(); gone != null; gone = unreachable.poll()) {
      ((Charge) gone).end();
    }
    if (bytes > limit - used && bytes <= limit) {
      System.gc();
      charges.stream().filter(charge -> charge.refersTo(null)).toList().forEach(Charge::end);
    }
    if (bytes > limit - used) {
      throw HeddleError.value(
              "an array of "
                  + bytes
                  + " bytes does not fit the memory limit of "
                  + limit
                  + " bytes, of which "
                  + used
                  + " are in use")
          .withHint("raise `--max-memory`, or the option `heddle.MaxMemory`");
    }
    Charge charge = new Charge(owner, bytes);
    charges.add(charge);
    used += bytes;
    return charge;
  }
}
