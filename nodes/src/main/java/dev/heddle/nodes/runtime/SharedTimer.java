package dev.heddle.nodes.runtime;

import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The one thread that looks after the running code of all contexts. */
public final class SharedTimer {
  private static final ScheduledThreadPoolExecutor THREAD =
      new ScheduledThreadPoolExecutor(
          1,
          Thread.ofPlatform()
              .daemon()
              .inheritInheritableThreadLocals(false)
              .name("heddle-watchdog")
              .factory());

  static {
    THREAD.setKeepAliveTime(1, TimeUnit.SECONDS);
    THREAD.allowCoreThreadTimeOut(true);
  }

  private SharedTimer() {}

  public static void schedule(Runnable task, long millis) {
    var _ = THREAD.schedule(task, millis, TimeUnit.MILLISECONDS);
  }
}
