package dev.heddle.language.monitor;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/** The events for Flight Recorder. */
final class FlightEvents {
  private FlightEvents() {}

  @Category("Heddle")
  @StackTrace(false)
  abstract static class TimedEvent extends Event implements Monitor.Timed {}

  @Name("heddle.Launch")
  @Label("Launch")
  static final class LaunchEvent extends TimedEvent {
    static final EventType TYPE = EventType.getEventType(LaunchEvent.class);

    @Label("Kernel")
    String kernel = "";

    @Label("Backend")
    String backend = "";

    @Label("Work-items")
    long workItems;

    @Override
    public void close() {
      commit();
    }
  }

  @Name("heddle.Compilation")
  @Label("Compilation")
  static final class CompilationEvent extends TimedEvent {
    @Label("Function")
    String function = "";

    @Label("Processor")
    String processor = "";

    @Override
    public void close() {
      commit();
    }
  }

  @Name("heddle.Transfer")
  @Label("Transfer")
  static final class TransferEvent extends TimedEvent {
    @Label("To the GPU")
    boolean toGpu;

    @Label("Size")
    @DataAmount
    long bytes;

    @Override
    public void close() {
      commit();
    }
  }

  @Name("heddle.ArrayMemory")
  @Label("Array Memory")
  @Category("Heddle")
  @Period("1 s")
  @StackTrace(false)
  static final class MemoryEvent extends Event {
    @Label("In Use")
    @DataAmount
    long inUse = Totals.ARRAY_BYTES.get();

    @Label("Kept for Later Arrays")
    @DataAmount
    long idle = Totals.IDLE_BYTES.get();
  }

  static void whenInitialized(Runnable start) {
    FlightRecorder.addListener(
        new FlightRecorderListener() {
          @Override
          public void recorderInitialized(FlightRecorder recorder) {
            FlightRecorder.addPeriodicEvent(MemoryEvent.class, () -> new MemoryEvent().commit());
            start.run();
          }
        });
  }

  /** Flight Recorder stays started after its last recording, and a launch should not allocate. */
  static boolean wantsLaunches() {
    return LaunchEvent.TYPE.isEnabled();
  }

  static Monitor.Timed launch(String kernel, String backend, long workItems) {
    LaunchEvent event = new LaunchEvent();
    event.kernel = kernel;
    event.backend = backend;
    event.workItems = workItems;
    event.begin();
    return event;
  }

  static Monitor.Timed compilation(String function, String processor) {
    CompilationEvent event = new CompilationEvent();
    event.function = function;
    event.processor = processor;
    event.begin();
    return event;
  }

  static Monitor.Timed transfer(boolean toGpu, long bytes) {
    TransferEvent event = new TransferEvent();
    event.toGpu = toGpu;
    event.bytes = bytes;
    event.begin();
    return event;
  }
}
