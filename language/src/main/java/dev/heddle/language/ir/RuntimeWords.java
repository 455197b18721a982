package dev.heddle.language.ir;

/**
 * The memory that a running {@link NativeUnit} shares with Java, by the numbers of its 64-bit
 * words.
 *
 * <p>A <em>handle</em> is the address of a header, which counts the references that native code has
 * to an array's memory or to a Java object. At zero the header joins a list: the free list of its
 * size class, to be used again, or {@link #DEAD}, which Java empties.
 */
public final class RuntimeWords {
  /** Set by Java's timer, to have the code poll. */
  public static final int POLL = 0;

  // Where each side's stack was left. They are a cache line away from the timer's writes.
  public static final int JAVA_STACK = 8;
  public static final int NATIVE_STACK = 9;
  public static final int STACK_LIMIT = 10;

  /** Why the code is suspended. */
  public static final int REQUEST = 11;

  /** How many calls lead to the running routine, counting interpreted and inlined ones. */
  public static final int DEPTH = 12;

  /** Numbers the closures that native code makes. */
  public static final int SERIAL = 13;

  /** The statement that is running, if time is being sampled. */
  public static final int POSITION = 14;

  /** The most bytes that come from a free list. */
  public static final int LARGEST_POOLED = 15;

  public static final int DEAD = 16;

  /** The list of the blocks of 2^k bytes is at {@code FREE + k}. */
  public static final int FREE = 17;

  public static final int SMALLEST_CLASS = 6;
  public static final int LARGEST_CLASS = 17;

  /** The arguments or the results of a request. */
  public static final int TRANSFER = 64;

  /** What a unit lays out for itself: its inputs, globals and coverage counters. */
  public static final int UNIT = TRANSFER + 4096;

  /** At each depth that a call between routines has reached, the number of that call. */
  public static final int CALLS = UNIT + 8192;

  public static final int HEADERS = CALLS + (1 << 15);
  public static final int END = 1 << 22;

  // The words of a header.
  public static final int COUNT = 0;
  public static final int LIST = 1;
  public static final int NEXT = 2;
  public static final int ADDRESS = 3;
  public static final int IS_FREED = 4;
  public static final int HEADER_WORDS = 8;

  // Requests that every unit has. Its own are numbered from 0.
  public static final int POLL_REQUEST = -1;
  public static final int PARALLEL_REQUEST = -2;
  public static final int MULTIPLY_REQUEST = -3;
  public static final int SCRATCH_REQUEST = -4;

  private RuntimeWords() {}
}
