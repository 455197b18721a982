package dev.heddle.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.emit.StatusWords;
import dev.heddle.backend.ptx.PtxKernel;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.diagnostic.HeddleError;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The launches that have been started but not waited for. They share one block of {@link
 * StatusWords} words on the device, so once one has failed or been stopped, those after it return
 * at once.
 */
final class LaunchQueue {
  /** A loop that only launches still learns of a fault, and holds no more than this. */
  private static final int LONGEST = 1024;

  private final Driver driver;
  private final Supervisor supervisor;
  private final List<Function<Outcome.Message, HeddleError>> pending = new ArrayList<>();
  private long pendingItems;
  private MemorySegment host = MemorySegment.NULL;
  private long address;
  private @Nullable StopFlag flag;

  /** Not null while launches may be running. */
  private Supervisor.@Nullable Background running;

  LaunchQueue(Driver driver, Supervisor supervisor) {
    this.supervisor = supervisor;
    this.driver = driver;
  }

  long address() {
    return address;
  }

  long capacity() {
    return host.byteSize() / Long.BYTES;
  }

  /** Moves the status to a larger block, when no launch is pending. */
  void moveTo(long block, long words) {
    address = block;
    host = Arena.ofAuto().allocate(JAVA_LONG, words);
    reset();
  }

  /**
   * Gives the number of a launch that is about to start. Short work-items never read the flag, so
   * only so many may be pending.
   */
  int add(Function<Outcome.Message, HeddleError> onFault, long items) {
    if (pending.size() == LONGEST || pendingItems >= PtxKernel.SMALL_RANGE) {
      finish();
    }
    pending.add(onFault);
    pendingItems += items;
    return pending.size() - 1;
  }

  /**
   * Lets a stop of the call reach a launch that is about to start, whatever the call does next.
   * Gives the flag's address on the device.
   */
  long watch() {
    StopFlag own = flag();
    if (running == null) {
      running = supervisor.leaveRunning(() -> own.set(true));
    }
    return own.memory().device();
  }

  private StopFlag flag() {
    if (flag == null) {
      flag = new StopFlag(driver);
    }
    return flag;
  }

  void finish() {
    if (pending.isEmpty()) {
      return;
    }
    List<Function<Outcome.Message, HeddleError>> launches = List.copyOf(pending);
    pending.clear();
    pendingItems = 0;
    Outcome.Message fault = StatusWords.fault(collect());
    if (fault != null) {
      reset();
      throw launches.get((int) host.getAtIndex(JAVA_LONG, StatusWords.LAUNCH)).apply(fault);
    }
  }

  void setPrintBuffer(long buffer, long room) {
    host.setAtIndex(JAVA_LONG, StatusWords.PRINT_BUFFER, buffer);
    host.setAtIndex(JAVA_LONG, StatusWords.PRINT_ROOM, room);
    long offset = (long) Long.BYTES * StatusWords.PRINT_BUFFER;
    driver.upload(host.address() + offset, address + offset, 2L * Long.BYTES);
  }

  /** Waits for the device, and says whether the next part of a range is still to run. */
  boolean goesOn() {
    return fetch() == 0 && !flag().isSet();
  }

  /**
   * Waits for the device, and throws if the call was stopped before a work-item failed. The words
   * are valid until the next call.
   */
  MemorySegment collect() {
    Supervisor.Background launches = running;
    try {
      long stopped = fetch();
      if (launches != null
          && (stopped == StatusWords.INTERRUPTED || (stopped == 0 && flag().isSet()))) {
        reset();
        launches.raiseInterruption();
      }
      return host;
    } finally {
      unwatch();
    }
  }

  private long fetch() {
    supervisor.run(
        () -> "waiting for the GPU",
        () -> driver.download(address, host.address(), host.byteSize()));
    return host.getAtIndex(JAVA_LONG, StatusWords.STOPPED);
  }

  private void unwatch() {
    if (running != null) {
      running.end();
      running = null;
      flag().set(false);
    }
  }

  /** When no launch is pending. */
  void reset() {
    unwatch();
    driver.zero(address, host.byteSize());
  }

  /** Stops what is still running, and waits for that. */
  void close() {
    unwatch();
    if (flag != null) {
      flag.set(true);
      driver.synchronize();
      driver.freeMapped(flag.memory());
    }
  }
}
