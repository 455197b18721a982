package dev.heddle.nodes.tree.index;

import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.syntax.Expr;
import dev.heddle.nodes.library.array.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Which axes the subscripts of {@code a[...]} stand for. The steps make a view, and arrays of
 * indices and masks then pick from that.
 *
 * @param areAdjacent whether no slice stands between two indices. If one does, the axes that the
 *     picks give come first, as in NumPy
 */
public record IndexPlan(List<Step> steps, List<Step> picks, boolean areAdjacent) {
  /** The width of a subscript that is no array. */
  public static final int NO_ARRAY = 0;

  /**
   * Where a subscript applies: at {@code axis} of the array, which is {@code place} of the view.
   */
  public record Step(int subscript, int axis, int place) {}

  /** {@code widths} gives the number of axes that each index picks from. */
  public static IndexPlan of(SubscriptsNode subscripts, int rank, IntUnaryOperator widths) {
    int named = 0;
    for (int i = 0; i < subscripts.count(); i++) {
      named += axesOf(subscripts, i, widths, 0);
    }
    if (named > rank) {
      throw Shapes.tooManyIndices(named, subscripts.subject(), rank);
    }
    List<Step> steps = new ArrayList<>();
    List<Step> picks = new ArrayList<>();
    int runs = 0;
    for (int i = 0, axis = 0, place = 0; i < subscripts.count(); i++) {
      boolean isIndex = !subscripts.isSlice(i);
      boolean isPick = isIndex && widths.applyAsInt(i) != NO_ARRAY;
      int axes = axesOf(subscripts, i, widths, rank - named);
      (isPick ? picks : steps).add(new Step(i, axis, place));
      runs += isIndex && (i == 0 || subscripts.isSlice(i - 1)) ? 1 : 0;
      axis += axes;
      place += subscripts.form(i) == Expr.Form.NEW_AXIS ? 1 : isIndex && !isPick ? 0 : axes;
    }
    return new IndexPlan(steps, picks, runs == 1);
  }

  public static int width(ScalarType type, int rank) {
    if (type != ScalarType.BOOL) {
      Selection.checkIndexType(type);
    }
    return type == ScalarType.BOOL ? rank : 1;
  }

  private static int axesOf(
      SubscriptsNode subscripts, int i, IntUnaryOperator widths, int unnamed) {
    return switch (subscripts.form(i)) {
      case INDEX -> Math.max(1, widths.applyAsInt(i));
      case SLICE -> 1;
      case NEW_AXIS -> 0;
      case ELLIPSIS -> unnamed;
    };
  }
}
