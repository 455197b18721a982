package dev.heddle.backend.cuda;

import dev.heddle.language.array.DeviceReplica;
import dev.heddle.language.array.Storage;
import dev.heddle.language.backend.TransferCounts;
import dev.heddle.language.monitor.Monitor;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.BitSet;
import java.util.Objects;

/**
 * A storage's memory on the device. Each page is newer on the host, newer on the device, or the
 * same on both, so only what is used moves. It does not keep its storage alive.
 */
final class DeviceCopy extends WeakReference<Storage> implements DeviceReplica {
  private static final long PAGE = 4096;

  /** Reads that go through an array in order fetch twice as much each time, up to this. */
  private static final int MOST_PAGES_AHEAD = 1024;

  private final Driver driver;
  private final Runnable finish;
  private final long address;
  private final long host;
  private final long bytes;
  private final BitSet newerOnHost = new BitSet();
  private final BitSet newerOnDevice = new BitSet();
  private TransferCounts lastWriter = new TransferCounts();
  private int nextInOrder = -1;
  private int pagesAhead;

  /** {@code finish} waits for the queued launches, and throws if one failed. */
  DeviceCopy(
      Storage storage,
      ReferenceQueue<Storage> unreachable,
      Driver driver,
      Runnable finish,
      long address) {
    super(storage, unreachable);
    this.driver = driver;
    this.finish = finish;
    this.address = address;
    host = storage.address();
    bytes = storage.bytes();
    if (storage.isBlank()) {
      driver.zero(address, bytes);
    } else {
      newerOnHost.set(0, pageAfter(bytes));
    }
  }

  long address() {
    return address;
  }

  private static int page(long position) {
    return (int) (position / PAGE);
  }

  private static int pageAfter(long position) {
    return page(position + PAGE - 1);
  }

  /** Brings this part up to date on the device. */
  void upload(long from, long to, TransferCounts traffic) {
    traffic.upload(move(newerOnHost, page(from), pageAfter(to), true));
  }

  void changedOnDevice(long from, long to, TransferCounts writer) {
    newerOnDevice.set(page(from), pageAfter(to));
    lastWriter = writer;
  }

  long olderBytes(long from, long to) {
    return PAGE * newerOnHost.get(page(from), pageAfter(to)).cardinality();
  }

  @Override
  public long newerBytes(long from, long to) {
    return PAGE * newerOnDevice.get(page(from), pageAfter(to)).cardinality();
  }

  @Override
  public void beforeHostAccess(long from, long to, boolean writes) {
    int first = page(from);
    int end = pageAfter(to);
    if (end - first == 1 ? newerOnDevice.get(first) : newerBytes(from, to) > 0) {
      finish.run();
      pagesAhead = first == nextInOrder ? Math.min(MOST_PAGES_AHEAD, 2 * pagesAhead + 1) : 0;
      nextInOrder = end + pagesAhead;
      lastWriter.download(move(newerOnDevice, first, nextInOrder, false));
    }
    if (writes) {
      newerOnHost.set(first, end);
    }
  }

  /** Its memory is taken back as if the collector had found the storage. */
  @Override
  public void discard() {
    enqueue();
  }

  /** Copies each run of newer pages, and gives the number of bytes. */
  private long move(BitSet newer, int first, int end, boolean up) {
    long moved = 0;
    for (int page = newer.nextSetBit(first);
        page >= 0 && page < end;
        page = newer.nextSetBit(page)) {
      int stop = Math.min(end, newer.nextClearBit(page));
      long offset = page * PAGE;
      long length = Math.min(bytes, stop * PAGE) - offset;
      try (var _ = Monitor.transfer(up, length)) {
        Objects.requireNonNull(get())
            .hold(
                up
                    ? () -> driver.upload(host + offset, address + offset, length)
                    : () -> driver.download(address + offset, host + offset, length));
      }
      newer.clear(page, stop);
      moved += length;
    }
    return moved;
  }
}
