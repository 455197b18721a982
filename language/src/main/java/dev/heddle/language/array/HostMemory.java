package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Java memory that one context has been given. The same memory gets the same {@link
 * HostStorage} wherever that can be told, so that its views alias on every backend.
 */
public final class HostMemory {
  final SpareCopies spares = new SpareCopies();

  /** Arrays are hashed by identity. */
  private final Map<Object, WeakReference<HeapStorage>> arrays = new WeakHashMap<>();

  /** An entry lasts while its storage, which holds the key, is reachable. */
  private final Map<SegmentStorage.Region, WeakReference<SegmentStorage>> regions =
      new WeakHashMap<>();

  private final List<HostStorage> inUse = new ArrayList<>();

  /**
   * Of the storages in use: whose each Java array is, and those whose array is hidden or absent.
   */
  private final IdentityHashMap<Object, List<HostStorage>> users = new IdentityHashMap<>(4);

  private final List<HostStorage> baseless = new ArrayList<>();

  private final Set<Storage> exported = Collections.newSetFromMap(new WeakHashMap<>());

  /** Null unless it is a rectangular array of primitives, of a rank that Heddle has. */
  public @Nullable NdArray ofArray(Object array) {
    ScalarType type = JavaArrays.elementType(array);
    if (type == null) {
      return null;
    }
    if (type != ScalarType.BOOL && !(array instanceof Object[])) {
      return new NdArray(flat(array), type, 0, new long[] {Array.getLength(array)}, new long[] {1});
    }
    long[] shape = JavaArrays.shape(array);
    return shape.length > Shapes.MAX_RANK || JavaArrays.rows(array, shape) == null
        ? null
        : new NdArray(nested(array, type, shape), type, 0, shape, Shapes.rowMajorStrides(shape));
  }

  private HeapStorage flat(Object array) {
    HeapStorage host = known(arrays, array);
    if (host == null) {
      MemorySegment memory = JavaArrays.segment(array);
      host = new HeapStorage(this, memory, memory.byteSize());
      arrays.put(array, new WeakReference<>(host));
    }
    return host;
  }

  private NestedArrayStorage nested(Object array, ScalarType type, long[] shape) {
    if (known(arrays, array) instanceof NestedArrayStorage host && host.hasShape(shape)) {
      return host;
    }
    NestedArrayStorage host = new NestedArrayStorage(this, array, type, shape.clone());
    arrays.put(array, new WeakReference<>(host));
    return host;
  }

  private static <K, V> @Nullable V known(Map<K, WeakReference<V>> hostMemory, K key) {
    WeakReference<V> known = hostMemory.get(key);
    return known == null ? null : known.get();
  }

  /** {@code origin} is the buffer or segment that Java gave. */
  public NdArray ofSegment(MemorySegment memory, Object origin, ScalarType type) {
    if (!memory.scope().isAlive()) {
      throw SegmentStorage.closed();
    }
    Object base = memory.heapBase().orElse(null);
    HostStorage host =
        base != null
            ? flat(base)
            : memory.isNative()
                ? offHeap(memory, origin)
                : new HeapStorage(this, memory, memory.byteSize());
    return view(host, base == null ? 0 : memory.address(), memory.byteSize(), type);
  }

  private SegmentStorage offHeap(MemorySegment memory, Object origin) {
    SegmentStorage host = known(regions, SegmentStorage.Region.of(memory));
    if (host == null || !host.livesAs(memory, origin)) {
      host = new SegmentStorage(this, memory, origin);
      regions.remove(host.region());
      regions.put(host.region(), new WeakReference<>(host));
    }
    return host;
  }

  /** Some bytes of a storage, as a row of another type. */
  public static NdArray view(HostStorage host, long from, long bytes, ScalarType type) {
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
        || (host instanceof SegmentStorage && host.address() % type.bytes() != 0)) {
      throw HeddleError.value(
          "this memory is not aligned for "
              + type
              + ": it must start at a multiple of "
              + type.bytes()
              + " bytes");
    }
    return new NdArray(
        host, type, from / type.bytes(), new long[] {bytes / type.bytes()}, new long[] {1});
  }

  /** The Java array of which this is the whole view, in its own type and shape; else null. */
  public static @Nullable Object original(NdArray view) {
    Object array =
        switch (view.storage()) {
          case NestedArrayStorage nested -> nested.array();
          case HeapStorage flat -> Objects.requireNonNull(flat.memory()).heapBase().orElse(null);
          default -> null;
        };
    return array != null
            && view.isContiguous()
            && view.type() == JavaArrays.elementType(array)
            && Arrays.equals(view.shape(), JavaArrays.shape(array))
        ? array
        : null;
  }

  /**
   * Gives Java a contiguous array's memory, which then comes back from a device whenever Java has
   * control.
   */
  public MemorySegment export(NdArray array) {
    if (!(array.storage() instanceof HostStorage)) {
      exported.add(array.storage());
    }
    return array.storage().export(array.firstByte(), array.endByte());
  }

  /** For a context that has used a device. */
  public void fetchExported() {
    for (Storage storage : exported) {
      if (storage.replica() != null) {
        storage.claim(0, storage.bytes(), true);
      }
    }
  }

  /** Whether any Java memory has been touched since Java last had control. */
  public boolean isInUse() {
    return !inUse.isEmpty();
  }

  /** Notes a storage's first access, and makes it an alias of those that cover the same memory. */
  void begin(HostStorage host) {
    inUse.add(host);
    MemorySegment memory = host.memory();
    Object base = memory == null ? null : memory.heapBase().orElse(null);
    if (base != null && baseless.isEmpty() && !users.containsKey(base)) {
      users.put(base, List.of(host));
      return;
    }
    List<Object> bases =
        host instanceof NestedArrayStorage nested
            ? nested.findRows()
            : base == null ? List.of() : List.of(base);
    Set<HostStorage> aliases = new HashSet<>();
    for (Object row : bases) {
      List<HostStorage> earlier = users.getOrDefault(row, List.of());
      aliases.addAll(earlier);
      if (!earlier.contains(host)) {
        users.put(
            row,
            earlier.isEmpty()
                ? List.of(host)
                : Stream.concat(earlier.stream(), Stream.of(host)).toList());
      }
    }
    for (HostStorage other : bases.isEmpty() ? inUse : baseless) {
      if (!other.equals(host) && overlap(memory, other.memory())) {
        aliases.add(other);
      }
    }
    if (bases.isEmpty()) {
      baseless.add(host);
    }
    for (HostStorage alias : aliases) {
      alias.addAlias(host);
      host.addAlias(alias);
    }
  }

  private static boolean overlap(@Nullable MemorySegment a, @Nullable MemorySegment b) {
    return a != null && b != null && a.asOverlappingSlice(b).isPresent();
  }

  /** Whether two views of different storages may share memory off the heap. */
  static boolean mayOverlap(NdArray a, NdArray b) {
    return a.storage() instanceof SegmentStorage first
        && b.storage() instanceof SegmentStorage second
        && a.size() > 0
        && b.size() > 0
        && first.address() + a.firstByte() < second.address() + b.endByte()
        && second.address() + b.firstByte() < first.address() + a.endByte();
  }

  /** Must come before Java gets control, once all launches have finished. */
  public void writeBack() {
    if (inUse.isEmpty()) {
      return;
    }
    HeddleError failure = null;
    // One storage's failure must not keep the others from Java.
    for (int i = 0, count = inUse.size(); i < count; i++) {
      try {
        inUse.get(i).writeBack();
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
