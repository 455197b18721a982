package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.jmx.HeddleMXBean;
import dev.heddle.language.monitor.Monitor;
import dev.heddle.language.monitor.Totals;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** Shows Heddle to JMX and Flight Recorder, unless the property {@code heddle.monitor} is false. */
public final class Monitoring implements HeddleMXBean {
  private static boolean isStarted;

  private Monitoring() {}

  /** Only the first call does anything. */
  public static synchronized void start(TruffleLanguage.Env env) {
    if (!isStarted && !"false".equals(System.getProperty("heddle.monitor"))) {
      isStarted = true;
      Monitor.joinFlightRecorder();
      try {
        ManagementFactory.getPlatformMBeanServer()
            .registerMBean(new Monitoring(), new ObjectName(NAME));
      } catch (JMException e) {
        env.getLogger("monitor").warning("the MXBean " + NAME + " was not registered: " + e);
      }
    }
  }

  @Override
  public long getLaunches() {
    return Totals.LAUNCHES.get();
  }

  @Override
  public long getCompilations() {
    return Totals.COMPILATIONS.get();
  }

  @Override
  public long getCompilationMillis() {
    return Totals.COMPILATION_NANOS.get() / 1_000_000;
  }

  @Override
  public long getBytesToGpu() {
    return Totals.BYTES_TO_GPU.get();
  }

  @Override
  public long getBytesFromGpu() {
    return Totals.BYTES_FROM_GPU.get();
  }

  @Override
  public long getArrayBytes() {
    return Totals.ARRAY_BYTES.get();
  }

  @Override
  public long getIdleBytes() {
    return Totals.IDLE_BYTES.get();
  }
}
