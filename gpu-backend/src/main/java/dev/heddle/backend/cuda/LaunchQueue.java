package dev.heddle.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.emit.StatusWords;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.diagnostic.HeddleError;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The launches that have been started but not waited for. They share one block of {@link
 * StatusWords} words on the device, so once one has failed, those after it return at once.
 */
final class LaunchQueue {
  /** A loop that only launches still learns of a fault, and holds no more than this. */
  private static final int LONGEST = 1024;

  private final Driver driver;
  private final Supervisor supervisor;
  private final List<Function<Outcome.Message, HeddleError>> pending = new ArrayList<>();
  private MemorySegment host = MemorySegment.NULL;
  private long address;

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

  /** Gives the number of a launch that is about to start. */
  int add(Function<Outcome.Message, HeddleError> onFault) {
    if (pending.size() == LONGEST) {
      finish();
    }
    pending.add(onFault);
    return pending.size() - 1;
  }

  void finish() {
    if (pending.isEmpty()) {
      return;
    }
    List<Function<Outcome.Message, HeddleError>> launches = List.copyOf(pending);
    pending.clear();
    Outcome.Message fault = StatusWords.fault(fetch());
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

  /** Waits for the device, which cannot be stopped. The words are valid until the next call. */
  MemorySegment fetch() {
    supervisor.run(
        () -> "waiting for the GPU",
        () -> driver.download(address, host.address(), host.byteSize()));
    return host;
  }

  void reset() {
    driver.zero(address, host.byteSize());
  }
}
