package dev.heddle.backend.ptx;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.BitSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Declares and reads the {@link PtxParameters} of one variant's entry function. */
final class EntryParameters {
  static final String GLOBAL = "ptr addrspace(1) ";

  private final LlvmBuilder code;
  private final PtxParameters layout;
  private final PtxVariant variant;

  /** The host passes 64 bits for each, of which the driver takes the low half for these. */
  private final BitSet narrow = new BitSet();

  private final BitSet positive = new BitSet();

  EntryParameters(
      LlvmBuilder code,
      PtxParameters layout,
      PtxVariant variant,
      Kernel kernel,
      Predicate<Variable> isNarrow) {
    this.code = code;
    this.layout = layout;
    this.variant = variant;
    narrow.set(PtxParameters.ORIGIN, layout.start(kernel.rank()), variant.small());
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Assign(Variable target, Expression.Input input, var _)
          && input.source() == Expression.Input.Source.ARGUMENT
          && isNarrow.test(target)) {
        narrow.set(layout.word(input.index()));
      }
    }
    variant.equal().values().forEach(positive::set);
    narrow.or(positive);
    IntStream.range(0, kernel.rank()).map(layout::extent).forEach(positive::set);
    if (layout.areIndirect()) {
      narrow.clear(PtxParameters.RANGE, layout.count());
    }
  }

  /**
   * Only what no thread changes is {@code noalias}, which lets LLVM move accesses past barriers.
   */
  String signature(Predicate<Buffer> isSteady) {
    return IntStream.range(0, layout.areIndirect() ? PtxParameters.RANGE + 1 : layout.count())
        .mapToObj(index -> type(index, isSteady) + "%p" + index)
        .collect(Collectors.joining(", "));
  }

  private String type(int index, Predicate<Buffer> isSteady) {
    int array = index - layout.array(0);
    if (array >= 0 && array < layout.arrays().size()) {
      return GLOBAL + (isSteady.test(layout.arrays().get(array)) ? "noalias readonly " : "");
    }
    if (index == PtxParameters.STATUS
        || index == PtxParameters.STOP_FLAG
        || (layout.areIndirect() && index == PtxParameters.RANGE)) {
      return GLOBAL;
    }
    if (!narrow.get(index)) {
      return "i64 ";
    }
    return positive.get(index) ? "i32 range(i32 1, -2147483648) " : "i32 ";
  }

  String pointer(int index) {
    return GLOBAL
        + (isIndirect(index)
            ? code.let("load ptr addrspace(1), " + indirect(index))
            : "%p" + index);
  }

  /** As an {@code i64}. */
  Value number(int index) {
    int first = variant.equal().getOrDefault(index, index);
    if (variant.fromZero() && layout.isOriginOrStart(first)) {
      return Value.i64(0);
    }
    if (narrow.get(first)) {
      return code.cast("sext", new Value("%p" + first, ScalarType.I32, 1), ScalarType.I64);
    }
    return isIndirect(first)
        ? code.load(ScalarType.I64, 1, indirect(first))
        : new Value("%p" + first, ScalarType.I64, 1);
  }

  private boolean isIndirect(int index) {
    return layout.areIndirect() && index >= PtxParameters.RANGE;
  }

  private String indirect(int index) {
    return code.word(GLOBAL + "%p" + PtxParameters.RANGE, index - PtxParameters.RANGE);
  }
}
