package dev.heddle.nodes.fusion;

import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.nodes.HeddleContext;
import java.util.List;
import java.util.function.LongSupplier;

/** Stores an array expression in a view, in one pass. */
public final class Assignment {
  private Assignment() {}

  /**
   * As if {@code source} were computed first. It must broadcast to the target, and is converted.
   */
  public static void assign(NdArray target, Deferred source) {
    long[] shape = target.shape();
    Shapes.checkAssignable(source.shape(), shape);
    for (NdArray read : source.term().arrays()) {
      if (read.mayOverlap(target) && !read.broadcastTo(shape).isSameView(target)) {
        try (Temporaries temporaries = new Temporaries()) {
          store(target, Deferred.of(temporaries.copy(source)));
        }
        return;
      }
    }
    store(target, source);
  }

  /** No element of the target may be read for another. */
  static void store(NdArray target, Deferred source) {
    long[] shape = target.shape();
    Term term = source.over(shape).as(target.type());
    List<NdArray> arrays = term.arrays();
    arrays.add(target);
    Library library = HeddleContext.get(null).library();
    Library.Step step =
        library.stepOrNone(target.size(), term.size(), arrays, "expression", "fused.hed", "assign");
    if (step == null || !launch(step, target, term, arrays)) {
      fill(target, term.values());
    }
  }

  private static boolean launch(
      Library.Step step, NdArray target, Term term, List<NdArray> arrays) {
    Axes axes = Axes.merged(target.shape(), 0, target.rank(), arrays);
    Formula.Builder builder = new Formula.Builder();
    builder.store(axes.view(target), builder.add(term.withViews(axes::view)));
    return step.run(
        new long[] {axes.rows(), axes.columns()},
        builder.formula(axes.outerRank(), axes.innerRank()),
        builder.operands());
  }

  /** Writes the elements in row-major order, in Java. */
  public static void fill(NdArray target, LongSupplier values) {
    Cursor cursor = new Cursor(target);
    for (long left = target.size(); left > 0; left--) {
      Library.poll(left);
      cursor.write(values.getAsLong());
    }
  }
}
