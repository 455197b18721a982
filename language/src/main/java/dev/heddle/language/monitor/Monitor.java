package dev.heddle.language.monitor;

/**
 * Where Heddle reports what it does. Flight Recorder's classes load only once that has been
 * started.
 */
public final class Monitor {
  private static volatile boolean isRecorded;

  /** What has begun, and is reported when it is closed. */
  public interface Timed extends AutoCloseable {
    @Override
    void close();
  }

  private static final Timed UNRECORDED = () -> {};

  private Monitor() {}

  /** Call it once. */
  public static void joinFlightRecorder() {
    if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
      FlightEvents.whenInitialized(() -> isRecorded = true);
    }
  }

  public static Timed launch(String kernel, Object backend, long workItems) {
    Totals.LAUNCHES.add(1);
    return isRecorded && FlightEvents.wantsLaunches()
        ? FlightEvents.launch(kernel, backend.toString(), workItems)
        : UNRECORDED;
  }

  public static Timed compilation(String function, String processor) {
    long start = System.nanoTime();
    Timed event = isRecorded ? FlightEvents.compilation(function, processor) : UNRECORDED;
    return () -> {
      Totals.COMPILATIONS.add(1);
      Totals.COMPILATION_NANOS.add(System.nanoTime() - start);
      event.close();
    };
  }

  public static Timed transfer(boolean toGpu, long bytes) {
    (toGpu ? Totals.BYTES_TO_GPU : Totals.BYTES_FROM_GPU).add(bytes);
    return isRecorded ? FlightEvents.transfer(toGpu, bytes) : UNRECORDED;
  }
}
