package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The Java memory that one context has been given. The same memory gets the same {@link Loan}
 * wherever that can be told, so that its views alias on every backend.
 */
public final class Loans {
  /** Arrays are hashed by identity. */
  private final Map<Object, WeakReference<HeapLoan>> arrays = new WeakHashMap<>();

  /** An entry lasts while its loan, which holds the key, is reachable. */
  private final Map<NativeLoan.Region, WeakReference<NativeLoan>> regions = new WeakHashMap<>();

  private final List<Loan> inUse = new ArrayList<>();

  /** Of the loans in use: whose each Java array is, and those whose array is hidden or absent. */
  private final IdentityHashMap<Object, List<Loan>> users = new IdentityHashMap<>(2);

  private final List<Loan> baseless = new ArrayList<>();

  /** Null unless it is a rectangular array of primitives, of a rank that Heddle has. */
  public @Nullable NdArray ofArray(Object array) {
    ScalarType type = JavaArrays.elementType(array);
    long[] shape = JavaArrays.shape(array);
    if (type == null || shape.length > Shapes.MAX_RANK || JavaArrays.rows(array, shape) == null) {
      return null;
    }
    Loan loan =
        shape.length == 1 && type != ScalarType.BOOL ? flat(array) : nested(array, type, shape);
    return new NdArray(loan, type, 0, shape, Shapes.rowMajorStrides(shape));
  }

  private HeapLoan flat(Object array) {
    HeapLoan loan = known(arrays, array);
    if (loan == null) {
      MemorySegment memory = JavaArrays.segment(array);
      loan = new HeapLoan(this, memory, memory.byteSize());
      arrays.put(array, new WeakReference<>(loan));
    }
    return loan;
  }

  private RowsLoan nested(Object array, ScalarType type, long[] shape) {
    if (known(arrays, array) instanceof RowsLoan loan && loan.hasShape(shape)) {
      return loan;
    }
    RowsLoan loan = new RowsLoan(this, array, type, shape.clone());
    arrays.put(array, new WeakReference<>(loan));
    return loan;
  }

  private static <K, V> @Nullable V known(Map<K, WeakReference<V>> loans, K key) {
    WeakReference<V> known = loans.get(key);
    return known == null ? null : known.get();
  }

  /** {@code origin} is the buffer or segment that Java gave. */
  public NdArray ofSegment(MemorySegment memory, Object origin, ScalarType type) {
    if (!memory.scope().isAlive()) {
      throw NativeLoan.closed();
    }
    Object base = memory.heapBase().orElse(null);
    Loan loan =
        base != null
            ? flat(base)
            : memory.isNative()
                ? offHeap(memory, origin)
                : new HeapLoan(this, memory, memory.byteSize());
    return view(loan, base == null ? 0 : memory.address(), memory.byteSize(), type);
  }

  private NativeLoan offHeap(MemorySegment memory, Object origin) {
    NativeLoan loan = known(regions, NativeLoan.Region.of(memory));
    if (loan == null || !loan.livesAs(memory, origin)) {
      loan = new NativeLoan(this, memory, origin);
      regions.remove(loan.region());
      regions.put(loan.region(), new WeakReference<>(loan));
    }
    return loan;
  }

  /** Some bytes of a loan, as a row of another type. */
  public static NdArray view(Loan loan, long from, long bytes, ScalarType type) {
    if (bytes % type.bytes() != 0) {
      throw HeddleError.value(
          Wording.count(bytes, "byte")
              + " cannot be divided into elements of "
              + type
              + ", which take "
              + type.bytes()
              + " each");
    }
    if (from % type.bytes() != 0
        || (loan instanceof NativeLoan && loan.address() % type.bytes() != 0)) {
      throw HeddleError.value(
          "this memory is not aligned for "
              + type
              + ": it must start at a multiple of "
              + type.bytes()
              + " bytes");
    }
    return new NdArray(
        loan, type, from / type.bytes(), new long[] {bytes / type.bytes()}, new long[] {1});
  }

  /** The Java array of which this is the whole view, in its own type and shape; else null. */
  public static @Nullable Object original(NdArray view) {
    Object array =
        switch (view.storage()) {
          case RowsLoan nested -> nested.array();
          case HeapLoan flat -> Objects.requireNonNull(flat.memory()).heapBase().orElse(null);
          default -> null;
        };
    return array != null
            && view.isContiguous()
            && view.type() == JavaArrays.elementType(array)
            && Arrays.equals(view.shape(), JavaArrays.shape(array))
        ? array
        : null;
  }

  /** Whether any Java memory has been touched since Java last had control. */
  public boolean isInUse() {
    return !inUse.isEmpty();
  }

  /** Notes a loan's first access, and introduces it to those that cover the same memory. */
  void begin(Loan loan) {
    inUse.add(loan);
    MemorySegment memory = loan.memory();
    List<Object> bases =
        loan instanceof RowsLoan nested
            ? nested.findRows()
            : Objects.requireNonNull(memory).heapBase().stream().toList();
    Set<Loan> rivals = new HashSet<>();
    for (Object base : bases) {
      List<Loan> earlier = users.computeIfAbsent(base, _ -> new ArrayList<>());
      rivals.addAll(earlier);
      if (!earlier.contains(loan)) {
        earlier.add(loan);
      }
    }
    for (Loan other : bases.isEmpty() ? inUse : baseless) {
      if (!other.equals(loan) && overlap(memory, other.memory())) {
        rivals.add(other);
      }
    }
    if (bases.isEmpty()) {
      baseless.add(loan);
    }
    for (Loan rival : rivals) {
      rival.meet(loan);
      loan.meet(rival);
    }
  }

  private static boolean overlap(@Nullable MemorySegment a, @Nullable MemorySegment b) {
    return a != null && b != null && a.asOverlappingSlice(b).isPresent();
  }

  /** Whether two views of different loans may share memory off the heap. */
  static boolean mayOverlap(NdArray a, NdArray b) {
    return a.storage() instanceof NativeLoan first
        && b.storage() instanceof NativeLoan second
        && a.size() > 0
        && b.size() > 0
        && first.address() + a.firstByte() < second.address() + b.endByte()
        && second.address() + b.firstByte() < first.address() + a.endByte();
  }

  /** Must come before Java gets control, once all launches have finished. */
  public void settle() {
    if (inUse.isEmpty()) {
      return;
    }
    HeddleError failure = null;
    // One loan's failure must not keep the others from Java.
    for (Loan loan : List.copyOf(inUse)) {
      try {
        loan.settle();
      } catch (HeddleError error) {
        failure = failure == null ? error : failure;
      }
    }
    inUse.clear();
    users.clear();
    baseless.clear();
    if (failure != null) {
      throw failure;
    }
  }
}
