package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A kernel before any pass, as derivatives take and give it. Its arrays are in the order of a
 * launch's, whatever their ids.
 *
 * @param isReproducible whether its float sums must have the same bits on every run
 */
public record Launchable(Kernel kernel, List<Layout> layouts, boolean isReproducible) {
  /**
   * What is known of an array.
   *
   * @param firstWord where the launch has each axis's length and stride; the rank is 0 if it has
   *     not
   * @param isExclusive whether no two work-items touch one element
   */
  public record Layout(int firstWord, int rank, boolean hasUnitStride, boolean isExclusive) {
    public static final Layout UNKNOWN = new Layout(0, 0, false, false);
    static final Layout EXCLUSIVE = new Layout(0, 0, false, true);

    Expression.Input length(int axis) {
      return word(firstWord + 2 * axis);
    }

    Expression.Input stride(int axis) {
      return word(firstWord + 2 * axis + 1);
    }
  }

  static Expression.Input word(int index) {
    return new Expression.Input(Expression.Input.Source.ARGUMENT, index, ScalarType.I64);
  }

  /** A {@link Stage} has the range of the original launch in further words. */
  Expression.Input start(int dimension) {
    return word(kernel.words() + dimension);
  }

  Expression.Input extent(int dimension) {
    return word(kernel.words() + kernel.rank() + dimension);
  }

  /**
   * Emits what stands for an index or a range's size in a stage that loops over the range, and is
   * now at {@code indices}.
   */
  Operand geometry(IrBuilder ir, Expression.Input input, List<Operand> indices) {
    return input.source() == Expression.Input.Source.INDEX
        ? indices.get(input.index())
        : ir.temporary(extent(input.index()));
  }

  /** After those come the numbers of entries of its tapes. */
  Expression.Input entries(int tape) {
    return word(kernel.words() + 2 * kernel.rank() + tape);
  }

  Launchable withBody(List<Statement> body) {
    return new Launchable(kernel.withBody(body), layouts, isReproducible);
  }

  /** Reads these float words from arrays of one element instead, which follow its own. */
  public Launchable withWordsInArrays(EmitContext context, SortedMap<Integer, ScalarType> words) {
    Map<Integer, Buffer> cells = new TreeMap<>();
    words.forEach((word, type) ->
        cells.put(word, context.allocate("scalar", type, Buffer.Space.ARGUMENT, 0, Access.READ)));
    List<Statement> body =
        new Rewriter(context.ir()) {
          @Override
          void copy(Statement statement) {
            Buffer cell =
                statement instanceof Statement.Assign(var _, Expression.Input input, var _)
                        && input.source() == Expression.Input.Source.ARGUMENT
                    ? cells.get(input.index())
                    : null;
            ir.emit(
                cell == null
                    ? copied(statement)
                    : new Statement.Assign(
                        statement.defined().getFirst(),
                        new Expression.Load(cell, Constant.i64(0), List.of()),
                        statement.site()));
          }
        }.copied(kernel.body());
    return withBody(body).withArrays(List.copyOf(cells.values()));
  }

  /** For a second run, which must neither print nor count lines. */
  public Launchable withoutOutput(EmitContext context) {
    boolean hasOutput =
        Statement.all(kernel.body()).stream()
            .anyMatch(statement ->
                statement instanceof Statement.Print || statement instanceof Statement.Count);
    return hasOutput ? withBody(Normalization.withoutOutput(context.ir(), kernel.body())) : this;
  }

  /** With these after its own. */
  public Launchable withArrays(List<Buffer> more) {
    return new Launchable(
        Stages.kernelLike(
            kernel,
            kernel.rank(),
            kernel.words(),
            Stream.concat(kernel.arrays().stream(), more.stream()).toList(),
            kernel.body()),
        Stream.concat(layouts.stream(), Collections.nCopies(more.size(), Layout.UNKNOWN).stream())
            .toList(),
        isReproducible);
  }
}
