package dev.heddle.language.ir;

import java.util.Locale;

/** What a {@link Statement.Call} calls. */
public sealed interface Callee {
  /** Whether the statement after the call can be reached. */
  default boolean returns() {
    return true;
  }

  /** The unit's routine of this number. */
  record Direct(int routine) implements Callee {
    @Override
    public String toString() {
      return "routine " + routine;
    }
  }

  /**
   * Runs a routine on parts of a range, on all cores if that is worth it. The call passes the
   * range's length, the cost of one position in simple operations, and then the routine's own
   * arguments, which follow its {@code begin} and {@code end}.
   *
   * @param grain no part but the last is shorter
   */
  record Parallel(int routine, int grain) implements Callee {
    @Override
    public String toString() {
      return "routine " + routine + " in parallel by " + grain;
    }
  }

  /**
   * Suspends the unit with a request for Java. Arguments and results pass through {@link
   * RuntimeWords#TRANSFER}.
   */
  record Host(int request, boolean returns) implements Callee {
    @Override
    public String toString() {
      return "host " + request + (returns ? "" : " for good");
    }
  }

  /** Gives the address of so many bytes in the routine's frame. */
  record Scratch(int bytes) implements Callee {
    @Override
    public String toString() {
      return "scratch " + bytes;
    }
  }

  /**
   * Gives its last arguments back, with a derivative of its own. A kernel has one only until its
   * derivatives have been taken.
   */
  record Custom(DerivativeRule rule) implements Callee {}

  /** The runtime's own operations. A handle of 0 stands for no memory. */
  enum Primitive implements Callee {
    /** Gives its arguments to the routine's caller. */
    RETURN,
    /**
     * Takes bytes, whether to zero them, and the request to make if no block is at hand. Gives a
     * handle with a count of 1, and the address.
     */
    ALLOCATE,
    RETAIN,
    RELEASE,
    /** Whether the program has called {@code free} on a handle's memory. */
    IS_FREED,
    /** Whether the stack has room for another call. */
    HAS_STACK,
    /** Lets Java run, if it has asked to. */
    POLL,
    /**
     * Multiplies two matrices of floats, in the {@link SumOrder}. Takes a zero of their type; the
     * {@link Buffer.Space#HEAP} offset of a dense result; the offset and both strides of each
     * operand; and the lengths m, n and k.
     */
    MULTIPLY;

    @Override
    public boolean returns() {
      return this != RETURN;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
