package dev.heddle.nodes.tree.base;

import dev.heddle.nodes.value.CallStack;
import org.jspecify.annotations.Nullable;

/**
 * How nodes reach the native code of hot functions and loops. It is implemented a layer above,
 * since it evaluates nodes.
 */
public interface HotCode {
  /** Native code that fits the values at hand. */
  interface Entry {
    /** Whether it takes over the slot's value, and gives it back with {@link #run}. */
    boolean takes(int slot);

    /**
     * Leaves in {@code locals} what the slots of a loop's frame are to hold, or null for those that
     * stay.
     */
    Ending run(@Nullable Object[] locals, CallStack stack);

    /** After a {@code return}. */
    Object result();
  }

  /** False if nothing will ever be compiled. */
  boolean isOn();

  /** Null if the interpreter is to go on. It tells {@code heat} when to ask again. */
  @Nullable Entry find(HeatNode heat, @Nullable Object[] locals, CallStack stack);

  /** A tool has begun to watch some code, which native code may contain. */
  void instrumented();
}
