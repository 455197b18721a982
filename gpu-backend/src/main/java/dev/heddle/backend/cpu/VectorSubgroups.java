package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.pass.Pipeline;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Subgroups on a CPU. A vector never has lanes of two, since those may go different ways. Where it
 * holds a whole one, a collective is a few vector instructions, in the order of {@link GroupScan}.
 * Elsewhere {@link Pipeline#SPLIT_SUBGROUPS} takes it through memory.
 */
final class VectorSubgroups {
  private final LlvmBuilder code;
  private final Arithmetic arithmetic;

  VectorSubgroups(LlvmBuilder code) {
    this.code = code;
    arithmetic = new Arithmetic(code);
  }

  /** The most work-items that a vector may have. Each row of a group starts a new one. */
  static int widest(Kernel kernel) {
    int columns = kernel.group().getLast();
    boolean rowsFit = columns == kernel.groupItems() || kernel.groupItems() <= ExecutionScope.LANES;
    return Math.min(
        ExecutionScope.LANES,
        rowsFit ? Integer.highestOneBit(2 * columns - 1) : Integer.lowestOneBit(columns));
  }

  /** Whether one vector of a width that {@link #widest} allows holds each subgroup. */
  static boolean fit(Kernel kernel, int width) {
    return width == ExecutionScope.LANES
        || (width > 1
            && width >= kernel.groupItems()
            && kernel.group().getLast() == kernel.groupItems());
  }

  Value emit(Expression.Collective collective, List<Value> operands, Value mask) {
    Value own = operands.getFirst();
    return switch (collective) {
      case Expression.Combine e -> {
        Value terms = code.select(mask, own, own.like(GroupScan.identity(e.op(), own.type())));
        yield e.isScan() ? scan(e.op(), terms) : reduce(e.op(), terms);
      }
      case Expression.Ballot _ ->
          code.cast("trunc", code.bits(code.both(mask, own)), ScalarType.U32);
      case Expression.Shuffle _ -> shuffle(code.freeze(own), code.freeze(operands.getLast()));
    };
  }

  private Value reduce(Op op, Value terms) {
    // Only a float sum must pair neighbours; halves are cheaper to take apart.
    boolean isOrdered = op == Op.ADD && terms.type().isFloat();
    int step = isOrdered ? 2 : 1;
    Value rest = terms;
    for (int half = terms.lanes() / 2; half > 0; half /= 2) {
      rest =
          arithmetic.apply(
              op,
              code.shuffle(rest, 0, step, half),
              code.shuffle(rest, isOrdered ? 1 : half, step, half));
    }
    return rest;
  }

  private Value scan(Op op, Value terms) {
    int width = terms.lanes();
    Value sums = terms;
    for (int span : IntStream.iterate(1, each -> each < width, each -> 2 * each).toArray()) {
      Value lower = permute(sums, sums, lane -> (lane & span) == 0 ? lane : (lane & -span) - 1);
      sums =
          permute(
              sums,
              arithmetic.apply(op, lower, sums),
              lane -> (lane & span) == 0 ? lane : width + lane);
    }
    return sums;
  }

  /** The lanes of {@code second} are numbered after those of {@code first}. */
  private Value permute(Value first, Value second, IntUnaryOperator source) {
    return code.shuffle(first, second, first.lanes(), source);
  }

  private Value shuffle(Value values, Value asked) {
    Value sources = code.binary("and", asked, asked.like(values.lanes() - 1L));
    if (sources.lanes() == 1) {
      return code.lane(values, sources);
    }
    Value result = values;
    for (int lane = 0; lane < values.lanes(); lane++) {
      Value moved = code.lane(values, code.lane(sources, Value.i64(lane)));
      result = code.insert(result, moved, Value.i64(lane));
    }
    return result;
  }
}
