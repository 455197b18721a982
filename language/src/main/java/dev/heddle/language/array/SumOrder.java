package dev.heddle.language.array;

/**
 * The order in which a float sum or product takes its elements, which depends on their number
 * alone.
 *
 * <p>A line of up to {@link #LONGEST_RUN} has a {@linkplain #mainLength main part} and a tail. The
 * main part is cut into blocks of {@link #LINE_BLOCK}. In a block, lane {@code l} takes every
 * element whose number is {@code l} modulo {@link #LINE_LANES}, and group {@code g} takes every
 * lane whose number is {@code g} modulo {@link #LINE_GROUPS}. A block takes its groups, and the
 * total takes the blocks and at last the tail's result. Each of these goes in order.
 *
 * <p>A longer line is cut into tiles of {@link #tileRows} rows of {@link #LANES} elements. Each
 * column of a tile is taken as a run, and the line of those partial results is reduced in its turn.
 * So vectors and warps read neighbouring elements, and no line is folded more than {@link
 * #MOST_FOLDS} times.
 *
 * <p>A run is taken in order. A sum adds {@link #BLOCK} at a time to its total, and the rounding
 * error of that addition starts the next block, so the error does not grow with the length.
 */
public final class SumOrder {
  /** A line of up to this many is all tail. */
  public static final int SHORT = 32;

  public static final int LINE_LANES = 16;
  public static final int LINE_BLOCK = 256;
  public static final int LINE_GROUPS = 4;

  public static final int BLOCK = 32;
  public static final int LONGEST_RUN = 1024;
  public static final int LANES = 32;
  public static final int FEWEST_TILE_ROWS = 128;
  public static final int MOST_PARTIALS = FEWEST_TILE_ROWS * LONGEST_RUN;
  public static final int MOST_FOLDS = 2;

  /** An element of a product of matrices adds up runs of this many, each a chain of {@code fma}. */
  public static final int PRODUCT_DEPTH = 256;

  private SumOrder() {}

  public static long mainLength(long count) {
    return count > SHORT ? count - count % LINE_LANES : 0;
  }

  public static long tileRows(long count) {
    return Math.max(FEWEST_TILE_ROWS, Math.ceilDiv(count, MOST_PARTIALS));
  }

  public static long tiles(long count) {
    return Math.ceilDiv(count, LANES * tileRows(count));
  }
}
