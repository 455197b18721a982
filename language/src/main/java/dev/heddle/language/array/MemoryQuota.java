package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of one context: it limits their bytes, and frees them when the context closes. Those
 * that are no longer reachable do not count.
 */
public final class MemoryQuota {
  private static final ScopedValue<MemoryQuota> CURRENT = ScopedValue.newInstance();

  private final long limit;
  private final List<Charge> charges = new ArrayList<>();
  private final ReferenceQueue<Storage> unreachable = new ReferenceQueue<>();
  private ZeroCountList zeroCounts = new ZeroCountList(this);
  private long births;
  private long used;

  /** What one storage counts for. */
  final class Charge extends WeakReference<Storage> {
    private final long bytes;

    /** In the list; negative once it has ended. */
    private int place = charges.size();

    private Charge(Storage owner, long bytes) {
      super(owner, unreachable);
      this.bytes = bytes;
    }

    ZeroCountList zeroCounts() {
      return zeroCounts;
    }

    void end() {
      if (place >= 0) {
        Charge last = charges.getLast();
        charges.set(place, last);
        last.place = place;
        charges.removeLast();
        place = -1;
        used -= bytes;
      }
    }
  }

  public MemoryQuota(long limit) {
    this.limit = limit;
  }

  /** That of the call that is running. */
  public ZeroCountList zeroCounts() {
    return zeroCounts;
  }

  public ZeroCountList newZeroCounts() {
    return new ZeroCountList(this);
  }

  public void setZeroCounts(ZeroCountList list) {
    zeroCounts = list;
  }

  /** How many counted storages have been made. */
  long births() {
    return births;
  }

  long nextBirth() {
    return births++;
  }

  /** Takes in the arrays that {@code work} makes on this thread. */
  public <T> T during(Supplier<T> work) {
    return ScopedValue.where(CURRENT, this).call(work::get);
  }

  /** Refuses arrays of so many bytes in all, if they could never fit. It takes nothing. */
  public static void checkRoom(long bytes) {
    long limit = limit();
    if (bytes > limit) {
      throw HeddleError.value(
          "its arrays take " + bytes + " bytes, and the limit on memory is " + limit);
    }
  }

  /** How many bytes further arrays of the context at work could take. */
  public static long room() {
    return limit() - (CURRENT.isBound() ? CURRENT.get().used : 0);
  }

  /** That of the context at work, or else the machine's. */
  public static long limit() {
    return Math.min(
        MachineMemory.forArrays(), CURRENT.isBound() ? CURRENT.get().limit : Long.MAX_VALUE);
  }

  /** Null outside any context's work, and for an empty array, which contexts may share. */
  static @Nullable Charge charge(Storage owner, long bytes) {
    return bytes > 0 && CURRENT.isBound() ? CURRENT.get().admit(owner, bytes) : null;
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
      throw limit == Long.MAX_VALUE ? NativeBlock.exhausted(bytes) : overLimit(bytes);
    }
    Charge charge = new Charge(owner, bytes);
    charges.add(charge);
    used += bytes;
    return charge;
  }

  private HeddleError overLimit(long bytes) {
    return HeddleError.outOfMemory(
            "an array of "
                + bytes
                + " bytes does not fit the memory limit of "
                + limit
                + " bytes, of which "
                + used
                + " are in use")
        .withHint("raise `--max-memory`, or the option `heddle.MaxMemory`");
  }

  /** Frees every array, also those that Java still holds. No launch may be running. */
  public void close() {
    for (Charge charge : List.copyOf(charges)) {
      Storage storage = charge.get();
      if (storage != null) {
        storage.free();
      }
    }
    Storage.releaseIdle();
  }
}
