package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.nodes.specialization.PartialValue.Lazy;
import dev.heddle.nodes.specialization.PartialValue.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A kernel's array expressions that are too large for private memory. They are computed wherever
 * they are used, so what they read must not change before that.
 */
final class NamedArrays {
  private final PartialEvaluator pe;
  private final IrBuilder ir;
  private final List<Use> uses = new ArrayList<>();
  private int loops;

  private record Use(Lazy array, Site site) {}

  NamedArrays(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  /** How many loops have been begun. */
  int loops() {
    return loops;
  }

  void use(Lazy array) {
    uses.add(new Use(array, ir.site()));
    check(uses.getLast());
  }

  /** Evaluates a loop's iteration, whose writes come before the next one's uses. */
  void repeating(Runnable iteration) {
    int first = uses.size();
    int number = ++loops;
    iteration.run();
    uses.subList(first, uses.size()).stream()
        .filter(use -> use.array.origin().loops() < number)
        .forEach(this::check);
  }

  private void check(Use use) {
    MemoryOperations memory = pe.memory();
    for (Optional<View> written : memory.writtenSince(use.array.origin().writes())) {
      for (View source : use.array.sources()) {
        if (written.isEmpty() || !memory.areApart(source, written.get())) {
          throw use.site.locate(
              HeddleError.rule(
                      "this array expression is computed where it is used, and `"
                          + source.buffers().getFirst().name()
                          + "`, which it reads, may have changed by then")
                  .withHint(
                      "use it before the write, or give it a static shape of at most 1024 elements by annotating the length"));
        }
      }
    }
  }

  /**
   * Indexes it by doing to a view of each axis's positions what {@code select} does to an array.
   */
  PartialValue subscript(Lazy array, UnaryOperator<View> select) {
    use(array);
    List<View> axes =
        IntStream.range(0, array.rank())
            .mapToObj(axis -> select.apply(positions(array, axis)))
            .toList();
    Function<List<Operand>, Operand> element =
        position ->
            array
                .element()
                .apply(axes.stream().map(axis -> pe.memory().offset(axis, position)).toList());
    if (axes.getFirst().rank() == 0) {
      return PartialValue.of(element.apply(List.of()));
    }
    // It reads other places than it fills, so none of its sources counts as a target itself.
    return pe.arrays()
        .make(
            array.type(),
            axes.getFirst().shape(),
            element,
            array.sources().stream()
                .map(view -> view.with(view.offset(), List.of(), List.of()))
                .toList());
  }

  /** A view of no memory, whose offsets are the positions along one axis. */
  private static View positions(Lazy array, int axis) {
    Constant zero = Constant.i64(0);
    return new View(
        List.of(),
        zero,
        zero,
        array.shape(),
        IntStream.range(0, array.rank())
            .<Operand>mapToObj(each -> Constant.i64(each == axis ? 1 : 0))
            .toList());
  }
}
