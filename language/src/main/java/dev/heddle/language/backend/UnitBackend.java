package dev.heddle.language.backend;

import dev.heddle.language.ir.NativeUnit;
import java.nio.LongBuffer;
import java.util.Map;

/** Compiles and runs ordinary code. Only {@link #compile} may be called from a second thread. */
public interface UnitBackend {
  /** A unit's machine code, which is unloaded once it is closed or unreachable. */
  interface Code {
    void close();
  }

  /**
   * Runs one unit at a time, on a stack of its own. Native code never calls Java: it suspends
   * itself with a request. So Java's exceptions pass through no native frame, and a unit is ended
   * by not resuming it.
   */
  interface Coroutine {
    /** The {@link RuntimeWords}. They hold whatever the last unit left. */
    LongBuffer words();

    /** Of the first word. */
    long address();

    /** Runs up to the first request, and gives that. */
    int start(Code code);

    int resume();

    /** The unit will not be resumed. */
    void stop();

    /** Leaves its memory to other contexts. */
    void close();
  }

  /** Takes a unit that has been through its pipeline. */
  Code compile(NativeUnit unit);

  /** The stages of its compilation, by file extension. */
  Map<String, byte[]> stages(NativeUnit unit);

  Coroutine newCoroutine();
}
