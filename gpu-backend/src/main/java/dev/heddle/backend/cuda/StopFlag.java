package dev.heddle.backend.cuda;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** A word of the host's memory that running kernels can read. Setting it needs no driver. */
final class StopFlag {
  private static final VarHandle WORD = ValueLayout.JAVA_INT.varHandle();

  private final Driver.Mapped memory;
  private final MemorySegment word;

  StopFlag(Driver driver) {
    memory = driver.allocateMapped(Integer.BYTES);
    word = MemorySegment.ofAddress(memory.host()).reinterpret(Integer.BYTES);
    set(false);
  }

  Driver.Mapped memory() {
    return memory;
  }

  /** Any thread may call it. */
  void set(boolean stops) {
    WORD.setVolatile(word, 0L, stops ? 1 : 0);
  }

  boolean isSet() {
    return (int) WORD.getVolatile(word, 0L) != 0;
  }
}
