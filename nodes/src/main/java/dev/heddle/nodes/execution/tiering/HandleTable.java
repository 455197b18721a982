package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.array.ArenaHolds;
import dev.heddle.language.array.HostStorage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Storage;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.specialization.ValueCodec;
import dev.heddle.nodes.value.ArrayValue;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The headers by which the native code on one coroutine refers to memory and to Java's objects, and
 * the free lists of its small blocks.
 */
final class HandleTable implements ValueCodec.Handles {
  /** More than this is not kept for the next unit. */
  private static final long MOST_IDLE_BLOCKS = 128;

  private final LongBuffer words;
  private final long base;
  private final References references;
  private final LongSupplier serials;
  private final long largestPooled;
  private final List<Header> headers = new ArrayList<>();
  private final Deque<Header> unused = new ArrayDeque<>();

  // Each header in use is in one of these.
  private final List<Header> pooled = new ArrayList<>();
  private final List<Header> arrays = new ArrayList<>();
  private final List<Header> boxes = new ArrayList<>();

  private Predicate<NdArray> reaches = _ -> false;
  private Set<ScalarType> written = Set.of();
  private int borrowed;

  /** Null when the locked storages of Java have changed. */
  private @Nullable ArenaHolds holds;

  /** Java's side of a header. */
  private static final class Header {
    private final int word;
    private int place;
    private int sizeClass;
    private @Nullable Storage storage;
    private long address;
    private boolean isLocked;

    // The bytes that native code may reach, and whether it may write them.
    private long from;
    private long to;
    private boolean isWritten;

    /** The boxed object, or the view that was passed last. */
    private @Nullable Object value;

    Header(int word) {
      this.word = word;
    }

    Storage storage() {
      return Objects.requireNonNull(storage);
    }
  }

  HandleTable(
      UnitBackend.Coroutine coroutine,
      References references,
      LongSupplier serials,
      long memoryLimit) {
    words = coroutine.words();
    base = coroutine.address();
    this.references = references;
    this.serials = serials;
    // What is rounded up or idle then stays a small part of the limit.
    largestPooled =
        Long.highestOneBit(Math.min(1L << RuntimeWords.LARGEST_CLASS, memoryLimit >> 12))
            & -(1L << RuntimeWords.SMALLEST_CLASS);
    words.put(RuntimeWords.LARGEST_POOLED, largestPooled == 0 ? -1 : largestPooled);
    relistPool();
  }

  /** Before a unit that can use these arrays in place, and may write those of these types. */
  void open(Predicate<NdArray> reachable, Set<ScalarType> writtenTypes) {
    reaches = reachable;
    written = writtenTypes;
  }

  private long addressOf(int word) {
    return base + (long) Long.BYTES * word;
  }

  private Header header(long handle) {
    return headers.get(
        (int)
            ((handle - addressOf(RuntimeWords.HEADERS))
                / (Long.BYTES * RuntimeWords.HEADER_WORDS)));
  }

  private Header take(List<Header> list, int listWord) {
    Header header = unused.poll();
    if (header == null) {
      header = new Header(RuntimeWords.HEADERS + headers.size() * RuntimeWords.HEADER_WORDS);
      if (header.word + RuntimeWords.HEADER_WORDS > RuntimeWords.END) {
        throw HeddleError.value(
                "more than "
                    + headers.size()
                    + " arrays and other values are in use in the calls that led here")
            .withHint("end the recursion sooner");
      }
      headers.add(header);
    }
    add(list, header);
    words
        .put(header.word + RuntimeWords.COUNT, 1)
        .put(header.word + RuntimeWords.LIST, addressOf(listWord))
        .put(header.word + RuntimeWords.IS_FREED, 0);
    return header;
  }

  private static void add(List<Header> list, Header header) {
    header.place = list.size();
    list.add(header);
  }

  private static void remove(List<Header> list, Header header) {
    Header last = list.removeLast();
    if (!last.equals(header)) {
      last.place = header.place;
      list.set(header.place, last);
    }
  }

  private Header lock(List<Header> list, int listWord, Storage storage) {
    Header header = take(list, listWord);
    header.storage = storage;
    borrowed += storage instanceof HostStorage ? 1 : 0;
    header.address = storage.lock();
    header.isLocked = true;
    forgetHolds(storage);
    words.put(header.word + RuntimeWords.ADDRESS, header.address);
    return header;
  }

  long allocate(long bytes, boolean isZeroed) {
    boolean isPooled = bytes <= largestPooled && largestPooled > 0;
    int sizeClass =
        Math.max(
            RuntimeWords.SMALLEST_CLASS,
            Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, bytes) - 1));
    Storage storage = Storage.counted(isPooled ? 1L << sizeClass : bytes, isZeroed);
    Header header =
        isPooled
            ? lock(pooled, RuntimeWords.FREE + sizeClass, storage)
            : lock(arrays, RuntimeWords.DEAD, storage);
    header.sizeClass = isPooled ? sizeClass : 0;
    header.from = 0;
    header.to = storage.bytes();
    header.isWritten = true;
    return addressOf(header.word);
  }

  @Override
  public boolean reaches(NdArray array) {
    return reaches.test(array);
  }

  @Override
  public long handleOf(ArrayValue value) {
    NdArray array = value.data();
    Header header = lock(arrays, RuntimeWords.DEAD, array.storage());
    header.value = value;
    header.from = array.firstByte();
    header.to = array.endByte();
    header.isWritten = written.contains(array.type()) && !array.storage().isReadOnly();
    array.storage().claim(header.from, header.to, header.isWritten);
    return addressOf(header.word);
  }

  @Override
  public long offsetOf(NdArray array) {
    return array.storage().address() / array.type().bytes() + array.offset();
  }

  /** A block that Java has seen never goes back to a free list. */
  @Override
  public ArrayValue array(long handle, ScalarType type, long offset, long[] shape, long[] strides) {
    Header header = header(handle);
    if (header.sizeClass > 0) {
      header.sizeClass = 0;
      remove(pooled, header);
      add(arrays, header);
      words.put(header.word + RuntimeWords.LIST, addressOf(RuntimeWords.DEAD));
    }
    NdArray view =
        NdArray.of(
            header.storage(),
            type,
            Shapes.size(shape) == 0 ? 0 : offset - header.address / type.bytes(),
            shape,
            strides);
    if (header.value instanceof ArrayValue last && last.data().isSameView(view)) {
      return last;
    }
    if (header.storage().isBlank()) {
      header.storage().countWrite();
    }
    ArrayValue value = new ArrayValue(view);
    header.value = value;
    return value;
  }

  @Override
  public long box(Object value) {
    Header header = take(boxes, RuntimeWords.DEAD);
    references.retain(value);
    header.value = value;
    return addressOf(header.word);
  }

  @Override
  public Object unbox(long handle) {
    return Objects.requireNonNull(header(handle).value);
  }

  @Override
  public void release(long handle) {
    Header header = header(handle);
    long count = words.get(header.word + RuntimeWords.COUNT) - 1;
    words.put(header.word + RuntimeWords.COUNT, count);
    if (count == 0) {
      if (header.sizeClass > 0) {
        list(header);
      } else {
        drop(header);
      }
    }
  }

  @Override
  public long nextSerial() {
    return serials.getAsLong();
  }

  /** Lets go of what native code no longer refers to. */
  void dropDead() {
    for (long handle = words.get(RuntimeWords.DEAD);
        handle != 0;
        handle = words.get(RuntimeWords.DEAD)) {
      Header header = header(handle);
      words.put(RuntimeWords.DEAD, words.get(header.word + RuntimeWords.NEXT));
      drop(header);
    }
  }

  private void drop(Header header) {
    Storage storage = header.storage;
    remove(storage == null ? boxes : header.sizeClass > 0 ? pooled : arrays, header);
    if (storage == null) {
      references.release(header.value);
    } else {
      borrowed -= storage instanceof HostStorage ? 1 : 0;
      unlock(header);
    }
    header.storage = null;
    header.value = null;
    header.sizeClass = 0;
    unused.push(header);
  }

  private void forgetHolds(Storage changed) {
    if (changed instanceof HostStorage) {
      holds = null;
    }
  }

  private void unlock(Header header) {
    if (header.isLocked) {
      forgetHolds(header.storage());
      header.isLocked = false;
      header.storage().unlock();
    }
  }

  /**
   * Before a launch, which may have learnt something of an array that native code has since
   * written.
   */
  void countWrites() {
    for (Header header : arrays) {
      if (header.isWritten) {
        header.storage().countWrite();
      }
    }
  }

  /**
   * After other code has run, which may have freed an array, or moved it to Java or to a device. It
   * says whether one was on a device.
   *
   * @param checksFreed whether native code asks before it touches an array
   */
  boolean reclaim(boolean checksFreed) {
    boolean wasOnDevice = false;
    for (Header header : arrays) {
      Storage storage = header.storage();
      if (header.isLocked && !storage.isLocal()) {
        wasOnDevice |= storage.replica() != null;
        if (checksFreed && !isUsable(storage)) {
          words.put(header.word + RuntimeWords.IS_FREED, 1);
          unlock(header);
        } else {
          storage.claim(header.from, header.to, header.isWritten);
        }
      }
    }
    return wasOnDevice;
  }

  static boolean isUsable(Storage storage) {
    try {
      storage.checkUsable();
      return true;
    } catch (HeddleError _) {
      return false;
    }
  }

  /** Whether native code may write to a copy of Java's memory. */
  boolean writesCopy() {
    for (int i = 0; borrowed > 0 && i < arrays.size(); i++) {
      if (arrays.get(i).isWritten && arrays.get(i).storage().isCopied()) {
        return true;
      }
    }
    return false;
  }

  /** Wraps native code, so that no other thread can close an arena whose memory it has. */
  Runnable holding(Runnable code) {
    if (holds == null) {
      holds = new ArenaHolds();
      for (Header header : arrays) {
        if (header.isLocked) {
          holds.add(header.storage());
        }
      }
    }
    return holds.around(code);
  }

  /** After a unit has ended, however it did. */
  void releaseAll() {
    while (!boxes.isEmpty()) {
      drop(boxes.getLast());
    }
    while (!arrays.isEmpty()) {
      drop(arrays.getLast());
    }
    while (pooled.size() > MOST_IDLE_BLOCKS) {
      drop(pooled.getLast());
    }
    relistPool();
  }

  private void relistPool() {
    for (int list = RuntimeWords.DEAD;
        list <= RuntimeWords.FREE + RuntimeWords.LARGEST_CLASS;
        list++) {
      words.put(list, 0);
    }
    for (int i = 0; i < pooled.size(); i++) {
      list(pooled.get(i));
    }
  }

  private void list(Header header) {
    int list = RuntimeWords.FREE + header.sizeClass;
    words
        .put(header.word + RuntimeWords.COUNT, 0)
        .put(header.word + RuntimeWords.NEXT, words.get(list))
        .put(list, addressOf(header.word));
  }
}
