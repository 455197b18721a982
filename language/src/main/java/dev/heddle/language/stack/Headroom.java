package dev.heddle.language.stack;

/**
 * Tells whether this thread's stack is nearly full. Catching the overflow is not enough: one that
 * strikes while the JVM initializes a class or links a lambda breaks that code for the rest of the
 * process. So recursions ask now and then, and stop early.
 */
public final class Headroom {
  /** How many levels a recursion may descend before it asks again; a power of two. */
  public static final int LEVELS = 16;

  /** They take from 60 to 200 KiB, depending on how the JVM has compiled them. */
  private static final int FRAMES = 800;

  private Headroom() {}

  public static boolean exists() {
    try {
      descend(FRAMES, 1, 2, 3, 4, 5, 6, 7, 8);
      return true;
    } catch (StackOverflowError _) {
      return false;
    }
  }

  /** The numbers are needed after the call, so that no compiler can make the frames tiny. */
  private static long descend(
      int frames, long a, long b, long c, long d, long e, long f, long g, long h) {
    if (frames == 0) {
      return a;
    }
    long below = descend(frames - 1, b + 1, c + 1, d + 1, e + 1, f + 1, g + 1, h + 1, a + 1);
    return (((below ^ a) * b ^ c) * d ^ e) * f ^ (g + below) * h;
  }
}
