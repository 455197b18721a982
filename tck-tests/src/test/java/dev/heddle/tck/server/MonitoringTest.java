package dev.heddle.tck.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.Heddle;
import dev.heddle.jmx.HeddleMXBean;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.graalvm.polyglot.Context;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of Heddle. */
class MonitoringTest {
  /** No cache has seen it. */
  private static String newKernel() {
    return "kernel bump[i](rw a) { a[i] += "
        + System.nanoTime()
        + " }; a = zeros(100000); bump(a); bump(a)";
  }

  private static Context onCpu() {
    return Heddle.contextBuilder().option("heddle.Backend", "cpu").build();
  }

  @Test
  void theBeanCounts() throws JMException {
    try (Context context = onCpu()) {
      context.initialize("heddle");
      HeddleMXBean bean =
          JMX.newMXBeanProxy(
              ManagementFactory.getPlatformMBeanServer(),
              new ObjectName(HeddleMXBean.NAME),
              HeddleMXBean.class);
      long launches = bean.getLaunches();
      long compilations = bean.getCompilations();
      context.eval("heddle", newKernel());
      assertEquals(launches + 2, bean.getLaunches());
      assertTrue(bean.getCompilations() > compilations);
      assertTrue(bean.getArrayBytes() >= 800_000);
    }
  }

  @Test
  void flightRecorderGetsEvents(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("heddle.jfr");
    try (Context context = onCpu();
        Recording recording = new Recording()) {
      context.initialize("heddle");
      recording.enable("heddle.ArrayMemory").with("period", "endChunk");
      recording.start();
      context.eval("heddle", newKernel());
      recording.stop();
      recording.dump(file);
    }
    Map<String, List<RecordedEvent>> events =
        RecordingFile.readAllEvents(file).stream()
            .collect(Collectors.groupingBy(event -> event.getEventType().getName()));
    assertEquals(
        List.of("bump on cpu: 100000", "bump on cpu: 100000"),
        events.get("heddle.Launch").stream()
            .map(event ->
                event.getString("kernel")
                    + " on "
                    + event.getString("backend")
                    + ": "
                    + event.getLong("workItems"))
            .toList());
    assertTrue(
        events.get("heddle.Compilation").stream()
            .anyMatch(event -> event.getString("function").equals("bump")));
    assertTrue(events.get("heddle.ArrayMemory").getLast().getLong("inUse") >= 800_000);
  }

  @Test
  void warningsGoToTheLogHandler() {
    List<LogRecord> records = new ArrayList<>();
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            records.add(record);
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    try (Context context = Heddle.contextBuilder().logHandler(handler).err(err).build()) {
      context.eval("heddle", "x => asarray(x, f32)").execute(new double[1]);
    }
    assertEquals("", err.toString());
    assertEquals(Level.WARNING, records.getLast().getLevel());
    assertTrue(records.getLast().getMessage().contains("`f32(x)` converts"));
  }
}
